// Providers that differ from the reference in ways that the rules allow. No check may fail them.

import type { Mutant } from '../mutant.ts'
import { alteredReference, type Mutation, type MutantBaseOptions } from '../reference.ts'
import { likeDsh, likeEarlyDsh } from './like-dsh.ts'
import { unlikeDsh, migratesNothing, otherFraming } from './unlike-dsh.ts'
import { writeBehind } from './write-behind.ts'

export const conformingProviders: Omit<Mutant, 'rule'>[] = [
  conforming('like-dsh', likeDsh),
  conforming('like-early-dsh', likeEarlyDsh, { formatVersion: 2, publishes: 'on-any-open' }),
  conforming('unlike-dsh-files', [otherFraming, writeBehind, ...unlikeDsh]),
  conforming('unlike-dsh-store', [writeBehind, ...unlikeDsh], { reveals: 'plant' }),
  conforming('migrates-nothing', [migratesNothing]),
]

function conforming(name: string, mutations: Mutation[], options?: MutantBaseOptions): Omit<Mutant, 'rule'> {
  return { name, adapter: () => ({ ...alteredReference(name, mutations, options), parentSource: true }) }
}

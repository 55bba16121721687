// Providers that differ from the reference in ways that the rules allow. No check may fail them.

import type { Mutant } from '../mutant.ts'
import { alteredReference, type Mutation, type Options } from '../reference.ts'
import { likeDsh, likeEarlyDsh } from './like-dsh.ts'
import { contrary, migratesNothing, otherFraming } from './unlike-dsh.ts'
import { writeBehind } from './write-behind.ts'

export const lawfulProviders: Omit<Mutant, 'rule'>[] = [
  lawful('like-dsh', likeDsh),
  lawful('like-early-dsh', likeEarlyDsh, { formatVersion: 2, publishes: 'on-any-open' }),
  lawful('contrary-files', [otherFraming, writeBehind, ...contrary]),
  lawful('contrary-store', [writeBehind, ...contrary], { reveals: 'plant' }),
  lawful('migrates-nothing', [migratesNothing]),
]

function lawful(name: string, mutations: Mutation[], options?: Options): Omit<Mutant, 'rule'> {
  return { name, adapter: () => alteredReference(name, mutations, options) }
}

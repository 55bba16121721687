// Every mutant, by the part of the contract that it breaks.

import { cancellationMutants } from './cancellation.ts'
import { connectionMutants } from './connections.ts'
import { conversationMutants } from './conversations.ts'
import { damageMutants } from './damage.ts'
import { encodingMutants } from './encodings.ts'
import { eventMutants } from './events.ts'
import { faultMutants } from './faults.ts'
import { hookMutants } from './hooks.ts'
import { layoutMutants } from './layout.ts'
import { leakMutants } from './leaks.ts'
import { leaseMutants } from './leases.ts'
import { limitMutants } from './limits.ts'
import { migrationMutants } from './migration.ts'
import type { Mutant } from './mutant.ts'
import { overlapMutants } from './overlaps.ts'
import { projectionCacheMutants } from './projection-cache.ts'
import { publicationMutants } from './publication.ts'
import { rareMutants } from './rare.ts'
import { sessionMutants } from './sessions.ts'

export const mutants: Mutant[] = [
  ...sessionMutants,
  ...eventMutants,
  ...rareMutants,
  ...limitMutants,
  ...conversationMutants,
  ...cancellationMutants,
  ...hookMutants,
  ...overlapMutants,
  ...leaseMutants,
  ...leakMutants,
  ...layoutMutants,
  ...encodingMutants,
  ...damageMutants,
  ...publicationMutants,
  ...migrationMutants,
  ...faultMutants,
  ...connectionMutants,
  ...projectionCacheMutants,
]

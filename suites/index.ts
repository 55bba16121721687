// Every check, in the order in which reports list them.

import type { Check } from '../src/harness/check.ts'
import { cancellation } from './cancellation.ts'
import { corruption } from './corruption.ts'
import { encodings } from './encodings.ts'
import { faultChecks } from './faults/index.ts'
import { frames } from './frames.ts'
import { futureGeneration } from './future-generation.ts'
import { generations } from './generations.ts'
import { handles } from './handles/index.ts'
import { headers } from './headers.ts'
import { hookChecks } from './hooks/index.ts'
import { ioErrors } from './io-errors.ts'
import { layout } from './layout.ts'
import { lease } from './lease.ts'
import { model } from './model/index.ts'
import { projectionCache } from './projection-cache.ts'
import { publication } from './publication.ts'
import { races } from './races.ts'
import { readOnlyStorage } from './read-only-storage.ts'
import { snapshots } from './snapshots.ts'
import { sourcePreservation } from './source-preservation.ts'
import { controlled } from './support/control.ts'
import { tornTail } from './torn-tail.ts'
import { validation } from './validation.ts'

export const checks: Check[] = [
  // The interface.
  ...handles,
  ...snapshots,
  ...validation,
  ...cancellation,
  ...model,
  ...hookChecks,

  // The files.
  ...layout,
  ...headers,
  ...encodings,
  ...frames,
  ...generations,

  // Other formats.
  ...publication,
  ...races,
  ...sourcePreservation,
  ...futureGeneration,
  ...projectionCache,

  // Things that go wrong.
  ...tornTail,
  ...corruption,
  ...lease,
  ...readOnlyStorage,
  ...ioErrors,
  ...faultChecks,
].map(controlled)

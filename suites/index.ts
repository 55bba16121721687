// Every check, in the order in which reports list them. The first segment of an id names its file or folder here.

import type { Check } from '../src/harness/check.ts'
import { aborts } from './aborts.ts'
import { cancellation } from './cancellation.ts'
import { connections } from './connections.ts'
import { conversations } from './conversations/index.ts'
import { corruption } from './corruption.ts'
import { crashes } from './crashes.ts'
import { frames } from './encodings/frames.ts'
import { headers } from './encodings/headers.ts'
import { text } from './encodings/text.ts'
import { failedWrites } from './failed-writes.ts'
import { forks } from './forks.ts'
import { futureGeneration } from './future-generation.ts'
import { generations } from './generations.ts'
import { handles } from './handles/index.ts'
import { errorAtEveryStep } from './io-errors/every-step.ts'
import { failedSyncs } from './io-errors/failed-syncs.ts'
import { errorInOneSession } from './io-errors/one-session.ts'
import { layout } from './layout.ts'
import { leaks } from './leaks.ts'
import { lease } from './lease.ts'
import { limits } from './limits/index.ts'
import { longRefusals } from './limits/refusals.ts'
import { liveBatching } from './live/batching.ts'
import { liveFailures } from './live/failures.ts'
import { migration } from './migration/index.ts'
import { model } from './model/index.ts'
import { plugin } from './plugin.ts'
import { processLease } from './processes/lease.ts'
import { writingProcesses } from './processes/writers.ts'
import { projectionCache } from './projection-cache.ts'
import { races } from './publication/races.ts'
import { successor } from './publication/successor.ts'
import { readOnlyStorage } from './read-only-storage.ts'
import { killedAtEachStep } from './restart/each-step.ts'
import { killedMidAppend } from './restart/mid-append.ts'
import { restart } from './restart/processes.ts'
import { rivals } from './rivals.ts'
import { snapshots } from './snapshots.ts'
import { sourcePreservation } from './source-preservation.ts'
import { storedHistory } from './stored-history.ts'
import { controlled } from './support/control.ts'
import { tornTail } from './torn-tail.ts'
import { validation } from './validation.ts'
import { writers } from './writers/index.ts'

export { plainFaultsOf } from './support/plain-use.ts'
export { type Samples, samplesFor } from './support/samples.ts'

export const checks: Check[] = [
  // The interface.
  ...handles,
  ...snapshots,
  ...validation,
  ...cancellation,
  ...limits,
  ...longRefusals,
  ...conversations,
  ...model,
  ...leaks,
  ...restart,
  ...killedAtEachStep,
  ...killedMidAppend,

  // What an adapter's hooks unlock.
  ...storedHistory,
  ...migration,
  ...forks,
  ...writers,
  ...failedWrites,
  ...liveBatching,
  ...liveFailures,
  ...plugin,

  // The files.
  ...layout,
  ...headers,
  ...text,
  ...frames,
  ...generations,

  // Other formats.
  ...successor,
  ...races,
  ...sourcePreservation,
  ...futureGeneration,
  ...projectionCache,

  // Things that go wrong.
  ...tornTail,
  ...corruption,
  ...lease,
  ...readOnlyStorage,
  ...errorInOneSession,

  // Faults that are explored step by step: docs/faults.md says what each tries.
  ...errorAtEveryStep,
  ...failedSyncs,
  ...connections,
  ...aborts,
  ...rivals,
  ...crashes,
  ...processLease,
  ...writingProcesses,
].map(controlled)

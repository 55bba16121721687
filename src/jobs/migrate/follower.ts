// Verifies a large successor on a second core, while it is being written.

import { Worker } from 'node:worker_threads'
import { builtEntry } from '../../base/own-package.ts'
import { SMALL_HEAP } from '../../base/threads/heap.ts'
import type { SessionHeader } from '../../formats/kernel/model.ts'
import type { Limits } from '../../logs/bytes/limits.ts'
import type { LogFile } from '../../logs/open/policy.ts'
import type { CatalogChoice } from '../../project/catalog-choice.ts'
import type { Follower } from '../../reference/provider/publish.ts'

export const WRITING = { underWay: 0, finished: 1, failed: 2 }

export interface FollowerTask {
  choice: CatalogChoice
  limits: Partial<Limits> | undefined
  stage: LogFile
  header: SessionHeader
  /** Shared, and holds one of `WRITING`. */
  progress: Int32Array
}

export function followInThread(choice: CatalogChoice, limits: FollowerTask['limits']): Follower {
  return (stage, header, writing) => {
    const progress = new Int32Array(new SharedArrayBuffer(4))
    const tell = (state: number) => () => {
      Atomics.store(progress, 0, state)
      Atomics.notify(progress, 0)
    }
    writing.then(tell(WRITING.finished), tell(WRITING.failed))
    const workerData: FollowerTask = { choice, limits, stage, header, progress }
    // A thread that fails has passed nothing, whatever the reason.
    return new Promise<string | undefined>((resolve) => {
      new Worker(builtEntry('src/jobs/migrate/follower.entry'), { workerData, resourceLimits: SMALL_HEAP })
        .on('message', resolve)
        .on('error', () => {})
        .on('exit', () => resolve(undefined))
    }).catch(() => undefined)
  }
}

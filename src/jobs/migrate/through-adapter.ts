// Publishes through any provider, by opening each session for writing.

import { availableParallelism } from 'node:os'
import type { JobOptions } from '../../base/job.ts'
import { withGrace } from '../../base/threads/grace.ts'
import { timeoutsFor, watched, workingOn } from '../../base/threads/watch.ts'
import type { Adapter } from '../../contract/adapter.ts'
import { mountAdapter } from '../../harness/load.ts'
import type { Store } from '../audit/store.ts'
import type { Publisher } from './publish.ts'
import { sourceStats } from './source.ts'

export async function adapterPublisher(
  adapter: Adapter,
  storage: Pick<Store, 'root' | 'compression'>,
  { jobs = availableParallelism(), signal }: JobOptions,
): Promise<Publisher> {
  const who = `The adapter ${adapter.name}`
  const mounted = await watched(who, () => mountAdapter(adapter, storage))
  return {
    concurrency: jobs,
    batchesOf: (sessions) => [sessions],
    start(session, id) {
      const work = async () => {
        const handle = await mounted.persistence.open(id, 'write', { signal })
        await handle.close()
      }
      return workingOn(session.id, () => watched(who, work, timeoutsFor({ bytes: sourceStats(session)?.size })))
    },
    async dispose() {
      await withGrace(() => watched(who, async () => mounted.dispose()))
    },
  }
}

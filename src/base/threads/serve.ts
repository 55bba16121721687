// A worker thread's side of `mapInParallel`.

import { once } from 'node:events'
import { parentPort } from 'node:worker_threads'
import { type Assignment, claimItems, type WorkerMessage } from './claims.ts'

/** The whole body of a worker's entry file. `prepare` turns the job's `setup` into the work for one item. */
export async function serveItems<Item, Outcome, Setup>(
  prepare: (setup: Setup) => Promise<(item: Item) => Promise<Outcome>>,
): Promise<void> {
  const [assignment] = (await once(parentPort!, 'message')) as [Assignment<Item, Setup>]
  const send = (message: WorkerMessage<Outcome>): void => parentPort!.postMessage(message)
  const work = await prepare(assignment.setup)
  send('started')
  await claimItems(assignment, work, send)
  send('finished')
}

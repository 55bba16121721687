// Maps items on every core. This thread starts at once, and workers join only a job that turns out to be long.

import { availableParallelism } from 'node:os'
import { Worker } from 'node:worker_threads'
import { CannotRunError } from '../report/job.ts'
import { type Assignment, claimItems, type Outcomes, type WorkerMessage } from './claims.ts'

/** About what a worker takes to start. Each time that this passes with items still free, the threads double. */
const GROWTH_INTERVAL_MS = 100
/** So many items outlast that interval however small they are, so the first worker does not wait for it. */
const MANY_ITEMS = 1000

interface ParallelJob<Item, Outcome> {
  /** The work for one item in this thread. A rejection ends the job, so report an item's faults in its outcome. */
  work: (item: Item) => Promise<Outcome>
  /** A built entry that does the same work through `serveItems`. Without one, all is done here. */
  worker?: { entry: string; setup: unknown }
  /** The most threads, this one included. Defaults to one per core. */
  jobs?: number
  signal?: AbortSignal
  onDone?: (item: Item, done: number) => void
}

/** Items are started in order, and outcomes returned in it. Items, outcomes and `setup` must be cloneable. */
export async function mapInParallel<Item, Outcome>(
  items: readonly Item[],
  { work, worker, jobs = availableParallelism(), signal, onDone }: ParallelJob<Item, Outcome>,
): Promise<Outcome[]> {
  signal?.throwIfAborted()
  const next = new Int32Array(new SharedArrayBuffer(4))
  const assignment: Assignment<Item, unknown> = { items, setup: worker?.setup, next }
  const results = Array.from<Outcome>({ length: items.length })
  const { promise: finished, resolve, reject } = deferred()
  let done = 0

  function collect(outcomes: Outcomes<Outcome>): void {
    for (const [index, outcome] of outcomes) {
      results[index] = outcome
      done++
      onDone?.(items[index]!, done)
    }
    if (done === items.length) resolve()
  }

  const workers: Worker[] = []
  function grow(entry: string): void {
    const free = items.length - Atomics.load(next, 0)
    const wanted = Math.min(workers.length + 1, jobs - 1 - workers.length, free)
    for (let started = 0; started < wanted; started++) workers.push(startWorker(entry, assignment, collect, reject))
  }

  const abort = (): void => reject(signal!.reason)
  signal?.addEventListener('abort', abort)
  const growth = worker && setInterval(grow, GROWTH_INTERVAL_MS, worker.entry)
  if (worker && items.length >= MANY_ITEMS) grow(worker.entry)
  const ownShare = claimItems(assignment, work, collect).catch(reject)
  try {
    await finished
    return results
  } finally {
    Atomics.store(next, 0, items.length)
    clearInterval(growth)
    signal?.removeEventListener('abort', abort)
    await Promise.all([ownShare, ...workers.map((each) => each.terminate())])
  }
}

function startWorker<Outcome>(
  entry: string,
  workerData: unknown,
  collect: (outcomes: Outcomes<Outcome>) => void,
  fail: (error: Error) => void,
): Worker {
  const stopped = (reason: string, cause?: unknown): void =>
    fail(new CannotRunError(`A worker thread stopped (${reason}). Try again with --jobs 1.`, { cause }))
  let hasFinished = false
  return new Worker(entry, { workerData })
    .on('message', (message: WorkerMessage<Outcome>) =>
      message === 'finished' ? (hasFinished = true) : collect(message),
    )
    .on('error', (error) => stopped(String(error), error))
    .on('exit', (status) => hasFinished || stopped(`exit status ${status}`))
}

/** `Promise.withResolvers`, which Node 20 lacks. */
function deferred(): { promise: Promise<void>; resolve: () => void; reject: (reason: unknown) => void } {
  let resolve!: () => void
  let reject!: (reason: unknown) => void
  const promise = new Promise<void>((...settlers) => ([resolve, reject] = settlers))
  return { promise, resolve, reject }
}

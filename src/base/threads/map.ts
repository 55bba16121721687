// Maps items on every core. This thread starts at once, and workers join only a job that turns out to be long.

import { type Assignment, claimItems, type Outcomes } from './claims.ts'
import type { Threads } from './threads.ts'

/** Each time that this passes with enough work left, the threads double. */
const GROWTH_INTERVAL_MS = 100
/** A worker loads and compiles everything again, and slows this thread meanwhile. On less work that is a loss. */
const LEAST_WORK_LEFT_MS = 500

interface ParallelJob<Item, Outcome> {
  /** The work for one item in this thread. A rejection ends the job, so report an item's faults in its outcome. */
  work: (item: Item) => Promise<Outcome>
  /** Threads that do the same work, which are stopped at the end. Without them, all is done here. */
  workers?: { threads: Threads; setup: unknown }
  /** How much work an item is, beside the others. By default they are alike. */
  sizeOf?: (item: Item) => number
  signal?: AbortSignal
  onDone?: (item: Item, done: number) => void
}

/** Items are started in order, and outcomes returned in it. Items, outcomes and `setup` must be cloneable. */
export async function mapInParallel<Item, Outcome>(
  items: readonly Item[],
  { work, workers, sizeOf = () => 1, signal, onDone }: ParallelJob<Item, Outcome>,
): Promise<Outcome[]> {
  signal?.throwIfAborted()
  const next = new Int32Array(new SharedArrayBuffer(4))
  const assignment: Assignment<Item, unknown> = { items, setup: workers?.setup, next }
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

  const abort = (): void => reject(signal!.reason)
  signal?.addEventListener('abort', abort)
  const threads = workers?.threads
  threads?.assign(assignment, collect, reject)
  threads?.expect(items.length)
  const sizeFrom = (index: number): number => items.slice(index).reduce((sum, item) => sum + sizeOf(item), 0)
  let lastLeft = sizeFrom(0)
  function growIfLong(): void {
    const firstFree = Atomics.load(next, 0)
    const left = sizeFrom(firstFree)
    const isLong = GROWTH_INTERVAL_MS * left >= LEAST_WORK_LEFT_MS * (lastLeft - left)
    if (isLong) threads!.grow(items.length - firstFree)
    lastLeft = left
  }
  const growth = threads && setInterval(growIfLong, GROWTH_INTERVAL_MS)
  const ownShare = claimItems(assignment, work, collect).catch(reject)
  try {
    await finished
    return results
  } finally {
    Atomics.store(next, 0, items.length)
    clearInterval(growth)
    signal?.removeEventListener('abort', abort)
    await Promise.all([ownShare, threads?.stop()])
  }
}

/** `Promise.withResolvers`, which Node 20 lacks. */
function deferred(): { promise: Promise<void>; resolve: () => void; reject: (reason: unknown) => void } {
  let resolve!: () => void
  let reject!: (reason: unknown) => void
  const promise = new Promise<void>((...settlers) => ([resolve, reject] = settlers))
  return { promise, resolve, reject }
}

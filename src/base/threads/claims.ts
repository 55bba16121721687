// The list of work that threads share. Each takes the next free item, so none waits for another.

import { setImmediate } from 'node:timers/promises'
import { workingOn } from './watch.ts'

/** How long a thread works before it lets messages, timers and signals through. */
const SLICE_SECONDS = 0.01

export interface Assignment<Item, Setup> {
  items: readonly Item[]
  setup: Setup
  /** One shared cell: the index of the next free item. */
  next: Int32Array
}

export type Outcomes<Outcome> = [index: number, outcome: Outcome][]

/** A worker that exits between `started` and `finished` may have taken an item with it. */
export type WorkerMessage<Outcome> = Outcomes<Outcome> | 'started' | 'finished'

/** Works until no item is free, and hands over the outcomes after each slice of time. An item's `id` names it in a hang. */
export async function claimItems<Item, Outcome>(
  { items, next }: Assignment<Item, unknown>,
  work: (item: Item) => Promise<Outcome>,
  deliver: (outcomes: Outcomes<Outcome>) => void,
): Promise<void> {
  let outcomes: Outcomes<Outcome> = []
  let sliceEnd = process.uptime() + SLICE_SECONDS
  for (let index = Atomics.add(next, 0, 1); index < items.length; index = Atomics.add(next, 0, 1)) {
    const item = items[index]!
    outcomes.push([index, await workingOn(Object(item).id ?? '', () => work(item))])
    if (process.uptime() < sliceEnd) continue
    deliver(outcomes)
    outcomes = []
    await setImmediate()
    sliceEnd = process.uptime() + SLICE_SECONDS
  }
  deliver(outcomes)
}

// Many small reads at once, in this thread.

import pLimit from 'p-limit'

/** Enough to keep Node's I/O threads busy, and far below any limit on open files. */
const CONCURRENT_READS = 32

/** Maps concurrently, in order, and drops what is undefined. No call is still running when it settles. */
export async function gather<Item, Found>(
  items: readonly Item[],
  look: (item: Item) => Promise<Found | undefined>,
): Promise<Found[]> {
  const limit = pLimit(CONCURRENT_READS)
  const found: Found[] = []
  for (const outcome of await Promise.allSettled(items.map((item) => limit(look, item)))) {
    if (outcome.status === 'rejected') throw outcome.reason
    if (outcome.value !== undefined) found.push(outcome.value)
  }
  return found
}

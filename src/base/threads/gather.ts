// Many small reads at once, in this thread.

/**
 * Enough to keep Node's I/O threads busy, and far below any limit on open files. A batch moves in step, so those
 * threads are woken less often than by a queue that starts one read as another ends.
 */
const BATCH_READS = 64

/** Maps concurrently, in order, and drops what is undefined. No call is still running when it settles. */
export async function gather<Item, Found>(
  items: readonly Item[],
  look: (item: Item) => Promise<Found | undefined>,
): Promise<Found[]> {
  const found: Found[] = []
  for (let start = 0; start < items.length; start += BATCH_READS) {
    const batch = items.slice(start, start + BATCH_READS)
    for (const outcome of await Promise.allSettled(batch.map(async (item) => look(item)))) {
      if (outcome.status === 'rejected') throw outcome.reason
      if (outcome.value !== undefined) found.push(outcome.value)
    }
  }
  return found
}

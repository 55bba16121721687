// Running one task of a limited queue with no other beside it.

import type { LimitFunction } from 'p-limit'

/** Takes every slot. They are handed out in order, so two such tasks cannot wait for each other. */
export async function alone<Value>(limit: LimitFunction, task: () => Promise<Value>): Promise<Value> {
  const take = () => new Promise<() => void>((taken) => void limit(() => new Promise<void>(taken)))
  const releases = await Promise.all(Array.from({ length: limit.concurrency }, take))
  try {
    return await task()
  } finally {
    for (const release of releases) release()
  }
}

// Waiting for what a provider does in its own time. Nothing announces it, so it can only be asked for again.

import { setTimeout as sleep } from 'node:timers/promises'

const POLL_INTERVAL_MS = 20

/** Repeats `attempt` until it resolves. It rejects only with the failure of an attempt that began after the limit. */
export async function eventually<T>(limitMs: number, attempt: () => Promise<T>): Promise<T> {
  const deadline = performance.now() + limitMs
  while (performance.now() < deadline) {
    const [outcome] = await Promise.allSettled([attempt()])
    if (outcome.status === 'fulfilled') return outcome.value
    await sleep(POLL_INTERVAL_MS)
  }
  return attempt()
}

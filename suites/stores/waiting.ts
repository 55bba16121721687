// Waiting for what a provider does in its own time. Nothing announces it, so it can only be asked for again.

import { setTimeout as sleep } from 'node:timers/promises'
import type { CheckContext } from '../../src/harness/context.ts'
import type { SessionHandle, SessionPersistence } from '../../src/persistence/api.ts'
import { ID } from '../support/released-logs.ts'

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

/** Opens the sample session for writing after a writer that could not release it, whose lease may have to run out. */
export function takeOver(context: CheckContext, provider: SessionPersistence, graceMs = 0): Promise<SessionHandle> {
  const { takeoverMs = 0 } = context.adapter.writers ?? {}
  return eventually(takeoverMs + graceMs, () => provider.open(ID, 'write'))
}

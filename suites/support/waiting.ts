// Waiting for what a provider does in its own time. Nothing announces it, so it can only be asked for again.

import { setTimeout as sleep } from 'node:timers/promises'
import type { SessionHandle, SessionPersistence } from '../../src/contract/api.ts'
import type { CheckContext } from '../../src/harness/context.ts'
import { ALREADY_OWNED, type Rejection } from './expect.ts'
import { ID } from './released-logs.ts'

const POLL_INTERVAL_MS = 20
/** For the system to tell a server, or a port behind a killed process, that its client has gone. */
export const NOTICE_OF_DEATH_MS = 2000

/** Repeats `attempt` while its failure `mayPass`. The last attempt begins after the limit, however slow the others. */
export async function eventually<T>(
  limitMs: number,
  attempt: () => Promise<T>,
  mayPass = (_error: Error) => true,
): Promise<T> {
  const deadline = performance.now() + limitMs
  while (performance.now() < deadline) {
    try {
      return await attempt()
    } catch (error) {
      if (!mayPass(error as Error)) throw error
    }
    await sleep(POLL_INTERVAL_MS)
  }
  return attempt()
}

/** Resolves when `pending` has settled, either way, or else with false at the limit. */
export function waitAtMost(limitMs: number, pending: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const limit = setTimeout(resolve, limitMs, false)
    void Promise.allSettled([pending]).then(() => {
      clearTimeout(limit)
      resolve(true)
    })
  })
}

/** Opens the sample session for writing after a writer that could not release it, whose lease may have to run out. */
export function takeOver(context: CheckContext, provider: SessionPersistence, graceMs = 0): Promise<SessionHandle> {
  return eventually(takeoverMs(context) + graceMs, () => provider.open(ID, 'write'))
}

/** Repeats a part of a check while it fails as already owned, for as long as a dead holder's claim may last. */
export function onceFree<T>(context: CheckContext, part: () => Promise<T>): Promise<T> {
  const isOwned = ({ cause }: Error) => (cause as Rejection | undefined)?.name === ALREADY_OWNED
  return eventually(takeoverMs(context) + NOTICE_OF_DEATH_MS, part, isOwned)
}

/** Lets the time pass, with a `look` now and then and one at the end. A look that gives `true` ends the wait. */
export async function idle(ms: number, look: () => unknown): Promise<void> {
  for (const end = performance.now() + ms; performance.now() < end; await sleep(Math.min(ms / 10, 1000)))
    if ((await look()) === true) return
  await look()
}

export function takeoverMs({ adapter }: CheckContext): number {
  return adapter.writers?.takeoverMs ?? 0
}

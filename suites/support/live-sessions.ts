// A live session beside its write handle, and what became of the events that it announced.

import type { LiveSession } from '../../src/contract/adapter.ts'
import type { SessionHandle, SessionPersistence } from '../../src/contract/api.ts'
import type { SessionEvent } from '../../src/formats/kernel/model.ts'
import type { CheckContext, Provider } from '../../src/harness/context.ts'
import { same, succeeds } from './expect.ts'
import { ID } from './released-logs.ts'
import { samplesFor } from './samples.ts'
import { load } from './sessions.ts'

/** The contract asks only for a bounded delay. DSH's is 200 ms. */
export const LONGEST_DELAY_MS = 5000

export interface LiveWriter {
  handle: SessionHandle
  session: LiveSession
}

/** In DSH's order: the session first, and then its handle. */
export async function liveWriter(context: CheckContext, provider: Provider, id = ID): Promise<LiveWriter> {
  const session = await context.adapter.live!(provider.instance, id)
  return { session, handle: await provider.create((await samplesFor(context)).header({ id })) }
}

export async function announce(session: LiveSession, events: readonly SessionEvent[]): Promise<void> {
  for (const event of events) await session.announce(event)
}

/** Times are left out, because DSH's session store stamps each event itself. */
export function untimed(events: readonly SessionEvent[]): SessionEvent[] {
  return events.map((event) => ({ ...event, time: 0 }))
}

export async function holds(
  provider: SessionPersistence,
  events: SessionEvent[],
  hint: string,
  id = ID,
): Promise<void> {
  same('events', untimed((await succeeds(load(provider, id), hint)).events), untimed(events), hint)
}

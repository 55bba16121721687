// Announced events have no caller to hand them back to, so a failed write must keep them.

import { setTimeout as sleep } from 'node:timers/promises'
import type { LiveSession } from '../../src/contract/adapter.ts'
import type { SessionEvent } from '../../src/formats/kernel/model.ts'
import { check, type Check } from '../../src/harness/check.ts'
import type { CheckContext } from '../../src/harness/context.ts'
import { rejectionOf, succeeds } from '../support/expect.ts'
import { announce, holds, liveWriter, LONGEST_DELAY_MS } from '../support/live-sessions.ts'
import { failedWrite, succeedsAfterOutage } from '../support/outage.ts'
import { samplesFor } from '../support/samples.ts'
import { eventually, takeOver } from '../support/waiting.ts'

/** Stores one turn in the background, to learn how long to wait for a write that will leave no trace. */
async function afterOneTurn(context: CheckContext) {
  const samples = await samplesFor(context)
  const provider = await context.mount()
  const writer = await liveWriter(context, provider)
  const start = performance.now()
  await announce(writer.session, samples.turn(1))
  await eventually(LONGEST_DELAY_MS, () => holds(provider, samples.turn(1), 'Write the buffer after a short delay.'))
  const delayMs = performance.now() - start
  await writer.session.flush()
  return { ...samples, ...writer, provider, outwaitTimer: () => sleep(delayMs * 1.5) }
}

/**
 * Announces each event a little longer after a flush has started, so that some arrive while its write is under way.
 * A write may fail before any timer could fire, so the wait is counted in microtasks.
 */
async function announceDuringFlushes(session: LiveSession, events: SessionEvent[]): Promise<void> {
  for (const [index, event] of events.entries()) {
    const flushing = rejectionOf(session.flush())
    for (let tick = 0; tick < 2 ** index; tick++) await Promise.resolve()
    await session.announce(event)
    await flushing
  }
}

export const liveFailures: Check[] = [
  ...check('live/failed-events-are-stored-once', {
    title: 'events whose background write failed are kept in order, and a flush after recovery stores each once',
    rules: ['LIV-3'],
    needs: ['live', 'failWrites'],
    async run(context) {
      const { provider, session, turn, turns, outwaitTimer } = await afterOneTurn(context)

      await failedWrite(context, provider, turns(7), async () => {
        await announce(session, turn(2))
        await outwaitTimer()
        await announce(session, turn(3))
        await announceDuringFlushes(session, turns(7).slice(turns(3).length))
        await session.flush()
      })

      const hint = 'When a write fails, put its events back at the front of the buffer for the next flush.'
      await succeedsAfterOutage(context, session.flush(), hint)
      await holds(await context.mount(), turns(7), hint)
    },
  }),

  ...check('live/failure-stops-the-timer', {
    title: 'after a failed background write, nothing is retried until a flush asks for it',
    rules: ['LIV-3'],
    needs: ['live', 'failWrites'],
    async run(context) {
      const { provider, session, turn, turns, outwaitTimer } = await afterOneTurn(context)
      await failedWrite(context, provider, turns(2), async () => {
        await announce(session, turn(2))
        await outwaitTimer()
        await session.flush()
      })

      await outwaitTimer()

      // The writer's own instance may show events that are still waiting.
      const hint = 'Do not start the timer again after a failure; the next flush retries.'
      await holds(await context.mount(), turn(1), hint)
    },
  }),

  ...check('live/failed-close-frees-the-session', {
    title: 'a close whose last write fails rejects, and still gives up the session',
    rules: ['LIV-4'],
    needs: ['live', 'failWrites'],
    async run(context) {
      const { turn, turns } = await samplesFor(context)
      const provider = await context.mount()
      const { session, handle } = await liveWriter(context, provider)
      await announce(session, turn(1))
      await session.flush()

      await failedWrite(context, provider, turns(2), () => announce(session, turn(2)).then(() => handle.close()))

      const hint = 'Release the claim and the lock in a finally block of close.'
      // A lock that was kept may still let its own holder in.
      if (context.adapter.writers?.exclusion === 'cross-process') {
        await (await succeeds(takeOver(context, await context.mount()), hint)).close()
      }
      await succeeds(takeOver(context, provider), hint)
    },
  }),
]

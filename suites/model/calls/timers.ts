// The commands that leave announced events to the provider's own timer.

import { setTimeout as sleep } from 'node:timers/promises'
import { fail } from '../../../src/harness/failure.ts'
import { plural } from '../../../src/report/reporters/text.ts'
import { show } from '../../support/difference.ts'
import { succeeds } from '../../support/expect.ts'
import { LONGEST_DELAY_MS } from '../../support/live-sessions.ts'
import { load } from '../../support/sessions.ts'
import { MISSING } from '../../support/symptoms.ts'
import { eventually } from '../../support/waiting.ts'
import { nextActivity } from '../offsets.ts'
import { holdsPrefix } from '../verdicts.ts'
import type { Action, Cue } from '../world.ts'
import { announce } from './writing.ts'

const TIMER =
  'Give each write handle a timer of its own. Start it whenever events wait and none is running, also after a write or a flush, and do not restart it for each event.'
/** Shorter than any delay that a provider would batch by. */
const STREAM_PAUSE_MS = 5
/** A provider in another process gives no sign that its timer has fired. This is longer than DSH's. */
const USUAL_DELAY_MS = 300

export const awaitStored: Action = (cue) => {
  cue.world.say('a wait, with no flush')
  return allStored(cue)
}

/** The events that wait now must be stored although more keep coming. */
export const keepAnnouncing: Action = async (cue) => {
  const { world } = cue
  world.say(`events keep coming for ${show(cue.session.id)}, with no flush`)
  const said = world.calls.length
  let isWaiting = true
  const stored = allStored(cue).finally(() => (isWaiting = false))
  const stream = async (): Promise<void> => {
    while (isWaiting) {
      await announce(cue)
      world.calls.length = said
      await sleep(STREAM_PAUSE_MS)
    }
  }
  await Promise.all([stored, stream()])
}

/** Ends as the background write begins, so that the next command falls into it. */
export const awaitTimer: Action = async ({ world, command: { pick = 0 } }) => {
  world.say('a wait until the background write begins')
  await nextActivity(USUAL_DELAY_MS)
  for (let turn = 0; turn < pick; turn++) await new Promise(setImmediate)
}

async function allStored({ world }: Cue): Promise<void> {
  const waiting = world.writers().filter(([, writer]) => writer.live && !writer.mayBePaused)
  const due = waiting.map(([session, { instance }]) => ({ session, instance, least: session.log.length }))
  for (const { session, instance, least } of due) {
    await eventually(LONGEST_DELAY_MS, async () => {
      const { events } = await succeeds(load(instance.provider, session.id), TIMER)
      holdsPrefix(session, session.log, events, 0, 0, TIMER)
      const expected = `the events announced to ${show(session.id)} are stored within ${plural(LONGEST_DELAY_MS / 1000, 'second')}`
      if (events.length < least)
        fail({ code: 'wrong-result', expected, observed: 'some are not', hint: TIMER, symptom: MISSING })
    })
  }
}

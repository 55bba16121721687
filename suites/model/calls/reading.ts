// The commands that only look: read, stat and list.

import { eventsOf, type SessionSnapshot } from '../../../src/contract/api.ts'
import { fail } from '../../../src/harness/failure.ts'
import { show } from '../../support/difference.ts'
import { declaresEventState } from '../../support/event-state.ts'
import { CLOSED, NOT_FOUND, same, under } from '../../support/expect.ts'
import { scribble } from '../../support/scribble.ts'
import { loadFresh } from '../../support/sessions.ts'
import type { ModelLedger } from '../ledger.ts'
import {
  accountFor,
  followExcuses,
  hasHeader,
  holdsPrefix,
  notRefused,
  refusesAborted,
  settle,
  wronglyRefused,
} from '../verdicts.ts'
import type { Action, Cue } from '../world.ts'
import { isOnly } from './opening.ts'

const FRESH_READS =
  'A read shows every append that had resolved on its instance when it began. Drop or update a cache when a write ends, and do not let a read that began earlier fill it or answer for a later one.'
const FRESH_LOOKS =
  'From its create on, a session is in stat and list exactly once, also while its first write or its close is under way.'
const READABLE =
  "An open handle can always read: a write that fails or is retried leaves a valid log, and another call's close or abort does not reach it."
const MISSED_FIRST_WRITE =
  "A read that overlaps a session's first write can be told that the session does not exist. DSH does this too."
const REVISION = 'Derive the revision from what is stored, so that it changes with each append and with nothing else.'

export const read: Action = async (cue) => {
  const { world, session, command, options } = cue
  const { pick = 0 } = command
  const handle = session.handles.at(-1 - (pick % session.handles.length))
  if (!handle || session.isUnsettled) return
  const { log } = session
  // Most reads are whole. A slice begins near the end, where the log changes, or near the start.
  const offset = [0, 0, 0, Math.max(session.acknowledged - 2, 0), 1][pick % 5]!
  const length = pick % 5 > 2 && pick % 3 > 0 ? pick % 4 : undefined
  const call = `${handle.name}.read(${offset}${length === undefined ? '' : `, ${length}`})`
  world.say(call)
  if (command.signal === 'aborted') return refusesAborted(call, handle.real.read(offset, length, options))

  const due = Math.max(
    handle.sees,
    handle === session.writer ? session.acknowledged : 0,
    session.known.get(handle.instance) ?? 0,
  )
  const wasPending = session.durable === undefined && session.acknowledged === 0
  const wasClosed = handle.state === 'closed'
  // What was never stored, or is lost with a failed close, may vanish under a reader.
  const mayVanish = world.follow(
    () =>
      session.isUnsettled ||
      session.presenceIn(handle.instance) !== 'yes' ||
      (session.writer?.isTroubled && session.writer.state !== 'open'),
  )
  const excused = followExcuses(cue, handle.instance)
  const { value, rejection } = await settle(handle.real.read(offset, length, options))
  const [isInDoubt, isExcused] = [mayVanish().has(true), excused()]

  if (rejection) {
    if (isInDoubt || isExcused || (handle.state !== 'open' && rejection.name === CLOSED)) return
    const metFirstWrite =
      wasPending && (session.log.length > 0 || session.writer?.hasFlushed || session.durable !== undefined)
    if (metFirstWrite && rejection.name === NOT_FOUND) return world.context.warn(MISSED_FIRST_WRITE)
    return wronglyRefused(call, rejection, READABLE)
  }
  if (wasClosed) notRefused(call, CLOSED, 'Mark the handle as closed, also when its instance is disposed of.', 'HND-12')
  if (world.context.publishes === 'on-write-open') declaresEventState(value)
  const events = structuredClone(eventsOf(value))
  if (!Array.isArray(value) && value.eventState === 'detached') scribble(value.events)
  if (events.length > 0) handle.sees = Math.max(handle.sees, offset + events.length)
  const least = isInDoubt ? 0 : Math.min(Math.max(due - offset, 0), length ?? Infinity)
  same(
    `the length of ${call}`,
    events.length,
    Math.min(events.length, length ?? Infinity),
    'Return no more than `length` events.',
  )
  if (session.log === log)
    world.afterwards(() => under('HND-9', () => holdsPrefix(session, log, events, offset, least, FRESH_READS)))
}

export const lookAfresh: Action = async ({ world, session }) => {
  if (world.outage || world.isRacing || session.isUnsettled || session.durable === undefined) return
  world.say(`a fresh instance reads ${show(session.id)}`)
  await accountFor(session, loadFresh(world.context, session.id))
}

export const stat: Action = async (cue) => {
  const { world, session, instance, command, options } = cue
  const call = `${instance.name}.stat(${show(session.id)})`
  world.say(call)
  if (command.signal === 'aborted') return refusesAborted(call, instance.provider.stat(session.id, options))
  const judge = expectSnapshot(cue, session, call)
  const excused = followExcuses(cue, instance)
  const { value, rejection } = await settle(instance.provider.stat(session.id, options))
  if (!rejection) return judge(value)
  if (!excused()) wronglyRefused(call, rejection, FRESH_LOOKS)
}

export const list: Action = async (cue) => {
  const { world, instance, command, options } = cue
  const call = `${instance.name}.list()`
  world.say(call)
  if (command.signal === 'aborted') return refusesAborted(call, instance.provider.list(options))
  const judges = [...world.ledgers.values()].map((session) => [session.id, expectSnapshot(cue, session, call)] as const)
  const excused = followExcuses(cue, instance)
  const { value, rejection } = await settle(instance.provider.list(options))
  if (rejection) return excused() ? undefined : wronglyRefused(call, rejection, FRESH_LOOKS)
  const ids = value.map(({ header }) => header.id)
  same(
    `the ids from ${call}`,
    ids,
    [...new Set(ids)].filter((id) => world.ids.has(id)),
    FRESH_LOOKS,
  )
  for (const [id, judge] of judges) judge(value.find(({ header }) => header.id === id))
}

/** Begins to follow a session, and gives what judges the snapshot of it that the call ends with. */
function expectSnapshot(
  { world, instance }: Cue,
  session: ModelLedger,
  call: string,
): (snapshot?: SessionSnapshot) => void {
  const { header, acknowledged: length } = session
  const present = world.follow(() => session.presenceIn(instance))
  const quiet = world.follow(
    () => session.isQuiet && session.acknowledged === length && !session.isHistorical && !session.isTorn,
  )
  const isCurrent = world.context.adapter.files ? session.durable === length : false
  const mustKnow = isCurrent || session.known.get(instance) === length || length === 0
  const eraAtStart = world.isRacing ? undefined : world.era
  return (snapshot) => {
    const [wasPresent, wasQuiet] = [present(), isOnly(true, quiet())]
    if (isOnly(snapshot ? 'no' : 'yes', wasPresent))
      fail({
        code: 'wrong-result',
        expected: `${call} ${snapshot ? 'lacks' : 'has'} ${show(session.id)}`,
        observed: `it is ${snapshot ? 'there' : 'absent'}`,
        hint: FRESH_LOOKS,
        rule: snapshot ? (session.writer ? 'API-3' : 'API-4') : session.durable === undefined ? 'API-2' : 'REV-2',
      })
    if (!snapshot || !isOnly('yes', wasPresent) || !header || session.header !== header) return
    hasHeader(snapshot.header, header)
    if (!wasQuiet || !mustKnow) return
    same(
      `eventCount from ${call}`,
      snapshot.eventCount ?? length,
      length,
      'Count the events that a read gives, or leave eventCount out.',
    )
    const earlier = session.revisions.get(instance)
    session.revisions.set(instance, { revision: snapshot.revision, length, era: eraAtStart })
    // Any write, even to another session, may change a revision.
    if (!earlier || (earlier.length === length && (eraAtStart === undefined || earlier.era !== eraAtStart))) return
    const expected =
      earlier.length === length ? 'the same revision as before' : 'a new revision, since events were appended'
    if ((earlier.length === length) !== (earlier.revision === snapshot.revision))
      fail({
        code: 'wrong-result',
        expected: `${call} gives ${show(session.id)} ${expected}`,
        observed: earlier.length === length ? 'another' : 'the same',
        hint: REVISION,
        rule: 'REV-1',
      })
  }
}

// The commands that offer events: appends that are right, appends that are wrong, and announcements.

import type { SessionEvent } from '../../../src/formats/kernel/model.ts'
import { plural } from '../../../src/report/reporters/text.ts'
import { CLOSED, READ_ONLY, refuses, rejectionOf } from '../../support/expect.ts'
import { scribble } from '../../support/scribble.ts'
import type { ModelLedger, ModelWriter } from '../ledger.ts'
import { followExcuses, notRefused, refusesAborted, settle, wronglyRefused } from '../verdicts.ts'
import type { Action, Cue } from '../world.ts'

const NEXT_SEQ =
  'The next seq is the length of the stored log. Take it only once the session is yours, and move it only for a batch that is accepted.'

export const append: Action = async (cue) => {
  const { world, session, command, options } = cue
  const writer = openWriter(session)
  if (!writer) return
  if (writer.live) return announce(cue)
  const { log, next } = session
  const isRetry = next < log.length
  const batch = isRetry ? log.slice(next) : world.narrator.after(log, writer.liveAfterOne ? 'one' : command.size)
  const call = `${writer.name}.append(${describe(batch)}${isRetry ? ', again' : ''})`
  world.say(call)
  if (command.signal === 'aborted') return refusesAborted(call, writer.real.append(structuredClone(batch), options))

  if (!isRetry) log.push(...batch)
  const end = (session.next = log.length)
  const mayOvertake = writer.appending++ > 0
  const troubled = world.follow(() => writer.isTroubled)
  const excused = followExcuses(cue, writer.instance)
  world.changed()
  const given = structuredClone(batch)
  const appending = writer.real.append(given, options)
  scribble(given)
  const { rejection } = await settle(appending)
  writer.appending--

  if (!rejection) {
    if (writer.hasEndedWell) session.secure(end, writer)
    else session.acknowledge(end, writer)
    if (writer.liveAfterOne?.length === log.length && end === log.length && !writer.isTroubled)
      writer.live = writer.liveAfterOne
  } else if (excused() || troubled().has(true)) {
    // The batch may be lost, kept or stored in part. It is offered again, and if that is refused, passed over.
    writer.isTroubled = true
    session.next = isRetry && !world.isFailing(session) ? log.length : Math.min(session.next, next)
  } else if (mayOvertake || (writer.state !== 'open' && rejection.name === CLOSED)) {
    log.length = session.next = Math.max(session.acknowledged, Math.min(next, log.length))
  } else wronglyRefused(call, rejection, NEXT_SEQ)
  world.changed()
}

/** Each would break the log, and is offered more than once. */
export const wrongAppend: Action = async ({ world, session, command: { pick = 0 } }) => {
  const writer = openWriter(session)
  if (!writer || writer.isTroubled) return
  const { length } = session.log
  // A small gap could be closed by a call that overlaps this one.
  const gap = world.isRacing || writer.live ? 10_000 : 1
  const seqs = [
    [length + gap],
    [length, length + 1 + gap],
    [length, length],
    ...(session.acknowledged > 0 ? [[session.acknowledged - 1], [0, 1]] : []),
  ]
  const chosen = seqs[pick % seqs.length]!
  const call = `${writer.name}.append(events with the seqs ${chosen.join(', ')})`
  for (let times = 2 + (pick % 2); times > 0; times--) {
    world.say(call)
    const batch = chosen.map((seq) => world.narrator.note('refused', seq))
    if (!(await rejectionOf(writer.real.append(batch)))) notRefused(call, 'an error', NEXT_SEQ, 'HND-5')
  }
}

/** A call through a handle that may not write. Closing one again is allowed, and must not reach its successor. */
export const misuse: Action = async ({ world, session, command: { pick = 0 } }) => {
  const unfit = session.handles.filter(({ real, state }) => real.access === 'read' || state === 'closed')
  const handle = unfit.at(-1 - (pick % unfit.length))
  if (!handle) return
  if (handle.state === 'closed' && pick % 2 === 0) {
    world.say(`${handle.name}.close(), again`)
    await rejectionOf(handle.real.close())
  }
  const batch = [world.narrator.note('refused', session.log.length)]
  world.say(`${handle.name}.${pick % 3 > 0 ? 'flush()' : `append(${describe(batch)})`}`)
  const writing = pick % 3 > 0 ? handle.real.flush() : handle.real.append(batch)
  const names = handle.real.access === 'read' ? [READ_ONLY, CLOSED] : [CLOSED]
  await refuses(
    writing,
    names,
    'Each handle has its own access and its own closed state, whoever opens the session next.',
  )
}

/** Gives a promise only if the adapter's hook does, so that what follows can be in the same microtask. */
export function announce({ world, session, command }: Cue): Promise<void> | void {
  const writer = openWriter(session)
  if (!writer?.live) return
  const { live } = writer
  const batch = world.narrator.after(session.log, command.size)
  world.say(`${describe(batch)} announced to ${writer.name}`)
  session.log.push(...batch)
  session.next = live.length = session.log.length
  for (const event of batch) session.announced.add(event)
  world.changed()
  const waiting = batch
    .map((event) => live.real.announce(structuredClone(event)))
    .filter((result) => result instanceof Promise)
  if (waiting.length === 0) return forThisTask(writer, 'surelyHasBuffered')
  writer.appending++
  return Promise.all(waiting).then(() => {
    writer.appending--
  })
}

/** Sets the flag until the microtasks in hand have run. */
export function forThisTask(writer: ModelWriter, flag: 'surelyHasBuffered' | 'hasIdleFlush'): void {
  writer[flag] = true
  queueMicrotask(() => process.nextTick(() => (writer[flag] = false)))
}

/** The write handle, if it is open and its predecessor's last write is accounted for. */
export function openWriter({ writer, handles, isUnsettled }: ModelLedger): ModelWriter | undefined {
  const isHandingOver = handles.some(({ real, state }) => real.access === 'write' && state === 'closing')
  return writer?.state === 'open' && !writer.instance.isDisposing && !isHandingOver && !isUnsettled ? writer : undefined
}

function describe(batch: readonly SessionEvent[]): string {
  return `${plural(batch.length, 'event')} from seq ${batch[0]?.seq}`
}

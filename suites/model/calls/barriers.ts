// The commands that promise durability: every kind of flush, a close, the end of a live session, and disposal.

import { CLOSED, failureOf, type Rejection, refuses, rejectionOf } from '../../support/expect.ts'
import { LONGEST_DELAY_MS } from '../../support/live-sessions.ts'
import { eventually } from '../../support/waiting.ts'
import type { ModelLedger, ModelHandle, ModelWriter } from '../ledger.ts'
import { followExcuses, refusesAborted, settle, witness, wronglyRefused } from '../verdicts.ts'
import type { Action, Cue, World } from '../world.ts'
import { announce, append, forThisTask, openWriter } from './writing.ts'

const HEALTHY =
  'Nothing is wrong with this session or its storage now. Let neither an earlier failure nor a handle that is closing refuse the call, and keep each waiting event until it is stored once.'
const JOINED_FLUSH =
  'A flush that joins one which is just ending, with nothing to store, resolves before the event that was announced between the two is stored. DSH does this too.'

/** What a barrier that begins now must cover for one writer. */
interface Promised {
  /** Whether the writer may have made the barrier fail. */
  mayFail(): boolean
  keep(): Promise<void>
}

export const flush: Action = async (cue) => {
  const { world, session, command, options } = cue
  const writer = openWriter(session)
  if (!writer) return
  const call = `${writer.name}.flush()`
  world.say(call)
  if (command.signal === 'aborted') return refusesAborted(call, writer.real.flush(options))
  await barrier(cue, call, writer, promise(world, session, writer, 'appended'), writer.real.flush(options))
}

export const flushSession: Action = async (cue) => {
  const { world, session } = cue
  const writer = openWriter(session)
  if (!writer?.live) return
  const call = `the flush of the live session of ${writer.name}`
  world.say(call)
  await barrier(
    { ...cue, options: {} },
    call,
    writer,
    promise(world, session, writer, 'announced'),
    writer.live.real.flush(),
  )
}

export const announceAndFlush: Action = (cue) => {
  const announcing = announce(cue)
  return announcing ? announcing.then(() => flushSession(cue)) : flushSession(cue)
}

export const flushService: Action = async ({ world, instance }) => {
  const call = `${instance.name}.flush()`
  world.say(call)
  const promises = world.writers(instance).map(([session, writer]) => promise(world, session, writer, 'announced'))
  const failing = world.follow(() => world.outage !== undefined || world.poisoned.has(instance) || instance.isDisposing)
  const flushing = instance.provider.flush()
  const { rejection } = await settle(flushing)
  const mayFail = promises.map((promised) => promised.mayFail())
  if (rejection && !failing().has(true) && !mayFail.includes(true)) wronglyRefused(call, rejection, HEALTHY)
  // Failures are reported once the others are done.
  await Promise.all(
    promises
      .filter((_, index) => !rejection || !(mayFail[index] || instance.isDisposing))
      .map((promised) => promised.keep()),
  )
  if (rejection && !instance.isDisposing)
    await refuses(flushing, 'AggregateError', 'Gather the failures of all handles.')
}

export const writeAndFlushService: Action = async (cue) => {
  await append({ ...cue, options: {}, command: { kind: 'append' } })
  if (!cue.instance.isDisposing) await flushService(cue)
}

export const close: Action = async ({ world, session }) => {
  const { writer = session.handles.findLast((handle): handle is ModelWriter => handle.real.access === 'write') } =
    session
  if (!writer) return
  const call = `${writer.name}.close()`
  world.say(call)
  const isFirst = writer.state === 'open'
  const end = beginClosing(world, session, writer)
  const { rejection } = await settle(writer.real.close())
  if (rejection && !writer.isTroubled && !writer.instance.isDisposing) wronglyRefused(call, rejection, HEALTHY)
  // Only the first close is told of a failure.
  await end(!rejection && (isFirst || !writer.isTroubled))
}

export const closeReader: Action = async ({ world, session, command: { pick = 0 } }) => {
  const readers = session.handles.filter(({ real }) => real.access === 'read')
  const reader = readers.at(-1 - (pick % readers.length))
  if (!reader) return
  world.say(`${reader.name}.close()`)
  if (reader.state === 'open') reader.state = 'closing'
  const rejection = await rejectionOf(reader.real.close())
  if (rejection && !reader.instance.isDisposing) wronglyRefused(`${reader.name}.close()`, rejection, HEALTHY)
  reader.state = 'closed'
}

/** Nobody waits for the listeners of a session's end, so a close of our own tells when they are done. */
export const endSession: Action = async ({ world, session }) => {
  const writer = openWriter(session)
  if (!writer?.live) return
  world.say(`the live session of ${writer.name} ends`)
  writer.instance.liveSessions.delete(session.id)
  const end = beginClosing(world, session, writer)
  await settle((async () => writer.live?.real.dispose())())
  const hint = "On session/disposed, close the session's write handle, also when its last write fails."
  await eventually(LONGEST_DELAY_MS, () => refuses(writer.real.append([]), CLOSED, hint))
  await end(!(await rejectionOf(writer.real.close())) && !writer.isTroubled)
}

export const dispose: Action = async ({ world, instance }) => {
  if (world.outage?.through === instance) return
  const call = `${instance.name}.dispose()`
  world.say(call)
  instance.isDisposing = true
  const writers = world.writers(instance).filter(([, { state }]) => state === 'open')
  const ends = writers.map(([session, writer]) => ({ writer, end: beginClosing(world, session, writer) }))
  const isOwn = (handle: ModelHandle): boolean => handle.instance === instance && handle.real.access === 'read'
  const readers = [...world.ledgers.values()].flatMap(({ handles }) => handles.filter(isOwn))
  for (const reader of readers) if (reader.state === 'open') reader.state = 'closing'
  const failing = world.follow(
    () =>
      world.outage !== undefined ||
      world.poisoned.has(instance) ||
      world.writers(instance).some(([, { isTroubled }]) => isTroubled),
  )
  world.changed()
  const { rejection } = await settle(instance.provider.dispose())
  if (rejection && !failing().has(true)) wronglyRefused(call, rejection, HEALTHY)
  for (const reader of readers) reader.state = 'closed'
  // Cordis only logs what a disposal throws, so its success says nothing about a writer in trouble.
  await Promise.all(ends.map(({ writer, end }) => end(!writer.isTroubled)))
}

async function barrier(
  cue: Cue,
  call: string,
  writer: ModelWriter,
  promised: Promised,
  made: Promise<void>,
): Promise<void> {
  const excused = followExcuses(cue, writer.instance)
  const { rejection } = await settle(made)
  const mayFail = promised.mayFail()
  if (!rejection) return promised.keep()
  if (!mayFail && !excused() && !isClosedBy(rejection, writer)) wronglyRefused(call, rejection, HEALTHY)
}

function isClosedBy({ name }: Rejection, { state }: ModelWriter): boolean {
  return name === CLOSED && state !== 'open'
}

/** A handle's own flush need not reach announced events. */
function promise(world: World, session: ModelLedger, writer: ModelWriter, covers: 'appended' | 'announced'): Promised {
  const isLive = covers === 'announced' && writer.live !== undefined
  const before = session.acknowledged
  const length = isLive && writer.appending === 0 ? session.log.length : before
  const mayJoinIdle = isLive && writer.hasIdleFlush
  if (isLive && !(writer.surelyHasBuffered && length > before)) forThisTask(writer, 'hasIdleFlush')
  const troubled = world.follow(() => writer.isTroubled)
  const failing = world.follow(() => world.isFailing(session))
  writer.hasFlushed = true
  world.changed()
  let wasFailing = false
  return {
    mayFail() {
      wasFailing = failing().has(true)
      const mayFail = troubled().has(true)
      // After a recovery, one flush may still join a write that was failing. The next has no such excuse.
      if (isLive && !wasFailing)
        world.afterwards(() => (writer.isTroubled &&= world.isFailing(session) || writer.state !== 'open'))
      return mayFail
    },
    async keep() {
      // A handle that is closing counts as flushed, and its close answers for it.
      if (writer.state !== 'open' && covers === 'announced') return
      if (mayJoinIdle && length > before) {
        if (await failureOf(witness(world, session, length, 'flush'))) world.context.warn(JOINED_FLUSH)
        return
      }
      session.secure(length, writer)
      if (!wasFailing && length === session.log.length && writer.state === 'open' && (isLive || !writer.live)) {
        world.afterwards(() => {
          if (!world.isFailing(session) && length === session.log.length && writer.state === 'open')
            writer.isTroubled = writer.mayBePaused = false
        })
      }
      world.changed()
      await witness(world, session, length, 'flush')
    },
  }
}

/** Gives what ends the closing, told whether the call vouches for the events. */
function beginClosing(world: World, session: ModelLedger, writer: ModelWriter): (isStored: boolean) => Promise<void> {
  if (writer.state === 'closed') return async () => {}
  const isFirst = writer.state === 'open'
  const { log } = session
  const announced = writer.live && writer.appending === 0 ? log.length : 0
  writer.state = 'closing'
  world.changed()
  return async (isStored) => {
    if (session.log !== log) return
    const length = Math.max(announced, session.acknowledged)
    if (isStored && length > 0) session.secure(length, writer)
    writer.hasEndedWell ||= isStored
    if (isFirst) {
      writer.state = 'closed'
      if (session.writer === writer) session.writer = undefined
      session.isUnsettled ||=
        writer.isTroubled || (session.durable ?? 0) < log.length || (session.durable === undefined && writer.hasFlushed)
      session.mayBeLeased ||= writer.isTroubled && world.leasesLast
      if (!session.isUnsettled && session.durable === undefined) session.restart(undefined)
    }
    world.changed()
    if (isStored && length > 0) await witness(world, session, length, 'close')
  }
}

// The commands that make a session or a handle.

import type { SessionHandle } from '../../../src/contract/api.ts'
import type { Artifact, SessionHeader } from '../../../src/formats/kernel/model.ts'
import { show } from '../../support/difference.ts'
import { ALREADY_EXISTS, ALREADY_OWNED, NOT_FOUND, rejectionOf, same } from '../../support/expect.ts'
import type { Instance, ModelLedger, ModelWriter } from '../ledger.ts'
import {
  followExcuses,
  hasHeader,
  notRefused,
  refusedOtherwise,
  refusesAborted,
  settle,
  wronglyRefused,
} from '../verdicts.ts'
import type { Action, Cue } from '../world.ts'

const ONE_OWNER =
  'Claim the id in the same step as the test that it is free, and give the claim up on every path by which a call rejects or a handle closes.'
const HIDDEN_ERROR = 'Only ENOENT says that an id is free. Let any other error of the test reach the caller.'
const STAYS_VISIBLE =
  'The session has a writer throughout this call. Let it be found at every moment, also while its first write is under way.'
const PRESENCE =
  'A session exists for its own instance from its create on, and for others from its first stored write. One that is closed before that is gone.'

export const create: Action = async (cue) => {
  const { world, session, instance, command, options } = cue
  // No rule says what happens when two instances each have the id pending.
  const others = [session.writer, ...session.claims].some((other) => other && other.instance !== instance)
  if (session.isUnsettled || (others && session.durable === undefined) || session.mayBeLeased) return
  const serial = world.calls.length
  const header = world.samples.header({
    id: session.id,
    createdAt: 1_700_000_000_000 + serial,
    cwd: `/srv/app${serial % 2}`,
    ...(serial % 3 === 0 && {
      parentSession: 'elsewhere',
      origin: 'subagent',
      delegationDepth: 2,
      agentPreset: 'code',
    }),
  })
  const call = `${instance.name}.create(${show(session.id)})`
  world.say(call)
  const given = { ...header }
  if (command.signal === 'aborted') return refusesAborted(call, instance.provider.create(given, options))

  const claim = { instance, creates: true }
  const taken = world.follow(() =>
    session.durable !== undefined || session.writer ? session.presenceIn(instance) : 'no',
  )
  const owned = world.follow(() => session.ownershipBeside(claim))
  const excused = followExcuses(cue, instance)
  session.claims.add(claim)
  world.changed()
  const { value: handle, rejection } = await settle(instance.provider.create(given, options))
  session.claims.delete(claim)
  const [wasTaken, wasOwned, isExcused] = [taken(), owned(), excused()]

  if (handle) {
    if (session.writer?.state === 'open' || session.durable !== undefined)
      notRefused(call, ALREADY_EXISTS, world.disk.failedStep ? HIDDEN_ERROR : ONE_OWNER, 'API-6')
    hasHeader(handle.header, header)
    session.restart(undefined)
    session.header = header
    session.inheritedEventCount = 0
    return adopt(cue, handle)
  }
  world.changed()
  if (isExcused) return
  const mayExist = [...wasTaken, ...wasOwned].some((certainty) => certainty !== 'no')
  if (rejection.name === ALREADY_EXISTS && mayExist) return
  if (isOnly('yes', wasTaken)) refusedOtherwise(call, rejection, ALREADY_EXISTS, ONE_OWNER, 'API-6')
  wronglyRefused(call, rejection, ONE_OWNER)
}

export const openForWriting: Action = async (cue) => {
  const { world, session, instance, command, options } = cue
  if (!isDecided(cue)) return
  const call = `${instance.name}.open(${show(session.id)}, "write")`
  world.say(call)
  if (command.signal === 'aborted') return refusesAborted(call, instance.provider.open(session.id, 'write', options))

  const claim = { instance, creates: false }
  const present = world.follow(() => session.presenceIn(instance))
  const owned = world.follow(() => session.ownershipBeside(claim))
  const excused = followExcuses(cue, instance)
  session.claims.add(claim)
  world.changed()
  const { value: handle, rejection } = await settle(instance.provider.open(session.id, 'write', options))
  session.claims.delete(claim)
  const [wasPresent, wasOwned, isExcused] = [present(), owned(), excused()]

  if (handle) {
    if (session.writer?.state === 'open') notRefused(call, ALREADY_OWNED, ONE_OWNER, 'API-8')
    if (isOnly('no', wasPresent)) notRefused(call, NOT_FOUND, PRESENCE, 'API-7')
    session.isHistorical = false
    describes(handle, session)
    return adopt(cue, handle)
  }
  world.changed()
  session.mayBeLeased ||= world.isFailing(session) && world.leasesLast
  if (isExcused) return
  const isAllowed =
    rejection.name === ALREADY_OWNED
      ? !isOnly('no', wasOwned)
      : rejection.name === NOT_FOUND && !isOnly('yes', wasPresent)
  if (isAllowed) return
  if (isOnly('yes', wasOwned)) refusedOtherwise(call, rejection, ALREADY_OWNED, STAYS_VISIBLE, 'API-8')
  wronglyRefused(call, rejection, rejection.name === ALREADY_OWNED ? ONE_OWNER : PRESENCE)
}

export const openForReading: Action = async (cue) => {
  const { world, session, instance, command, options } = cue
  if (session.isUnsettled) return
  const call = `${instance.name}.open(${show(session.id)}, "read")`
  world.say(call)
  if (command.signal === 'aborted') return refusesAborted(call, instance.provider.open(session.id, 'read', options))

  const { log } = session
  const sees = world.context.adapter.files ? (session.durable ?? 0) : 0
  const present = world.follow(() => session.presenceIn(instance))
  const excused = followExcuses(cue, instance)
  const { value: real, rejection } = await settle(instance.provider.open(session.id, 'read', options))
  const [wasPresent, isExcused] = [present(), excused()]

  if (rejection) {
    if (isExcused || (rejection.name === NOT_FOUND && !isOnly('yes', wasPresent))) return
    return wronglyRefused(
      call,
      rejection,
      rejection.name === NOT_FOUND ? PRESENCE : 'A reader opens beside any other call.',
    )
  }
  if (isOnly('no', wasPresent)) notRefused(call, NOT_FOUND, PRESENCE, 'API-7')
  if (!isOnly('yes', wasPresent) || session.log !== log || instance.isDisposing) return abandon(real)
  describes(real, session)
  const name = world.name('reader')
  world.calls.push(`${name} is opened`)
  session.handles.push({ name, real, instance, state: 'open', sees })
}

/**
 * Readies a live session that has announced as many events as the log has, so that its next seq is the right one.
 * There is no write handle meanwhile, so none of them may be stored.
 */
export async function prepareLiveSession({ world, session, instance, command }: Cue): Promise<void> {
  const { adapter } = world.context
  if (!adapter.live || session.writer?.instance === instance || session.isUnsettled) return
  let live = instance.liveSessions.get(session.id)
  if (!live || live.length > session.log.length) {
    await live?.real.dispose()
    live = { real: await adapter.live(instance.provider.instance, session.id), length: 0 }
    instance.liveSessions.set(session.id, live)
  }
  const length = session.log.length + Number((command.pick ?? 0) % 3 === 2)
  while (live.length < length) await live.real.announce(world.narrator.note('not to be stored', live.length++))
}

export function adopt({ world, session, instance, command }: Cue, real: SessionHandle): void {
  const live = command.kind.endsWith('-live') ? instance.liveSessions.get(session.id) : undefined
  const isTroubled = world.isFailing(session)
  const writer: ModelWriter = {
    name: world.name('writer'),
    real,
    instance,
    state: 'open',
    sees: 0,
    live: live?.length === session.log.length ? live : undefined,
    liveAfterOne: live?.length === session.log.length + 1 ? live : undefined,
    appending: 0,
    hasFlushed: false,
    isTroubled,
    mayBePaused: isTroubled,
    hasEndedWell: false,
    surelyHasBuffered: false,
    hasIdleFlush: false,
  }
  world.calls.push(`${writer.name} is opened${writer.live ? ' for live events' : ''}`)
  session.writer = writer
  session.handles.push(writer)
  world.changed()
}

/** Whether the rules say how a write open ends. Across instances they do only as far as the adapter declares. */
function isDecided({ world, session, instance }: Cue): boolean {
  const { files, writers } = world.context.adapter
  const isExclusive = writers?.exclusion === 'cross-process'
  const hasRival = [session.writer, ...session.claims].some((other) => other && other.instance !== instance)
  if (session.isUnsettled || (hasRival && !(isExclusive && session.durable !== undefined))) return false
  return isExclusive || files !== undefined || !isBehind(session, instance)
}

/** Another instance has written since this one was mounted, and only a fresh one is sure to read that. */
function isBehind(session: ModelLedger, instance: Instance): boolean {
  return (session.known.get(instance) ?? 0) < session.acknowledged
}

export function describes({ header, inheritedEventCount }: Omit<Artifact, 'events'>, session: ModelLedger): void {
  hasHeader(header, session.header as SessionHeader)
  same('inheritedEventCount', inheritedEventCount, session.inheritedEventCount, 'Keep the count that create was given.')
}

export function isOnly<Value>(value: Value, values: ReadonlySet<Value>): boolean {
  return values.size === 1 && values.has(value)
}

/** For a handle of which the rules say nothing more. */
async function abandon(handle: SessionHandle): Promise<void> {
  await rejectionOf(handle.close())
}

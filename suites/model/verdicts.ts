// The judgements that several commands share.

import { existsSync, readFileSync } from 'node:fs'
import type { Artifact, SessionEvent, SessionHeader } from '../../src/formats/kernel/model.ts'
import { type Breach, fail } from '../../src/harness/failure.ts'
import { readLines } from '../../src/logs/bytes/reader.ts'
import { plural } from '../../src/report/reporters/text.ts'
import { show } from '../support/difference.ts'
import { includes, NOT_FOUND, type Rejection, rejectionOf, same, showRejection, succeeds } from '../support/expect.ts'
import { RETRIED_SYNC } from '../support/hints.ts'
import { logPath } from '../support/planting.ts'
import { loadFresh } from '../support/sessions.ts'
import { MISSING } from '../support/symptoms.ts'
import type { ModelLedger } from './ledger.ts'
import type { Cue, World } from './world.ts'

export const KEEP_ACKNOWLEDGED =
  'Resolve a flush, a close or a disposal only once every event that came before it is in the storage, whatever else is under way or has failed.'
const SYNC = 'Sync the log after its last write and before a flush resolves, also when that write is a retry.'
const SYNC_NAMES = 'Sync the directory of each new log, and the parent of each new directory, for every session.'
const OWN_SIGNAL = "The signal of another call was aborted. Where calls share work, one caller's abort must not end it."
const UNSYNCED = { rule: 'WRT-3', symptom: { name: 'what was flushed is not synced' } }
const PREFIX =
  'A log holds the accepted events, in order and once each. Store nothing of a refused batch, and nothing twice when a write is retried.'

export type Settled<Value> = { value: Value; rejection?: undefined } | { value?: undefined; rejection: Rejection }

export async function settle<Value>(call: Promise<Value>): Promise<Settled<Value>> {
  const rejection = await rejectionOf(call)
  return rejection ? { rejection } : { value: await call }
}

export function wronglyRefused(call: string, cause: Rejection, hint: string): never {
  const blame = cause.name === 'AbortError' ? { rule: 'CAN-2', hint: OWN_SIGNAL } : { hint }
  return fail({
    code: 'wrongly-refused',
    expected: `${call} succeeds`,
    observed: showRejection(cause),
    cause,
    ...blame,
  })
}

/** For a call that had to reject, but with another error. */
export function refusedOtherwise(call: string, cause: Rejection, name: string, hint: string, rule: string): void {
  if (cause.name === 'AbortError') return
  const expected = `${call} rejects with ${name}`
  fail({ code: 'wrong-error', expected, observed: showRejection(cause), cause, hint, rule })
}

export function notRefused(call: string, name: string, hint: string, rule: string): never {
  return fail({ code: 'not-refused', expected: `${call} rejects with ${name}`, observed: 'it succeeded', hint, rule })
}

/** Follows whether the call may reject for a reason outside the rules in hand: an abort, a disposal or an outage. */
export function followExcuses({ world, session, options }: Cue, instance: { isDisposing: boolean }): () => boolean {
  const excuses = world.follow(() => options.signal?.aborted || instance.isDisposing || world.isFailing(session))
  return () => excuses().has(true)
}

/** A call whose signal was aborted beforehand rejects, and the commands after it show that it had no effect. */
export async function refusesAborted(call: string, made: Promise<unknown>): Promise<void> {
  if (!(await rejectionOf(made)))
    notRefused(call, 'the reason of its signal', 'Check the signal before anything else.', 'CAN-1')
}

/** `events` were read from `offset` on, and `least` of them were due. */
export function holdsPrefix(
  session: ModelLedger,
  log: SessionEvent[],
  events: SessionEvent[],
  offset: number,
  least: number,
  hint: string,
): void {
  const due = log.slice(offset, offset + events.length)
  const restamped = due.map((event, index) =>
    session.announced.has(event) ? { ...event, time: events[index]?.time } : event,
  )
  same(`events of ${show(session.id)}`, events, restamped, PREFIX)
  if (events.length < least) lost(session, least, plural(events.length, 'event'), hint)
}

export function hasHeader(observed: SessionHeader, expected: SessionHeader): void {
  const hint = 'Report the header of the create that made this session, and forget that of one which was never stored.'
  includes('header', { delegationDepth: 0, ...observed }, expected, hint)
}

function lost(
  { id }: ModelLedger,
  least: number,
  observed: string,
  hint: string,
  more: Breach = { symptom: MISSING },
): never {
  return fail({
    code: 'acknowledged-lost',
    expected: `${show(id)} has at least ${plural(least, 'event')}`,
    observed,
    hint,
    ...more,
  })
}

/** What a fresh instance is `loading`, held to the ledger as it was at the call. */
export async function accountFor(
  session: ModelLedger,
  loading: Promise<Artifact>,
  least = session.durable,
): Promise<Artifact | undefined> {
  const { log } = session
  if ((await rejectionOf(loading))?.name === NOT_FOUND)
    return least === undefined
      ? undefined
      : lost(session, least, 'a fresh instance finds no such session', KEEP_ACKNOWLEDGED)
  const found = await succeeds(loading, PREFIX)
  holdsPrefix(session, log, found.events, 0, least ?? 0, KEEP_ACKNOWLEDGED)
  return found
}

/** Looks at the storage at the very moment of a promise, before a write that is still under way can make it true. */
export async function witness(
  world: World,
  session: ModelLedger,
  least: number,
  barrier: 'flush' | 'close',
): Promise<void> {
  const { context, disk } = world
  if (!context.adapter.files) {
    const outage = world.follow(() => world.outage !== undefined)
    if (world.outage || !world.isRacing) return
    world.witnesses++
    await accountFor(session, loadFresh(context, session.id), least).catch((error: unknown) => {
      if (!outage().has(true)) throw error
    })
    return
  }
  const path = logPath(context, session.header)
  if (!existsSync(path)) lost(session, least, 'its file does not exist yet', KEEP_ACKNOWLEDGED)
  // Only a flush promises a sync.
  if (barrier === 'close') disk.syncs.trust(path)
  const unnamed = disk.syncs.unsyncedName(path)
  if (unnamed)
    lost(
      session,
      least,
      `no sync has covered the directory entry of ${unnamed === path ? 'its file' : 'a folder above its file'}`,
      SYNC_NAMES,
      UNSYNCED,
    )
  if (disk.syncs.hasTrustedARetry) context.warn(...RETRIED_SYNC)
  const [written, synced] = [readFileSync(path), disk.syncs.syncedPart(path)]
  // Before v2 a row may hold several events, but only stream chunks, which a current log here has none of.
  const eventsIn = async (bytes: Buffer): Promise<number> =>
    (await readLines([bytes], { compression: context.compression, onDamage() {} }, () => {})).lines - 1
  if ((await eventsIn(synced)) >= least) return
  const count = await eventsIn(written)
  if (count < least) lost(session, least, `its file has ${plural(count, 'event')}`, KEEP_ACKNOWLEDGED)
  lost(session, least, 'they are written, but no sync that began after that has succeeded', SYNC, UNSYNCED)
}

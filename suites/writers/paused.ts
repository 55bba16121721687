// A writer stands still (SIGSTOP) or is cut off from its server, as on a laptop that sleeps, and then goes on.
//
// A lock that does not expire, such as flock(2), keeps the session for it. A lease may go to another writer meanwhile.

import type { SessionHandle } from '../../src/contract/api.ts'
import type { SessionEvent } from '../../src/formats/kernel/model.ts'
import { type Check, check } from '../../src/harness/check.ts'
import type { CheckContext, Provider, ProviderProcess } from '../../src/harness/context.ts'
import { fail } from '../../src/harness/failure.ts'
import type { Link } from '../../src/harness/faults/link.ts'
import { pauser, type WhilePaused } from '../../src/harness/faults/pause.ts'
import {
  ALREADY_OWNED,
  failureOf,
  OWNERSHIP_LOST,
  prefixOf,
  refuses,
  rejectionOf,
  rejects,
  same,
  succeeds,
  under,
} from '../support/expect.ts'
import { commit } from '../support/faults/workloads.ts'
import { samplesFor } from '../support/samples.ts'
import { loadFresh, readAll } from '../support/sessions.ts'
import { foreignEvent, numbered } from '../support/stories.ts'
import { eventually, idle, takeoverMs } from '../support/waiting.ts'

const FENCE =
  'Give each claim a token, and check it in the same transaction as each write. If it is no longer the newest, store nothing and reject with SessionOwnershipLostError from then on.'
const RELOCK =
  'Another writer may have come and gone while the connection was lost. Go on with a handle only if its claim was never given to another.'
const RELEASE = "Release or renew a lease only if it still has this handle's token."
/** For the new writer's open, once the lease has run out. It may also be waiting for a lock of the paused one. */
const OPEN_MS = 1000

const MEANWHILE = {
  waits: 'a write open by another',
  writes: 'a write open and an append by another',
  leaves: 'a write open, an append and a close by another',
}

interface Scene {
  id: string
  /** What the new writer does before the old one goes on. */
  successor: keyof typeof MEANWHILE
  /** The old writer's first call. A flush or a close follows an append from before the pause. */
  call: 'append' | 'flush' | 'close'
}

/** Each has a session of its own, so that one pause serves them all. */
const SCENES: Scene[] = [
  { id: 'appends-first', successor: 'waits', call: 'append' },
  { id: 'appends-last', successor: 'leaves', call: 'append' },
  { id: 'flushes', successor: 'writes', call: 'flush' },
  { id: 'closes', successor: 'waits', call: 'close' },
]

interface Writer {
  handle: SessionHandle
  /** The log, as this writer has reason to see it. */
  events: SessionEvent[]
}

interface Contest extends Scene {
  old: Writer
  stored: number
  /** The new writer, or nothing if the old one keeps the session. */
  taking?: Promise<Writer | undefined>
  /** The new writer was there before the old one went on. */
  isTaken?: boolean
}

interface Parties {
  context: CheckContext
  holder: ProviderProcess
  whilePaused: WhilePaused
  rival: Provider
  third: Provider
}

function nextBatch(writer: Writer, text: string): SessionEvent[] {
  const batch = numbered([foreignEvent(text), foreignEvent(text)], writer.events.length)
  writer.events.push(...batch)
  return batch
}

async function begin({ context, holder }: Parties, scene: Scene): Promise<Contest> {
  const { header, turn } = await samplesFor(context)
  const old = { handle: await holder.create(header({ id: scene.id })), events: turn(1) }
  await commit(old.handle, old.events)
  if (scene.call !== 'append') await old.handle.append(nextBatch(old, 'before the pause'))
  return { ...scene, old, stored: turn(1).length }
}

async function take({ context, rival }: Parties, contest: Contest): Promise<Writer | undefined> {
  const opening = eventually(takeoverMs(context) * 1.1, () => rival.open(contest.id, 'write'))
  if (await rejectionOf(opening)) return undefined
  const handle = await opening
  const next = { handle, events: [...(await succeeds(readAll(handle), FENCE))] }
  prefixOf(next.events, contest.old.events, contest.stored, FENCE)
  if (contest.successor !== 'waits') await succeeds(commit(handle, nextBatch(next, 'from the new writer')), FENCE)
  if (contest.successor === 'leaves') await succeeds(handle.close(), FENCE)
  return next
}

/** The rival tries for the sessions of the holder, which is paused until this resolves. */
async function contend(parties: Parties, contests: Contest[]): Promise<void> {
  const { context, third } = parties
  let isPaused = true
  let left = contests.length
  for (const contest of contests) {
    contest.taking = take(parties, contest)
    // A failure is thrown where `taking` is awaited.
    void contest.taking
      .then(
        (next) => (contest.isTaken = isPaused && !!next),
        () => {},
      )
      .finally(() => left--)
  }
  // The lookups keep the check from timing out while an open waits.
  await idle(takeoverMs(context) * 1.1 + OPEN_MS, () => (void third.stat('another').catch(() => {}), left === 0))
  isPaused = false
}

/** Gives whether the old writer was told that its events are stored. */
async function goOn({ context }: Parties, { old, call, isTaken }: Contest): Promise<boolean> {
  if (call === 'close') return rejectionOf(old.handle.close()).then(() => false)
  if (call === 'flush') return !(await rejectionOf(old.handle.flush()))
  const batch = numbered([foreignEvent('after the pause')], old.events.length)
  const appending = old.handle.append(batch)
  const isAccepted = !(await rejectionOf(appending))
  const writing = appending.then(() => old.handle.flush())
  if (isAccepted) old.events.push(...batch)
  if (!isTaken) return !(await rejectionOf(writing))

  await refuses(writing, OWNERSHIP_LOST, FENCE)
  await refuses(old.handle.append(numbered([foreignEvent('again')], old.events.length)), OWNERSHIP_LOST, FENCE)
  if (isAccepted) context.note('After another writer had taken the session, append resolved, and only flush rejected.')
  return false
}

/** All of this holds whether the new writer came before the old one went on, after it, or not at all. */
async function judge({ context, third }: Parties, contest: Contest, isAcknowledged: boolean): Promise<void> {
  const { id, old, successor } = contest
  const next = await contest.taking
  await rejectionOf(old.handle.close())
  if (next && successor !== 'leaves') {
    await under('STO-5', () => refuses(third.open(id, 'write'), ALREADY_OWNED, RELEASE))
    await succeeds(commit(next.handle, nextBatch(next, 'after the old writer has gone')), `${FENCE} ${RELEASE}`)
    await succeeds(next.handle.close(), FENCE)
  }
  const { events } = await succeeds(loadFresh(context, id), FENCE)
  if (next) same('events', events, next.events, FENCE)
  else prefixOf(events, old.events, contest.stored, FENCE)
  if (isAcknowledged) same('flushed events', events.slice(0, old.events.length), old.events, FENCE)
}

async function pausedBetweenCalls(parties: Parties): Promise<boolean> {
  const contests: Contest[] = []
  for (const scene of SCENES) contests.push(await begin(parties, scene))
  const { calls, settled } = await parties.whilePaused(async () => {
    await contend(parties, contests)
    // The calls are waiting when it goes on, so that no renewal can find the loss for them.
    const calls = contests.map((contest) => goOn(parties, contest))
    return { calls, settled: Promise.allSettled(calls) }
  })
  await settled

  for (const [index, contest] of contests.entries()) {
    const breach = await failureOf(calls[index]!.then((isAcknowledged) => judge(parties, contest, isAcknowledged)))
    if (breach)
      fail({
        ...breach,
        after: `SIGSTOP to the writer; ${MEANWHILE[contest.successor]}; SIGCONT; ${contest.call}() by the first`,
      })
    parties.context.tried()
  }
  return contests.some(({ isTaken }) => isTaken)
}

/** A token that is checked before the write, and not with it, lets this one through. */
async function pausedAtEachRoundTrip(parties: Parties): Promise<void> {
  const { context, holder } = parties
  for (let at = 0; holder.link; at++) {
    const contest = await begin(parties, { id: `round-trip-${at}`, successor: 'waits', call: 'append' })
    const batch = nextBatch(contest.old, 'during the pause')
    const spring = () => parties.whilePaused(() => contend(parties, [contest]))
    const { outcome } = await holder.link.watch(() => commit(contest.old.handle, batch), { at, fault: 'pause', spring })
    const breach = await failureOf(judge(parties, contest, !(await rejectionOf(outcome))))
    if (breach) fail({ ...breach, after: `SIGSTOP to the writer before round trip ${at + 1} of an append and flush` })
    if (!contest.taking) return
    context.tried('faults')
  }
}

/** Any error will do, since a call may only have found a dead connection. So an append is tried twice. */
async function goOnAfterCut(parties: Parties, contest: Contest): Promise<boolean> {
  const { old, call, isTaken } = contest
  if (call !== 'append') return goOn(parties, contest)
  const batch = nextBatch(old, 'after the cut')
  const writing = commit(old.handle, batch).catch(() => commit(old.handle, batch))
  if (isTaken) await rejects(writing, RELOCK, 'a rejection, since another writer has had the session')
  return !(await rejectionOf(writing))
}

/** A lock that ends with its connection is lost in this way, and never in a pause. */
async function cutOff(parties: Parties, link: Link): Promise<void> {
  const contests: Contest[] = []
  for (const scene of SCENES) contests.push(await begin(parties, { ...scene, id: `cut-${scene.id}` }))
  await link.outage(() => link.cut().then(() => contend(parties, contests)))

  for (const contest of contests) {
    const breach = await failureOf(goOnAfterCut(parties, contest).then((isStored) => judge(parties, contest, isStored)))
    const after = `the writer's connections are cut; ${MEANWHILE[contest.successor]}; ${contest.call}() by the first`
    if (breach) fail({ ...breach, after })
    parties.context.tried('faults')
  }
}

export const pausedWriter: Check[] = check('writers/paused-writer-does-no-harm', {
  title:
    'a writer that is paused or cut off for longer than takeoverMs either keeps its session, or can no longer change it',
  rules: ['STO-6', 'STO-5'],
  needs: ['cross-process', 'posix', 'one-encoding'],
  async run(context) {
    const [holder, rival, third] = [await context.spawn(), await context.mount(), await context.mount()]
    const parties = { context, holder, rival, third, whilePaused: await pauser(context, holder) }
    if (await pausedBetweenCalls(parties)) await pausedAtEachRoundTrip(parties)
    if (holder.link) await cutOff(parties, holder.link)
  },
})

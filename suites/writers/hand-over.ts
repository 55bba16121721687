// A session passes from one writer to the next while both are at work.

import type { SessionHandle, SessionPersistence } from '../../src/contract/api.ts'
import type { SessionEvent } from '../../src/formats/kernel/model.ts'
import { type Check, check } from '../../src/harness/check.ts'
import type { CheckContext, Provider } from '../../src/harness/context.ts'
import { pauser } from '../../src/harness/faults/pause.ts'
import { ALREADY_OWNED, rejectionOf, same, succeeds } from '../support/expect.ts'
import { commit } from '../support/faults/workloads.ts'
import { ID } from '../support/released-logs.ts'
import { samplesFor } from '../support/samples.ts'
import { loadFresh, readAll, store } from '../support/sessions.ts'
import { foreignEvent, numbered } from '../support/stories.ts'
import { waitAtMost } from '../support/waiting.ts'
import { atEachStep, type Hold, patienceMs } from './holding.ts'

const CLAIM_FIRST =
  'At a write open, take the lease first and read the log after that. At close, store all that waits before you release it.'
const CLAIM_AT_ONCE = 'Take a lease in one step that fails for all but one, such as a compare-and-set.'
const RACES = 60

/** The sample session, and all that its writers have appended. */
class SharedLog {
  readonly events: SessionEvent[]

  constructor(events: SessionEvent[]) {
    this.events = [...events]
  }

  next(): SessionEvent[] {
    const batch = numbered([foreignEvent(this.events.length)], this.events.length)
    this.events.push(...batch)
    return batch
  }

  leave(handle: SessionHandle): Promise<void> {
    return succeeds(
      handle.append(this.next()).then(() => handle.close()),
      CLAIM_FIRST,
    )
  }

  /** The one writer must see all that came before it, and be able to add to it. */
  async finish(handle: SessionHandle): Promise<void> {
    same('events', await succeeds(readAll(handle), CLAIM_FIRST), this.events, CLAIM_FIRST)
    await succeeds(commit(handle, this.next()), CLAIM_FIRST)
    await succeeds(handle.close(), CLAIM_FIRST)
  }
}

/** Nothing if another has the session. */
async function claim(provider: SessionPersistence): Promise<SessionHandle | undefined> {
  const opening = provider.open(ID, 'write')
  return (await rejectionOf(opening))?.name === ALREADY_OWNED ? undefined : succeeds(opening, CLAIM_FIRST)
}

function reopen(provider: SessionPersistence): Promise<SessionHandle> {
  return succeeds(provider.open(ID, 'write'), 'Release the lease before close resolves, and whenever an open fails.')
}

type Scene = (log: SharedLog, hold: Hold, held: Provider, other: Provider) => Promise<void>

const SCENES: Record<string, Scene> = {
  /** The old writer ends during the open. */
  async opening(log, hold, held, other) {
    const old = await reopen(other)
    const [opened, finished] = await hold(
      held.link,
      () => claim(held),
      () => log.finish(old),
    )
    await finished
    await log.finish((await opened) ?? (await reopen(held)))
  },

  /** Another writer comes and goes during the open. If it is refused, the held one has the session already. */
  async overtaken(log, hold, held, other) {
    const pass = () => claim(other).then((handle) => handle && log.finish(handle))
    const [opened, passed] = await hold(held.link, () => claim(held), pass)
    await passed
    await log.finish((await opened) ?? (await reopen(held)))
  },

  /** Another writer comes during the open, and stays. */
  async contested(log, hold, held, other) {
    const claims = await hold(
      held.link,
      () => claim(held),
      () => claim(other),
    )
    const handles = (await Promise.all(claims)).filter((handle) => handle !== undefined)
    if (handles.length > 1) same('write handles', handles.length, 1, CLAIM_AT_ONCE)
    await log.finish(handles[0] ?? (await reopen(held)))
  },

  /** The new writer comes during the close of one that has not flushed. */
  async closing(log, hold, held, other) {
    const old = await reopen(held)
    await succeeds(old.append(log.next()), CLAIM_FIRST)
    const [closed, opened] = await hold(
      held.link,
      () => old.close(),
      () => claim(other),
    )
    await succeeds(closed, CLAIM_FIRST)
    await log.finish((await opened) ?? (await reopen(other)))
  },
}

async function onOneLog(context: CheckContext, first: Provider, act: (log: SharedLog) => Promise<void>): Promise<void> {
  const { header, turn } = await samplesFor(context)
  await store(first, header(), turn(1))
  const log = new SharedLog(turn(1))
  await act(log)
  same('events', (await succeeds(loadFresh(context, ID), CLAIM_FIRST)).events, log.events, CLAIM_FIRST)
}

/** The new writer asks again and again, while the old one appends and closes. */
async function race(log: SharedLog, old: SessionPersistence, next: SessionPersistence): Promise<void> {
  const handle = await reopen(old)
  let isClosed = false
  const keepAsking = async (): Promise<SessionHandle> => {
    while (!isClosed) {
      const opened = await claim(next)
      if (opened) return opened
      await new Promise(setImmediate)
    }
    return reopen(next)
  }
  const [opened] = await Promise.all([keepAsking(), log.leave(handle).finally(() => (isClosed = true))])
  await log.finish(opened)
}

/** Stops the new writer after this share of the time of an open, so that the whole hand-over fits between two of its steps. */
async function raceWithPause(
  log: SharedLog,
  old: SessionPersistence,
  next: SessionPersistence,
  share: number,
  whilePaused: (action: () => Promise<void>) => Promise<void>,
): Promise<void> {
  const handle = await reopen(old)
  const began = performance.now()
  if (await claim(next)) same('write handles', 2, 1, CLAIM_AT_ONCE)
  const delayMs = (performance.now() - began) * share
  const opening = claim(next)
  const settled = Promise.allSettled([opening])
  await new Promise(setImmediate)
  // A timer is too coarse, and tends to fire just as an answer comes.
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, delayMs)
  await whilePaused(() => log.leave(handle)).finally(() => settled)
  await log.finish((await opening) ?? (await reopen(next)))
}

export const handOver: Check[] = [
  ...check('writers/hand-over-at-each-step', {
    title: 'whichever step an open or a close has reached when another writer acts, one goes on at the right seq',
    rules: ['STO-5'],
    needs: ['cross-process', 'one-encoding'],
    variants: SCENES,
    async run(context, scene) {
      const [held, other] = [await context.mount(), await context.mount()]
      await onOneLog(context, other, (log) => atEachStep(context, (hold) => scene(log, hold, held, other)))
    },
  }),

  ...check('writers/hand-over-between-processes', {
    title: 'a writer that gets a session as soon as another process lets go of it goes on at the right seq',
    rules: ['STO-5'],
    needs: ['cross-process', 'one-encoding'],
    async run(context) {
      const [here, there] = [await context.mount(), await context.spawn()]
      // A proxy is in this process, and would stand still during the wait for the pause.
      const pause = process.platform === 'win32' || there.link ? undefined : await pauser(context, there)
      const whilePaused = async (action: () => Promise<void>): Promise<void> => {
        let acting!: Promise<void>
        await pause!(() => waitAtMost(patienceMs(context), (acting = action())))
        await acting
      }
      await onOneLog(context, here, async (log) => {
        for (let round = 0; round < RACES * (context.exhaustive ? 10 : 1); round++) {
          if (pause && round % 3 > 0) await raceWithPause(log, here, there, (round % RACES) / RACES, whilePaused)
          else await (round % 2 ? race(log, here, there) : race(log, there, here))
          context.tried()
        }
      })
    },
  }),
]

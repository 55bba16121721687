// Writers in several instances: the exclusion that an adapter declares as `cross-process`, and the risks without it.

import type { SessionHandle, SessionPersistence } from '../../src/contract/api.ts'
import type { SessionEvent } from '../../src/formats/kernel/model.ts'
import { check, type Check } from '../../src/harness/check.ts'
import type { CheckContext } from '../../src/harness/context.ts'
import {
  ALREADY_OWNED,
  failureOf,
  OWNERSHIP_LOST,
  refuses,
  rejectionOf,
  rejects,
  same,
  succeeds,
} from '../support/expect.ts'
import { commit } from '../support/faults/workloads.ts'
import { duringOutage } from '../support/outage.ts'
import { ID } from '../support/released-logs.ts'
import { samplesFor } from '../support/samples.ts'
import { extend, load, loadFresh, readAll, store } from '../support/sessions.ts'
import { idle, NOTICE_OF_DEATH_MS, onceFree, takeOver } from '../support/waiting.ts'

const EXCLUDE =
  'Hold a lock in the storage itself from the first write or the write open until close, or declare ' +
  "writers: { exclusion: 'instance' }."

/** Leaves `holder` owning a stored session of one turn. */
async function own(context: CheckContext, holder: SessionPersistence): Promise<SessionHandle> {
  const { header, turn } = await samplesFor(context)
  const handle = await holder.create(header())
  await commit(handle, turn(1))
  return handle
}

export const exclusion: Check[] = [
  ...check('writers/rival-waits-for-close', {
    title: 'a writer in another instance or process keeps the session until it closes, while readers go on',
    rules: ['STO-5'],
    needs: ['cross-process'],
    variants: { instance: 'mount', process: 'spawn' } as const,
    async run(context, start) {
      const { turn, turns } = await samplesFor(context)
      const holder = await context[start]()
      const rival = await context.mount()

      const creator = await own(context, holder)
      await refuses(rival.open(ID, 'write'), ALREADY_OWNED, EXCLUDE)
      await creator.close()
      const opener = await holder.open(ID, 'write')
      await refuses(rival.open(ID, 'write'), ALREADY_OWNED, EXCLUDE)
      await succeeds(load(rival, ID), 'Take the lock for writing only.')
      await opener.close()

      const hint = 'Release the lock before close resolves.'
      await succeeds(extend(rival, ID, turn(2)), hint)
      same('events', (await loadFresh(context, ID)).events, turns(2), hint)
    },
  }),

  ...check('writers/death-frees-the-session', {
    title: "within takeoverMs of its writer's death a session opens for writing, with all that was flushed",
    rules: ['STO-5'],
    needs: ['cross-process'],
    async run(context) {
      const { takeoverMs = 0 } = context.adapter.writers!
      const holder = await context.spawn()
      const rival = await context.mount()
      await own(context, holder)
      await refuses(rival.open(ID, 'write'), ALREADY_OWNED, EXCLUDE)

      await holder.kill()

      const hint = `Tie the lock to the holder's connection or process, or let it expire within takeoverMs (${takeoverMs}).`
      const handle = await succeeds(takeOver(context, rival, NOTICE_OF_DEATH_MS), hint)
      const { turn } = await samplesFor(context)
      same('events', await readAll(handle), turn(1), 'Commit before flush resolves.')
      await succeeds(handle.append(turn(2)), hint)
    },
  }),

  ...check('writers/idle-writer-keeps-the-session', {
    title: 'a living writer that is idle for longer than takeoverMs keeps its session',
    rules: ['STO-5'],
    needs: ['cross-process', 'one-encoding'],
    async run(context) {
      const { takeoverMs = 0 } = context.adapter.writers!
      const { header, turn } = await samplesFor(context)
      const [holder, rival] = [await context.mount(), await context.mount()]
      await store(holder, header({ id: 'opened' }), turn(1))
      const handles: SessionHandle[] = [await own(context, holder), await holder.open('opened', 'write')]
      // The end of one handle must not end the renewals of the others.
      await store(holder, header({ id: 'closed' }), turn(1))

      const hint = 'Renew the lease on a timer for as long as the handle is open, and not only when it writes.'
      await idle(takeoverMs * 1.5, async () => {
        for (const { id } of handles) await refuses(rival.open(id, 'write'), ALREADY_OWNED, hint)
      })

      for (const handle of handles)
        await succeeds(
          handle.append(turn(2)).then(() => handle.close()),
          hint,
        )
    },
  }),

  ...check('writers/one-rival-takes-over', {
    title: 'of several instances that race for the session of a dead writer, one gets it',
    rules: ['STO-5'],
    needs: ['cross-process', 'one-encoding'],
    async run(context) {
      const holder = await context.spawn()
      const rivals = [await context.mount(), await context.mount(), await context.mount()]
      await own(context, holder)
      await holder.kill()

      const hint = 'Take over a lease in one step that fails for all but one, such as a compare-and-set.'
      const race = async (): Promise<number> => {
        const openings = rivals.map((rival) => rival.open(ID, 'write'))
        const refusals = await Promise.all(openings.map(rejectionOf))
        await succeeds(openings[Math.max(refusals.indexOf(undefined), 0)]!, hint)
        return refusals.filter((refusal) => !refusal).length
      }
      same('write handles', await onceFree(context, race), 1, hint)
    },
  }),

  ...check('writers/lease-through-an-outage', {
    title: 'a writer that could not renew its lease for a moment either keeps the session or can no longer write',
    rules: ['STO-6', 'STO-5'],
    needs: ['cross-process', 'failWrites', 'one-encoding'],
    async run(context) {
      const { takeoverMs = 0 } = context.adapter.writers!
      const { turn } = await samplesFor(context)
      const [holder, rival] = [await context.mount(), await context.mount()]
      const handle = await own(context, holder)
      await duringOutage(context, holder, () => idle(takeoverMs * 0.6, () => rejectionOf(holder.stat(ID))))
      await idle(takeoverMs * 1.5, () => rival.stat(ID))

      if (await rejectionOf(rival.open(ID, 'write'))) return
      const hint =
        'Go on renewing a lease after a renewal has failed. At each write, check that it is still yours, and reject with SessionOwnershipLostError if not.'
      const { name } = await rejects(
        commit(handle, turn(2)),
        hint,
        'the earlier writer is refused, since another has the session',
      )
      // The first call may only have found a dead connection.
      if (name !== OWNERSHIP_LOST)
        await refuses(
          handle.flush().then(() => commit(handle, turn(2))),
          OWNERSHIP_LOST,
          hint,
        )
    },
  }),

  ...check('writers/second-writer-loses-nothing', {
    title: 'where two instances write one session, each acknowledged batch is kept, or there is a warning',
    rules: ['STO-5', 'HND-13'],
    needs: ['one-encoding'],
    async run(context) {
      const { header, messagesAfter, turn } = await samplesFor(context)
      await store(await context.mount(), header(), turn(1))
      const rivals = [await context.mount(), await context.mount()]
      const opened = [await rivals[0]!.open(ID, 'write')]
      const opening = rivals[1]!.open(ID, 'write')
      if (!(await rejectionOf(opening))) opened.push(await opening)

      const acknowledged: SessionEvent[][] = []
      for (const [index, handle] of opened.entries()) {
        const batch = messagesAfter(turn(1), `from writer ${index + 1}`)
        if (!(await rejectionOf(handle.append(batch).then(() => handle.flush())))) acknowledged.push(batch)
      }
      for (const rival of rivals) await rival.retire()

      const hint = 'Refuse a batch whose seq is already stored, for example by a key on the session and the seq.'
      const keepsAll = async (): Promise<void> =>
        same(
          'events',
          (await succeeds(loadFresh(context, ID), hint)).events,
          [...turn(1), ...acknowledged.flat()],
          hint,
        )
      if (opened.length === 1 || context.adapter.writers?.exclusion === 'cross-process') return keepsAll()
      if (await failureOf(keepsAll()))
        context.warn(
          'Two instances wrote the same seqs of one session, and both were told that they are stored. One batch is lost, or the log no longer opens.',
          hint,
        )
    },
  }),

  ...check('writers/earlier-instance-takes-over', {
    title: 'an instance that has used a session goes on from what another wrote since, or there is a warning',
    rules: ['STO-5', 'HND-13'],
    needs: ['one-encoding'],
    async run(context) {
      const { header, turn, turns } = await samplesFor(context)
      const [earlier, other] = [await context.mount(), await context.mount()]
      await store(earlier, header(), turn(1))
      await Promise.all([earlier.stat(ID), earlier.list(), load(earlier, ID)])
      await succeeds(extend(other, ID, turn(2)), 'Release the session before close resolves.')

      const hint =
        'At each open, compare what you have cached with the storage. Another instance may have written to it.'
      const goesOn = async (): Promise<void> => {
        same('events', (await succeeds(load(earlier, ID), hint)).events, turns(2), hint)
        await succeeds(extend(earlier, ID, turn(3)), hint)
        same('events', (await succeeds(loadFresh(context, ID), hint)).events, turns(3), hint)
      }
      if (context.adapter.writers?.exclusion === 'cross-process') return goesOn()
      if (await failureOf(goesOn()))
        context.warn(
          'An instance opened a session as it had last seen it, without the events that another instance had stored since.',
          hint,
        )
    },
  }),
]

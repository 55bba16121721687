// Stores behind a socket: a fault at every round trip of each workload.

import type { SessionHandle } from '../src/contract/api.ts'
import { type Check, check } from '../src/harness/check.ts'
import type { CheckContext, Provider } from '../src/harness/context.ts'
import { fail } from '../src/harness/failure.ts'
import { skip } from '../src/report/skip.ts'
import { NOT_FOUND, prefixOf, rejectionOf, succeeds } from './support/expect.ts'
import {
  errorIsNotAbsence,
  liveEventsAreStoredOnce,
  LOOKUPS,
  retryStoresOnce,
  writeIsKeptOrRefused,
  WRITER_LOOKUPS,
} from './support/faults/invariants.ts'
import { exploreIn } from './support/faults/medium.ts'
import { BROKEN_CONNECTIONS, KILLS, LOST_REPLIES, requireServer } from './support/faults/round-trips.ts'
import {
  acquire,
  firstWrite,
  lastEvent,
  laterAppend,
  longAppend,
  longPublication,
  mountWorkload,
  perform,
  publication,
} from './support/faults/workloads.ts'
import { createFork, forkLog } from './support/forking.ts'
import { losesNothing } from './support/losses.ts'
import { ID } from './support/released-logs.ts'
import { samplesFor } from './support/samples.ts'
import { load, loadFresh } from './support/sessions.ts'

const WRITES = {
  'first-write': [BROKEN_CONNECTIONS, firstWrite],
  append: [BROKEN_CONNECTIONS, laterAppend],
  'long-batch': [LOST_REPLIES, longAppend],
} as const

const BARRIERS: Record<string, (handle: SessionHandle, provider: Provider) => Promise<void>> = {
  flush: (handle) => handle.flush(),
  close: (handle) => handle.close(),
  'service-flush': (_, provider) => provider.flush(),
}

const checks: Check[] = [
  ...check('connections/acknowledged-is-stored', {
    title: 'what a flush or close has covered is stored, though nothing more reaches the server',
    rules: ['HND-18', 'HND-13'],
    variants: BARRIERS,
    async run(context, barrier) {
      const hint = "Resolve only when the server's reply says that the commit is done."
      for (const build of [firstWrite, laterAppend]) {
        const workload = await build(context)
        const { script, written } = workload
        await context.withFreshStorage(async (fresh) => {
          const provider = await mountWorkload(fresh, workload)
          const { handle, held } = await acquire(provider, workload)
          await handle.append(script.slice(held, written))
          await barrier(handle, provider)

          await provider.link!.outage(async () => {
            prefixOf((await succeeds(loadFresh(fresh, ID), hint)).events, script, written, hint)
          })
        })
        context.tried('faults')
      }
    },
  }),

  ...check('connections/write-is-kept-or-refused', {
    title: 'whichever round trip of a write fails, what was acknowledged is kept and a new writer can carry on',
    rules: ['HND-18', 'HND-13', 'REP-2'],
    variants: { ...WRITES, 'last-event': [BROKEN_CONNECTIONS, lastEvent] } as const,
    run: async (context, [medium, build]) => writeIsKeptOrRefused(medium, context, await build(context)),
  }),

  ...check('connections/retry-stores-once', {
    title: 'whichever round trip of a write fails, repeating it on the same handle stores no event twice',
    rules: ['HND-5', 'HND-13', 'REP-2'],
    variants: WRITES,
    run: async (context, [medium, build]) => retryStoresOnce(medium, context, await build(context)),
  }),

  ...check('connections/live-events-are-stored-once', {
    title: 'whichever round trip fails, a later flush rejects or has stored each announced event once',
    rules: ['LIV-3'],
    needs: ['live'],
    variants: { 'first-write': [BROKEN_CONNECTIONS, 0], append: [BROKEN_CONNECTIONS, 1], killed: [KILLS, 1] } as const,
    run: (context, [medium, turnsBefore]) => liveEventsAreStoredOnce(medium, context, turnsBefore),
  }),

  ...check('connections/migration-is-whole', {
    title: 'whichever round trip of a migration fails, a new writer finds the whole log and can carry on',
    rules: ['STO-1', 'STO-4'],
    needs: ['plant', 'history'],
    variants: {
      short: [BROKEN_CONNECTIONS, publication],
      long: [LOST_REPLIES, longPublication],
      killed: [KILLS, publication],
    } as const,
    run: async (context, [medium, build]) => writeIsKeptOrRefused(medium, context, await build(context)),
  }),

  ...check('connections/fork-is-whole-or-absent', {
    title: 'whichever reply is lost while a fork is created, it has all of its history or is not stored',
    rules: ['PAR-1', 'PAR-2'],
    needs: ['parentSource'],
    async run(context) {
      const workload = await longAppend(context)
      const parent = { ...workload, stored: workload.written }
      const fork = forkLog(await samplesFor(context), parent.script.slice(0, parent.stored))
      const hint = "Store a fork's header and history in one transaction."

      await exploreIn(LOST_REPLIES, context, parent, async (fresh, instance) => {
        const { outcome } = await instance.watch(() => createFork(instance.provider, fork))

        const refused = await rejectionOf(outcome)
        await instance.end()
        const loading = loadFresh(fresh, fork.header.id)
        if (refused && (await rejectionOf(loading))?.name === NOT_FOUND) return
        losesNothing(await succeeds(loading, hint), fork, hint)
      })
    },
  }),

  ...check('connections/revision-follows-the-log', {
    title: 'whichever reply to a write is lost, a log that has grown has a new revision',
    rules: ['REV-1'],
    async run(context) {
      const workload = await laterAppend(context)
      const hint = 'Change the revision in the transaction that stores the events, or derive it from them.'
      let hasFollowed = false

      await exploreIn(LOST_REPLIES, context, workload, async (fresh, { provider, watch, end }) => {
        const observer = await fresh.mount()
        const before = await observer.stat(ID)
        await watch(() => perform(provider, workload))
        await end()

        const { events } = await succeeds(load(observer, ID), hint)
        const hasChanged = (await succeeds(observer.stat(ID), hint))?.revision !== before?.revision
        // The first run has no fault.
        if (!(hasFollowed ||= hasChanged)) skip('not-applicable', "An instance does not follow another's writes.")
        if (hasChanged || events.length === workload.stored) return
        const observed = `the same revision as when the log had ${workload.stored} events`
        fail({ code: 'wrong-result', expected: `a new revision, for ${events.length} events`, observed, hint })
      })
    },
  }),

  ...check('connections/killed-writer', {
    title: 'at whichever round trip a writer is killed, what was flushed is kept and a new writer can carry on',
    rules: ['HND-18', 'REP-2'],
    variants: { 'first-write': firstWrite, append: laterAppend },
    run: async (context, build) => writeIsKeptOrRefused(KILLS, context, await build(context)),
  }),

  ...check('connections/never-means-absent', {
    title: 'whichever round trip of a lookup fails, the caller gets the session or the error, never "absent"',
    rules: ['ERR-8'],
    variants: { ...LOOKUPS, ...WRITER_LOOKUPS },
    run: (context, finds) => errorIsNotAbsence(BROKEN_CONNECTIONS, context, finds),
  }),
]

export const connections: Check[] = checks.map((each) => ({
  ...each,
  needs: ['server', ...each.needs, 'one-encoding'],
  run: (context: CheckContext) => requireServer(context).then(() => each.run(context)),
}))

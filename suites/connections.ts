// Stores behind a socket: a fault at every round trip of each workload.

import type { SessionHandle } from '../src/contract/api.ts'
import { type Check, check } from '../src/harness/check.ts'
import type { CheckContext, Provider } from '../src/harness/context.ts'
import { prefixOf, succeeds } from './support/expect.ts'
import {
  errorIsNotAbsence,
  liveEventsAreStoredOnce,
  LOOKUPS,
  retryStoresOnce,
  writeIsKeptOrRefused,
  WRITER_LOOKUPS,
} from './support/faults/invariants.ts'
import { BROKEN_CONNECTIONS, KILLS, LOST_REPLIES, requireServer } from './support/faults/round-trips.ts'
import {
  acquire,
  firstWrite,
  laterAppend,
  longAppend,
  longPublication,
  mountWorkload,
  publication,
} from './support/faults/workloads.ts'
import { ID } from './support/released-logs.ts'
import { loadFresh } from './support/sessions.ts'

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
    variants: WRITES,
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
    variants: { 'first-write': 0, append: 1 },
    run: (context, turnsBefore) => liveEventsAreStoredOnce(BROKEN_CONNECTIONS, context, turnsBefore),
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

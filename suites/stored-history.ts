// Logs that the provider did not write: older, newer and damaged ones.

import type { StoredLog } from '../src/contract/adapter.ts'
import { check, type Check } from '../src/harness/check.ts'
import type { CheckContext } from '../src/harness/context.ts'
import { skip } from '../src/report/skip.ts'
import {
  ALREADY_EXISTS,
  CORRUPT,
  refuses,
  rejectionOf,
  rejects,
  same,
  sameLog,
  showRejection,
  succeeds,
  UNSUPPORTED,
} from './support/expect.ts'
import { historicalLog, oldLog, olderVersions } from './support/history.ts'
import { claimsToMigrate } from './support/migrations.ts'
import { plant } from './support/planting.ts'
import { ID } from './support/released-logs.ts'
import { type SampleLog, type Samples, samplesFor } from './support/samples.ts'
import { ACCESSES, extend, listedIds, load, loadFresh, refusesAgain, store } from './support/sessions.ts'
import { conversation, emptyTurns, fork, question } from './support/stories.ts'

const MIGRATE =
  'Pass the stored header and rows through the catalog (createRestore) ' +
  'and serve and store its result, or refuse the log with SessionFormatUnsupportedError.'

/** Three sound turns, so that the seqs are all that is wrong. */
function numberedAs(...seqs: number[]): (samples: Samples) => StoredLog {
  return ({ logOf, turns }) => logOf(turns(3).map((event) => ({ ...event, seq: seqs[event.seq] ?? event.seq })))
}

const damagedLogs = {
  missing: numberedAs(0, 1, 3, 4, 5, 6),
  // As many rows as the last seq implies, and still a gap for a store that keeps one row per seq.
  repeated: numberedAs(0, 1, 2, 2, 4, 5),
  // A write that was retried: no seq is missing.
  duplicated: ({ logOf, turns }: Samples) => logOf([...turns(3).slice(0, 3), ...turns(3).slice(2)]),
}

const refusedLogs = { newer: ({ futureLog }: Samples) => futureLog(), damaged: damagedLogs.missing }

/** A schema may well make the damage impossible, for instance by a key on seq. */
async function plantIfPossible(context: CheckContext, log: StoredLog): Promise<void> {
  const refusal = await rejectionOf(plant(context, log))
  if (!refusal) return
  if (new Set(log.rows.map(({ seq }) => seq)).size === log.rows.length) throw refusal
  skip('not-applicable', `the storage cannot hold a repeated seq (${showRejection(refusal)})`)
}

/** A store that keeps one row per seq may merge exact copies as they are planted, and then holds a sound log. */
async function skipIfCopiesMerged(context: CheckContext, { rows }: StoredLog): Promise<void> {
  const distinct = new Set(rows.map((row) => JSON.stringify(row))).size
  if (context.adapter.files || distinct === rows.length) return
  const [found] = await Promise.allSettled([loadFresh(context, ID)])
  if (found.status === 'fulfilled' && found.value.events.length === distinct) {
    skip('not-observable', 'the duplicated row is served once, and the storage may never have held it twice')
  }
}

async function migratesOrRefuses(context: CheckContext, { version, restored }: SampleLog): Promise<void> {
  // The last read sees what the write open left in storage.
  for (const access of [...ACCESSES, 'read'] as const) {
    const loading = loadFresh(context, ID, access)
    if (claimsToMigrate(context, version))
      await succeeds(
        loading,
        `The adapter's \`migrates\` lists v${version}. Migrate such logs, or take it off the list.`,
      )
    if (await rejectionOf(loading))
      await refuses(loading, UNSUPPORTED, `An intact older log is either migrated or refused with ${UNSUPPORTED}.`)
    else sameLog(await loading, restored, MIGRATE)
  }
}

export const storedHistory: Check[] = [
  ...check('stored-history/older-log-migrates-or-is-refused', {
    title: "a log of each older format reads as the catalog's migration of it, or is refused as unsupported",
    rules: ['STO-1'],
    needs: ['plant', 'history'],
    variants: { conversation, fork, question },
    async run(context, story) {
      for (const version of olderVersions(context)) {
        await context.withFreshStorage(async (fresh) => {
          const log = await historicalLog(fresh, { version, story })
          await plant(fresh, log)
          await migratesOrRefuses(fresh, log)
        })
        context.tried()
      }
    },
  }),

  ...check('stored-history/stored-version-is-never-reported', {
    title: "stat and list give a header of the provider's own format, or none, for a log of any other",
    rules: ['API-15'],
    needs: ['plant'],
    async run(context) {
      const { futureLog } = await samplesFor(context)
      const hint = "Translate a stored header with the catalog's readHeader. Hand out none that it cannot translate."
      for (const log of [...olderVersions(context).map((version) => oldLog(version, emptyTurns(1))), futureLog()]) {
        await context.withFreshStorage(async (fresh) => {
          await plant(fresh, log)
          const provider = await fresh.mount()

          for (const lookup of await Promise.allSettled([provider.stat(ID), provider.list()])) {
            const header = lookup.status === 'fulfilled' && [lookup.value].flat()[0]?.header
            if (header) same(`header.version of a v${log.version} log`, header.version, context.formatVersion, hint)
          }
        })
      }
    },
  }),

  ...check('stored-history/migrated-log-continues', {
    title: 'events appended to a migrated log follow the migrated events',
    rules: ['STO-1'],
    needs: ['plant', 'history'],
    async run(context) {
      const log = await historicalLog(context)
      const { events } = log.restored
      const added = (await samplesFor(context)).turnAfter(events)
      await plant(context, log)

      const hint = 'Store the migrated events before the first append, and take the next seq from them.'
      await succeeds(extend(await context.mount(), ID, added), hint)

      sameLog(await succeeds(loadFresh(context, ID), hint), { ...log.restored, events: [...events, ...added] }, hint)
    },
  }),

  ...check('stored-history/newer-log-is-refused', {
    title: 'a log of a newer format opens neither for reading nor for writing',
    rules: ['STO-2'],
    needs: ['plant'],
    variants: { next: undefined, v99: 99 },
    async run(context, version) {
      await plant(context, (await samplesFor(context)).futureLog(version))
      const provider = await context.mount()

      const hint = `Compare the stored version with yours before decoding anything, and throw ${UNSUPPORTED} if it is higher.`
      await refuses(load(provider, ID), UNSUPPORTED, hint)
      await refuses(provider.open(ID, 'write'), UNSUPPORTED, hint)
    },
  }),

  ...check('stored-history/newer-log-keeps-its-id', {
    title: 'the id of a log of a newer format cannot be created again',
    rules: ['STO-2'],
    needs: ['plant'],
    async run(context) {
      const { futureLog, header } = await samplesFor(context)
      await plant(context, futureLog())
      const provider = await context.mount()

      const hint = 'When create looks for the id, count logs of every version, not only those that you can read.'
      await refuses(provider.create(header()), [ALREADY_EXISTS, UNSUPPORTED], hint)
    },
  }),

  ...check('stored-history/wrong-seq-is-refused', {
    title: 'a log with a missing or repeated seq before the end of a turn is never served',
    rules: ['STO-3'],
    needs: ['plant'],
    variants: damagedLogs,
    async run(context, damagedLog) {
      const log = damagedLog(await samplesFor(context))
      await plantIfPossible(context, log)
      await skipIfCopiesMerged(context, log)
      const provider = await context.mount()

      const hint = `Check that the nth stored event has seq n, and throw ${CORRUPT} if not. Do not renumber or cut the log.`
      await rejects(load(provider, ID, 'write'), hint)
      const { name } = await rejects(load(provider, ID), hint)

      if (name !== CORRUPT) context.note(`DSH refuses such a log with ${CORRUPT}, not ${String(name)}.`)
    },
  }),

  ...check('stored-history/refusal-keeps-no-claim', {
    title: 'a write open of a refused log can be retried, with the same result',
    rules: ['API-10'],
    needs: ['plant'],
    variants: refusedLogs,
    async run(context, refusedLog) {
      await plant(context, refusedLog(await samplesFor(context)))
      await refusesAgain(context, await context.mount())
    },
  }),

  ...check('stored-history/refusal-destroys-nothing', {
    title: 'a refused log is refused again by a fresh instance, and other sessions still list and open',
    rules: ['STO-4'],
    needs: ['plant'],
    variants: refusedLogs,
    async run(context, refusedLog) {
      const samples = await samplesFor(context)
      await store(await context.mount(), samples.header({ id: 'neighbour' }), samples.turns(1))
      await plant(context, refusedLog(samples))
      const provider = await context.mount()
      const { name } = await rejects(load(provider, ID), 'Refuse a log that is damaged or of a newer format.')
      await rejectionOf(load(provider, ID, 'write'))
      await provider.dispose()

      const later = await context.mount()
      const leave = 'Leave a refused log as it is: do not delete, reset or repair it.'
      same("the refusal's name", (await rejects(load(later, ID), leave)).name, name, leave)
      const hint = 'One log that cannot be read must not hide the others. Leave it out of list, or list its header.'
      same('the neighbour is listed', (await succeeds(listedIds(later), hint)).includes('neighbour'), true, hint)
      same('events', (await succeeds(load(later, 'neighbour'), hint)).events, samples.turns(1), hint)
    },
  }),
]

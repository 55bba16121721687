// Logs that are intact, but that the provider may not be able to interpret.

import type { StoredLog } from '../src/contract/adapter.ts'
import { type Check, check } from '../src/harness/check.ts'
import type { CheckContext } from '../src/harness/context.ts'
import { toLines } from '../src/logs/bytes/encode.ts'
import { skip } from '../src/report/skip.ts'
import { CORRUPT, refuses, rejectionOf, same, sameLog, says, succeeds, UNSUPPORTED } from './support/expect.ts'
import { migratedVersions, oldLog } from './support/history.ts'
import { plant, plantFile, plantText } from './support/planting.ts'
import { ID, migrate } from './support/released-logs.ts'
import { needsFormat, samplesFor } from './support/samples.ts'
import { ACCESSES, extend, load, loadFresh, mountStored, refusesAgain, store } from './support/sessions.ts'
import {
  type EventDraft,
  endOfSeed,
  foreignEvent,
  fork,
  numbered,
  requestHeader,
  type Sample,
  turn,
  userMessage,
} from './support/stories.ts'

const REQUIRED_UNKNOWN = foreignEvent({}, {})

const RETIRED_ROWS: Record<string, EventDraft> = {
  'code-dispatch': {
    type: 'tool/code-dispatch-start',
    data: { rootCallId: 'a', parentCallId: 'a', subCallId: 'b', name: 'read', arguments: {} },
  },
  'header-system': requestHeader({ system: 'Be brief.' }),
}

/** Each is intact, and refused on the way from some formats. */
const REFUSED_BY_EDGES: Sample[] = [() => turn(1, REQUIRED_UNKNOWN), () => turn(1, userMessage('before any step'))]

export const validation: Check[] = [
  ...check('validation/unknown-type-is-stored', {
    title: 'append takes an event of an unknown type',
    rules: ['VAL-1'],
    async run(context) {
      const { header, turnAfter } = await samplesFor(context)
      const hint = 'Do not check event types in append: plugins add their own. Types are checked when a log is read.'
      await succeeds(store(await context.mount(), header(), turnAfter([], REQUIRED_UNKNOWN)), hint)
    },
  }),

  ...check('validation/unknown-required-type-is-refused', {
    title: 'a log with an unknown type that is not ignorable is refused as unsupported',
    rules: ['VAL-2'],
    variants: {
      'first-turn': { earlierTurns: 0, type: REQUIRED_UNKNOWN.type },
      'late-in-log': { earlierTurns: 600, type: REQUIRED_UNKNOWN.type },
      'turn-prefix': { earlierTurns: 0, type: 'turn/unheard-of' },
      'tool-prefix': { earlierTurns: 0, type: 'tool/unheard-of' },
    },
    async run(context, { earlierTurns, type }) {
      const { turnAfter, turns } = await samplesFor(context)
      const earlier = turns(earlierTurns)
      const provider = await mountStored(context, [...earlier, ...turnAfter(earlier, { ...REQUIRED_UNKNOWN, type })])

      const hint =
        "When reading a stored log, refuse any unknown type that lacks `ignorable: true`, and name the type. DSH's session package lists the known ones, as does our `referenceCatalog().sessionFormatCatalog.parts.eventTypes`."
      says(await refuses(load(provider, ID), UNSUPPORTED, hint), type, hint)
      await refuses(provider.open(ID, 'write'), UNSUPPORTED, 'Validate the stored log during a write open.')
    },
  }),

  ...check('validation/each-event-is-judged', {
    title: 'an unknown type is refused for one event that is not ignorable, wherever it is and whoever reads it',
    rules: ['VAL-2'],
    needs: ['one-encoding'],
    variants: { first: 0, between: 1, last: 2 },
    async run(context, place) {
      const { header, turn, turnAfter } = await samplesFor(context)
      const events = turnAfter(turn(1), ...[foreignEvent({}), foreignEvent({})].toSpliced(place, 0, REQUIRED_UNKNOWN))
      const own = await context.mount()
      await store(own, header(), turn(1))
      await load(own, ID)
      await extend(own, ID, events)

      const hint = 'Keep `ignorable` for each event, and check what was appended since the log was last read.'
      for (const provider of [own, await context.mount()]) {
        for (const access of ACCESSES) await refuses(load(provider, ID, access), UNSUPPORTED, hint)
      }
    },
  }),

  ...check('validation/refusal-keeps-no-claim', {
    title: 'a refused write open can be retried, with the same result',
    rules: ['API-10'],
    async run(context) {
      const { turnAfter } = await samplesFor(context)
      await refusesAgain(context, await mountStored(context, turnAfter([], REQUIRED_UNKNOWN)))
    },
  }),

  ...check('validation/unknown-ignorable-type-is-returned', {
    title: 'an unknown type that is marked ignorable comes back unchanged',
    rules: ['VAL-3'],
    async run(context) {
      const events = (await samplesFor(context)).turnAfter([], foreignEvent({ note: 'from a plugin' }))
      const provider = await mountStored(context, structuredClone(events))

      const hint = 'Store the `ignorable` member, and return such an event as it is instead of dropping or refusing it.'
      for (const access of ACCESSES) {
        same('events', (await succeeds(load(provider, ID, access), hint)).events, events, hint)
      }
    },
  }),

  ...check('validation/fallback-request-is-refused', {
    title: 'a request header with the retired reason "fallback" is refused as unsupported',
    rules: ['VAL-5'],
    async run(context) {
      const { header, logOf, turnAfter } = await samplesFor(context)
      const events = turnAfter([], requestHeader({}, 'fallback'))
      if (context.adapter.files ?? context.adapter.plant) await plant(context, logOf(events))
      else if (await rejectionOf(store(await context.mount(), header(), events))) {
        skip('needs-hook', 'append refuses this event, so it can only be planted', ['plant'])
      }

      const hint = 'When reading a stored log, refuse a request/header whose data.reason is "fallback".'
      for (const access of ACCESSES) await refuses(loadFresh(context, ID, access), UNSUPPORTED, hint)
    },
  }),

  ...check('validation/old-log-refuses-ignorable-type', {
    title: 'a log from before v3 is refused for an unknown type, even an ignorable one',
    rules: ['VAL-4'],
    needs: ['files', 'history'],
    async run(context) {
      const versions = (await migratedVersions(context)).filter((version) => version < 3)
      const logs = versions.map((version) => oldLog(version, () => turn(1, foreignEvent({})), { id: `v${version}` }))
      const hint =
        'Pass every stored row to the catalog. Its early edges cannot renumber an event that they do not know.'
      await refusesEach(context, logs, hint)
    },
  }),

  ...check('validation/edge-refusal-is-unsupported', {
    title: 'an intact log that migration refuses is unsupported, not corrupt',
    rules: ['ERR-6'],
    needs: ['files', 'history'],
    async run(context) {
      const catalog = await context.catalog()
      const candidates = (await migratedVersions(context)).flatMap((version) =>
        REFUSED_BY_EDGES.map((story, index) => oldLog(version, story, { id: `v${version}-${index}` })),
      )
      const logs: StoredLog[] = []
      for (const log of candidates) {
        const refusal = await rejectionOf(Promise.resolve().then(() => migrate(catalog, log)))
        if (refusal?.name === 'SessionFormatUnsupportedMigrationError') logs.push(log)
      }
      const hint = `Turn the catalog's SessionFormatUnsupportedMigrationError into ${UNSUPPORTED}. Users delete what is called corrupt.`
      await refusesEach(context, logs, hint)
    },
  }),

  ...check('validation/inherited-count-is-last-marker', {
    title: "the inherited count is the seq of the log's last inherited marker",
    rules: ['VAL-8'],
    needs: ['files'],
    async run(context) {
      needsFormat(context, 2)
      const forkOfFork: Sample = (version) => [...fork(version), endOfSeed(version), ...turn(3)]
      const log = (await samplesFor(context)).currentLog(forkOfFork)
      await plantFile(context, log)

      const hint =
        "A fork of a fork also holds its parent's marker. Take the last session/end-seed with inherited: true."
      sameLog(await succeeds(loadFresh(context, ID), hint), log.restored, hint)
    },
  }),

  ...check('validation/marker-must-match-header', {
    title: 'a log is corrupt unless it has an inherited marker exactly when it is seeded',
    rules: ['VAL-8'],
    needs: ['files'],
    variants: { 'seeded-without-marker': true, 'unseeded-with-marker': false },
    async run(context, isSeeded) {
      needsFormat(context, 2)
      const log = (await samplesFor(context)).currentLog(isSeeded ? undefined : fork)
      await plantFile(context, { ...log, header: { ...log.header, isSeeded } })

      const hint = "Let the catalog's restore finish before serving events: it compares the marker with isSeeded."
      await refuses(loadFresh(context, ID), CORRUPT, hint)
    },
  }),

  ...check('validation/retired-syntax-is-never-dropped', {
    title: 'a last row in retired syntax is refused, not dropped as a torn tail',
    rules: ['DMG-12'],
    needs: ['files', 'on-write-open'],
    variants: RETIRED_ROWS,
    async run(context, row) {
      needsFormat(context, 3)
      const { logOf, turnAfter } = await samplesFor(context)
      const { header, rows } = logOf(turnAfter([]).slice(0, 1))
      const retired = numbered([row], rows.length)

      const hint = 'Test each row for retired syntax before deciding that it belongs to a recoverable tail.'
      for (const badRow of ['', 'not JSON\n']) {
        await plantText(context, [toLines([header]), toLines(rows) + badRow + toLines(retired)])
        await refuses(loadFresh(context, ID), [UNSUPPORTED, CORRUPT], hint)
      }
    },
  }),
]

async function refusesEach(context: CheckContext, logs: StoredLog[], hint: string): Promise<void> {
  if (logs.length === 0) skip('not-applicable', 'the provider migrates no format in which such a log is refused')
  for (const log of logs) await plantFile(context, log)
  const provider = await context.mount()
  for (const { id } of logs) {
    for (const access of ACCESSES) await refuses(load(provider, id, access), UNSUPPORTED, hint)
  }
}

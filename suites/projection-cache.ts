// The projection cache beside a provider. Each check plants a record that holds a false value, and sees where it gets to.

import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Projection, ProjectionCache } from '../src/contract/projection-cache.ts'
import { membersOf } from '../src/formats/kernel/json.ts'
import type { Artifact, JsonObject } from '../src/formats/kernel/model.ts'
import { check, type Check } from '../src/harness/check.ts'
import type { CheckContext } from '../src/harness/context.ts'
import { includes, same, succeeds } from './support/expect.ts'
import { historicalLog } from './support/history.ts'
import { plant, plantBytes } from './support/planting.ts'
import { ID } from './support/released-logs.ts'
import { needsFormat, samplesFor } from './support/samples.ts'
import { loadFresh } from './support/sessions.ts'
import { fork, type Sample } from './support/stories.ts'

const PROJECTIONS: Projection[] = [
  { key: 'count', stateVersion: 2, init: () => 0, apply: (count) => Number(count) + 1 },
  { key: 'title', stateVersion: 2, init: () => '', apply: (_title, { type }) => type },
]
const FALSE_VALUES = { count: 1000, title: 'planted' }

const BIND = "Store the header's version as identity.formatVersion, and use a record only when the two are equal."
const SAME_SESSION =
  'An id can be used again. Compare createdAt, cwd and isSeeded with the header before using a record.'

/** How a record's format differs from the session's. */
const OTHER_FORMATS = { unstated: undefined, older: -1, newer: 1 }

const trueValues = ({ events }: Artifact) => ({ count: events.length, title: events.at(-1)?.type })
const recordPath = ({ scratchDir }: CheckContext) => join(scratchDir, 'session_projcache', 'sessions', `${ID}.json`)

async function session(context: CheckContext, story?: Sample): Promise<Artifact> {
  return (await samplesFor(context)).currentLog(story).restored
}

function otherFormat(context: CheckContext, offset: number | undefined): number | undefined {
  if (offset === -1) needsFormat(context, 1)
  return offset && context.formatVersion + offset
}

/** A record of the whole session that is right in all but its values, and what `identity` and `rows` change. */
function plantRecord(context: CheckContext, log: Artifact, identity: JsonObject = {}, rows: JsonObject = {}): void {
  const { version: formatVersion, createdAt, cwd, isSeeded } = log.header
  const row = (val: unknown) => ({ ver: 2, seq: log.events.length - 1, val })
  const record = {
    identity: { formatVersion, createdAt, cwd, isSeeded, inheritedEventCount: log.inheritedEventCount, ...identity },
    rows: { count: row(FALSE_VALUES.count), title: row(FALSE_VALUES.title), ...rows },
  }
  plantBytes(recordPath(context), JSON.stringify({ version: 7, record }))
}

function storedRecord(context: CheckContext): { identity: JsonObject; rows: JsonObject } {
  const path = recordPath(context)
  const { identity, rows } = membersOf(existsSync(path) && JSON.parse(readFileSync(path, 'utf8')).record)
  return { identity: membersOf(identity), rows: membersOf(rows) }
}

/** What a new cache shows of the session in a listing, and then gives when it is restored. */
async function observe({ adapter, scratchDir }: CheckContext, { header, inheritedEventCount, events }: Artifact) {
  const read = async (cache: ProjectionCache) => ({
    listed: (await cache.cachedSnapshot(header))?.values ?? {},
    predecessor: (await cache.cachedPredecessorTitle(header))?.values ?? {},
    restored: (await cache.coldSnapshot(header, inheritedEventCount, events)).values,
  })
  const mountAndRead = async () => {
    const cache = await adapter.projectionCache!({ root: scratchDir, projections: PROJECTIONS })
    return read(cache).finally(() => cache.dispose())
  }
  return succeeds(mountAndRead(), 'A cache is only a shortcut. Treat a record that you cannot use as absent.')
}

async function isIgnored(context: CheckContext, log: Artifact, hint: string): Promise<void> {
  const { listed, restored } = await observe(context, log)
  same('cachedSnapshot().values', listed, {}, hint)
  same('coldSnapshot().values', restored, trueValues(log), hint)
}

async function isServed(context: CheckContext, log: Artifact, hint: string): Promise<void> {
  const { listed, restored } = await observe(context, log)
  same('cachedSnapshot().values', listed, FALSE_VALUES, hint)
  same('coldSnapshot().values', restored, FALSE_VALUES, hint)
}

export const projectionCache: Check[] = [
  ...check('projection-cache/current-record-is-served', {
    title: 'a record of the current format is shown, and seeds the fold',
    rules: ['PRJ-7'],
    needs: ['projectionCache'],
    async run(context) {
      const log = await session(context)
      plantRecord(context, log)

      await isServed(
        context,
        log,
        'Read the records under the root that the hook is given, or no other check here proves anything.',
      )
    },
  }),

  ...check('projection-cache/other-format-never-seeds', {
    title: 'a fold from another format reaches no restored session, and the next checkpoint has the current one',
    rules: ['PRJ-7', 'PRJ-4'],
    needs: ['projectionCache'],
    variants: OTHER_FORMATS,
    async run(context, offset) {
      const log = await session(context)
      plantRecord(context, log, { formatVersion: otherFormat(context, offset) })

      await isIgnored(context, log, BIND)

      includes('identity', storedRecord(context).identity, { formatVersion: context.formatVersion }, BIND)
    },
  }),

  ...check('projection-cache/migrated-session-is-folded-again', {
    title: "a fold made before a migration does not seed the provider's migrated session",
    rules: ['PRJ-7'],
    needs: ['projectionCache', 'files', 'history'],
    async run(context) {
      const old = await historicalLog(context)
      await plant(context, old)
      const log = await loadFresh(context, ID)
      plantRecord(context, log, { formatVersion: old.version })

      await isIgnored(context, log, `${BIND} The provider must give the header the version that it migrated to.`)
    },
  }),

  ...check('projection-cache/other-format-shows-title-at-most', {
    title: 'a listing gets at most the title from a record of an older format, and nothing from a newer one',
    rules: ['PRJ-5'],
    needs: ['projectionCache'],
    variants: OTHER_FORMATS,
    async run(context, offset) {
      const log = await session(context)
      plantRecord(context, log, { formatVersion: otherFormat(context, offset) })

      const { predecessor } = await observe(context, log)

      const allowed = offset !== 1 && 'title' in predecessor ? { title: FALSE_VALUES.title } : {}
      same(
        'cachedPredecessorTitle().values',
        predecessor,
        allowed,
        'A migration can change what any other value means.',
      )
    },
  }),

  ...check('projection-cache/other-session-is-ignored', {
    title: 'a record of another session with the same id is neither shown nor seeds a fold',
    rules: ['PRJ-4'],
    needs: ['projectionCache'],
    variants: { 'created-at': { createdAt: 1 }, cwd: { cwd: '/elsewhere' }, seeded: { isSeeded: true } },
    async run(context, identity) {
      const log = await session(context)
      plantRecord(context, log, identity)

      await isIgnored(context, log, SAME_SESSION)
    },
  }),

  ...check('projection-cache/other-inherited-count-never-seeds', {
    title: "a record folded at another inherited count does not seed a fork's fold",
    rules: ['PRJ-4'],
    needs: ['projectionCache'],
    async run(context) {
      const log = await session(context, fork)
      plantRecord(context, log, { inheritedEventCount: log.inheritedEventCount - 1 })

      const { restored } = await observe(context, log)

      same(
        'coldSnapshot().values',
        restored,
        trueValues(log),
        'States depend on the cut. Compare inheritedEventCount before seeding.',
      )
    },
  }),

  ...check('projection-cache/absent-lineage-means-unseeded', {
    title: 'a record without isSeeded and inheritedEventCount serves an unseeded session, and no fork',
    rules: ['PRJ-4'],
    needs: ['projectionCache'],
    async run(context) {
      const hint = 'Read an absent isSeeded as false, and an absent inheritedEventCount as 0.'
      const absent = { isSeeded: undefined, inheritedEventCount: undefined }
      const [plain, forked] = [await session(context), await session(context, fork)]

      plantRecord(context, plain, absent)
      await isServed(context, plain, hint)

      plantRecord(context, forked, absent)
      await isIgnored(context, forked, hint)
    },
  }),

  ...check('projection-cache/other-state-version-is-dropped', {
    title: "a row whose ver is not its projection's stateVersion is dropped",
    rules: ['PRJ-4'],
    needs: ['projectionCache'],
    async run(context) {
      const hint = 'Compare ver with stateVersion for each row, and fold that projection from the start if they differ.'
      const log = await session(context)
      plantRecord(context, log, {}, { count: { ver: 1, seq: log.events.length - 1, val: FALSE_VALUES.count } })

      const { listed, restored } = await observe(context, log)

      same('cachedSnapshot().values.count', listed.count, undefined, hint)
      same('coldSnapshot().values.count', restored.count, log.events.length, hint)
    },
  }),

  ...check('projection-cache/checkpoint-replaces-record', {
    title: "the checkpoint after a cold read replaces the record, and has the session's whole identity",
    rules: ['PRJ-3'],
    needs: ['projectionCache'],
    variants: { unseeded: undefined, fork },
    async run(context, story) {
      const hint =
        'Write the record anew each time, with formatVersion, isSeeded and inheritedEventCount even when false or 0.'
      const log = await session(context, story)
      const { version: formatVersion, createdAt, isSeeded } = log.header
      plantRecord(context, log, { createdAt: 1 }, { retired: { ver: 1, seq: 0, val: true } })

      await observe(context, log)

      const { identity, rows } = storedRecord(context)
      includes(
        'identity',
        identity,
        { formatVersion, createdAt, isSeeded, inheritedEventCount: log.inheritedEventCount },
        hint,
      )
      same('rows.count', rows.count, { ver: 2, seq: log.events.length - 1, val: log.events.length }, hint)
      same('rows.retired', rows.retired, undefined, hint)
    },
  }),

  ...check('projection-cache/malformed-record-is-set-aside', {
    title: 'a record of the wrong shape is kept under another name, and counts as absent',
    rules: ['PRJ-6'],
    needs: ['projectionCache'],
    async run(context) {
      const hint = 'Rename the file to <id>.json.bak.<12 digits>, and carry on without it.'
      const log = await session(context)
      plantRecord(context, log, {}, { title: { ver: 'two' } })
      const planted = readFileSync(recordPath(context), 'utf8')

      await isIgnored(context, log, hint)

      const folder = dirname(recordPath(context))
      const backups = readdirSync(folder).filter((name) => /\.json\.bak\.\d{12}$/.test(name))
      same(
        'backups',
        backups.map((name) => readFileSync(join(folder, name), 'utf8')),
        [planted],
        hint,
      )
    },
  }),
]

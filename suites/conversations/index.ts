// Sessions as DSH really writes them: every event type in every form, the corpus, and generated families.

import type { StoredLog } from '../../src/contract/adapter.ts'
import { catalogFor } from '../../src/formats/kernel/any-catalog.ts'
import type { CatalogModule } from '../../src/formats/kernel/catalog-api.ts'
import type { Artifact, ChildFact } from '../../src/formats/kernel/model.ts'
import { restoreWith } from '../../src/formats/kernel/whole-log.ts'
import { referenceCatalog } from '../../src/formats/reference.ts'
import { nearestTarget, NEWEST_VERSION } from '../../src/formats/targets.ts'
import { childFactOf, unreadChildFact } from '../../src/formats/v4/child-facts.ts'
import { anyJson, TEXT } from '../../src/generators/specimens/payloads.ts'
import { EVENT_TYPES, formatHas, specimenOf } from '../../src/generators/specimens/specimens.ts'
import { type Check, check } from '../../src/harness/check.ts'
import type { CheckContext } from '../../src/harness/context.ts'
import { CheckSkipped, skip } from '../../src/report/skip.ts'
import { migratedVersions, olderVersions } from '../support/history.ts'
import { migrate, releasedLog } from '../support/released-logs.ts'
import { type Collection, corpus, generated } from './collections.ts'
import { failFor, travel, type Trip } from './trips.ts'

const COLLECTIONS: Record<string, Collection> = { corpus, generated }

/** Past a 64 KiB column. */
const LONG_TEXT = TEXT + 'long text '.repeat(6600)

export const conversations: Check[] = [
  ...check('conversations/event-type', {
    title:
      'every form of the event type comes back whole: appended, announced live, and migrated from each older format',
    rules: ['HND-13', 'STO-1'],
    needs: ['one-encoding'],
    variants: Object.fromEntries(EVENT_TYPES.map((type) => [type, type])),
    async run(context, type) {
      const trips = [...(await writtenSpecimens(context, type)), ...(await plantedSpecimens(context, type))]
      if (trips.length === 0) skipRetired(context, type)
      failFor(await travel(context, trips))
    },
  }),

  ...check('conversations/appended', {
    title: 'whole sessions and their children come back as they were appended',
    rules: ['HND-13'],
    variants: COLLECTIONS,
    run: (context, collection) => writeAll(context, collection, 'appended'),
  }),

  ...check('conversations/announced', {
    title: 'whole sessions and their children come back as they were announced',
    rules: ['LIV-1'],
    needs: ['live', 'one-encoding'],
    variants: COLLECTIONS,
    run: (context, collection) => writeAll(context, collection, 'announced'),
  }),

  ...check('conversations/migrated', {
    title: "whole sessions of each older format come back as the catalog's migration of them",
    rules: ['STO-1'],
    needs: ['plant', 'history', 'one-encoding'],
    variants: COLLECTIONS,
    async run(context, collection) {
      const catalog = await context.catalog()
      const mishaps = []
      for (const version of await migratedVersions(context)) {
        const logs = collection(context, version)
        const trips = logs.flatMap((log) => plantedTrip(catalog, log, childrenOf(catalog, log, logs)))
        // Opening a child may migrate it, which can change what its parent learns of it.
        const parentsFirst = trips.toSorted(
          (a, b) => (a.log.header.delegationDepth ?? 0) - (b.log.header.delegationDepth ?? 0),
        )
        mishaps.push(...(await context.withFreshStorage((fresh) => travel(fresh, parentsFirst))))
      }
      failFor(mishaps, { isSeeded: collection === generated })
    },
  }),
]

function writtenVersion({ formatVersion }: CheckContext): number {
  return Math.min(formatVersion, NEWEST_VERSION)
}

/** Nothing where a catalog refuses the log, as a fork's may. */
function unlessRefused<T>(restore: () => T): T[] {
  try {
    return [restore()]
  } catch {
    return []
  }
}

/** A log of the newest format that we know, in the provider's own. */
async function inOwnFormat(context: CheckContext, log: Artifact): Promise<Artifact[]> {
  if (context.formatVersion <= NEWEST_VERSION) return [log]
  const catalog = await context.catalog()
  return unlessRefused(() => migrate(catalog, releasedLog(log)))
}

async function writeAll(context: CheckContext, collection: Collection, route: Trip['route']): Promise<void> {
  const version = writtenVersion(context)
  const trips: Trip[] = []
  for (const stored of collection(context, version).filter(({ rows }) => rows.length > 0)) {
    // No catalog stops at v0, and its events are those of v1.
    const decoded = migrate(referenceCatalog(nearestTarget(version)), stored)
    for (const log of await inOwnFormat(context, { ...decoded, header: { ...decoded.header, version } })) {
      // DSH's session store cannot mark an event as ignorable.
      if (route === 'appended' || !log.events.some(({ ignorable }) => ignorable))
        trips.push({ route, label: route, log })
    }
  }
  failFor(await travel(context, trips), { isSeeded: collection === generated })
}

async function writtenSpecimens(context: CheckContext, type: string): Promise<Trip[]> {
  const version = writtenVersion(context)
  if (!formatHas(version, type)) return []
  const specimen = (id: string): Artifact => specimenOf(type, version, id)
  const ways: (Omit<Trip, 'log'> & { logs: Artifact[] })[] = [
    { route: 'appended', label: 'appended', logs: [specimen('appended')] },
    { route: 'announced', label: 'announced', logs: (await hasLiveRoute(context)) ? [specimen('announced')] : [] },
    {
      route: 'appended',
      label: 'appended with long text',
      isOptional: true,
      logs: withLongText(specimen('long-text')),
    },
    {
      route: 'appended',
      label: 'appended with more members',
      isOptional: true,
      logs: widened(specimen('widened'), type),
    },
  ]
  const trips: Trip[] = []
  for (const { logs, ...way } of ways) {
    for (const source of logs) {
      for (const log of await inOwnFormat(context, source))
        trips.push({ ...way, log, concerns: heirsOf(type, source.events, log) })
    }
  }
  return trips
}

/** The second half of a specimen only repeats the first with fewer members. */
function withLongText(log: Artifact): Artifact[] {
  const [text, short] = [JSON.stringify(log.events.slice(0, log.events.length / 2)), JSON.stringify(TEXT).slice(1, -1)]
  const events = JSON.parse(text.replaceAll(short, JSON.stringify(LONG_TEXT).slice(1, -1))) as Artifact['events']
  return text.includes(short) ? [{ ...log, events }] : []
}

/** Releases that write v4 add members to payloads without a new format number, and any event may be ignorable. */
function widened(log: Artifact, type: string): Artifact[] {
  if (log.header.version < 4) return []
  const events = log.events.map((event) =>
    event.type === type
      ? { ...event, data: { ...(event.data as object), addedLater: anyJson }, ignorable: true as const }
      : event,
  )
  // A few payloads are closed.
  const catalog = catalogFor(referenceCatalog(), [])
  return unlessRefused(() => restoreWith(catalog, releasedLog({ ...log, events }), 'current'))
}

function canPlant({ adapter }: CheckContext): boolean {
  return adapter.files !== undefined || adapter.plant !== undefined
}

async function plantedSpecimens(context: CheckContext, type: string): Promise<Trip[]> {
  if (!canPlant(context)) return []
  const versions = (await unlessSkipped(migratedVersions(context))) ?? []
  const catalog = await context.catalog()
  return versions
    .filter((version) => formatHas(version, type))
    .flatMap((version) => plantedTrip(catalog, releasedLog(specimenOf(type, version, `from-v${version}`))))
    .map((trip) => ({ ...trip, concerns: heirsOf(type, trip.source!.rows, trip.log) }))
}

/** The type itself and those that migration made, or every type if migration left none of its own. */
function heirsOf(type: string, source: readonly { type?: unknown }[], { events }: Artifact): Trip['concerns'] {
  if (!events.some((event) => event.type === type)) return undefined
  return (other) => other === type || !source.some((row) => row.type === other)
}

/** Whether a parent lists its children is for the checks of migration to judge, so here it may do either. */
function plantedTrip(catalog: CatalogModule, source: StoredLog, children: ChildFact[] = []): Trip[] {
  return unlessRefused(() => ({
    route: 'planted',
    label: `planted in v${source.version}`,
    source,
    log: migrate(catalog, source, children),
    alternative: children.length > 0 ? migrate(catalog, source) : undefined,
  }))
}

function childrenOf(catalog: CatalogModule, parent: StoredLog, logs: StoredLog[]): ChildFact[] {
  const reader = catalog.historicalSessionFormatCatalog ?? catalogFor(catalog, [])
  return logs
    .filter(({ header }) => header.origin === 'subagent' && header.parentSession === parent.id)
    .map((child) => {
      const [fact] = unlessRefused(() => childFactOf(restoreWith(reader, child, 'current')))
      return fact ?? unreadChildFact(child.header as never)
    })
}

async function hasLiveRoute(context: CheckContext): Promise<boolean> {
  if (!context.adapter.live || context.adapter.outOfReach?.some(({ rules }) => rules?.includes('LIV-1'))) return false
  const provider = await context.mount()
  const start = async () => context.adapter.live!(provider.instance, 'probe')
  return Boolean(await unlessSkipped(start()).finally(provider.retire))
}

/** A route that the adapter lacks is reported by the check of that route. */
async function unlessSkipped<T>(part: Promise<T>): Promise<T | undefined> {
  return part.catch((error: unknown) => (error instanceof CheckSkipped ? undefined : Promise.reject(error)))
}

function skipRetired(context: CheckContext, type: string): never {
  if (!canPlant(context) && olderVersions(context).some((version) => formatHas(version, type))) {
    skip('needs-hook', 'Only older formats have this type, and the adapter has no `plant`.', ['plant'])
  }
  return skip('not-applicable', 'no format that the provider writes or migrates has this type')
}

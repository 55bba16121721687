// Checks that a checkout can read the event types that it has added to DSH's.

import { asCatalogModule, catalogFor } from '../../formats/kernel/any-catalog.ts'
import type { Catalog } from '../../formats/kernel/catalog-api.ts'
import { referenceCatalog } from '../../formats/reference.ts'
import { TARGETS } from '../../formats/targets.ts'
import { interfaceKeys } from '../../project/source-text.ts'
import { watchedModule } from '../../project/watched-catalog.ts'
import { notApplicable, type ReleaseCheck } from './check.ts'
import type { Checkout } from './checkout.ts'
import { problem } from './codes.ts'
import { CATALOG_DIRECTORY, type Packages } from './packages.ts'
import { importSource, notJudged } from './sources.ts'
import { KNOWN_TYPES_FILE } from './vocabulary-check.ts'

const CATALOG_ENTRY = `${CATALOG_DIRECTORY}/src/index.ts`
const UNHEARD_OF = 'conformance/unheard-of'

export function eventTypesCheck(checkout: Checkout, packages: Packages): ReleaseCheck {
  return {
    id: 'vocabulary/accepted',
    title: "the checkout's Session and catalog take every event type that it adds",
    async run(details) {
      if (!checkout.has(KNOWN_TYPES_FILE)) notApplicable(`the checkout has no ${KNOWN_TYPES_FILE}`)
      const known = listed((await importSource(checkout, KNOWN_TYPES_FILE)).exports.KNOWN_SESSION_EVENT_TYPES)
      const released = new Set(
        TARGETS.flatMap((target) => [...referenceCatalog(target).sessionFormatCatalog.parts.eventTypes!]),
      )
      const places = new Map([
        ...known.map((type) => [type, KNOWN_TYPES_FILE] as const),
        ...(await inLastEdge(checkout, packages)),
        ...(await declared(checkout)),
      ])
      details.eventTypes = places.size
      const added = [...places].filter(([type]) => !released.has(type))
      const catalog = added.length > 0 && checkout.has(CATALOG_ENTRY) ? await catalogOf(checkout) : undefined
      return added.flatMap(([type, file]) => {
        if (!known.includes(type)) return problem('event-type-refused', `KNOWN_SESSION_EVENT_TYPES lacks ${type}`, file)
        return catalog && isUnknownTo(catalog, type)
          ? problem('event-type-refused', `the catalog refuses ${type}`, file)
          : []
      })
    },
  }
}

function listed(value: unknown): string[] {
  return Array.isArray(value) || value instanceof Set ? Array.from(value as Iterable<unknown>, String) : []
}

/** A package adds a type by adding a member to `SessionEventMap`. Each type comes with its file. */
async function declared(checkout: Checkout): Promise<[string, string][]> {
  const { glob } = await import('tinyglobby')
  const files = await glob('packages/*/*/src/**/*.ts', { cwd: checkout.root, ignore: ['**/node_modules/**'] })
  const types: [string, string][] = []
  for (const file of files.sort()) {
    for (const type of interfaceKeys('SessionEventMap', await checkout.text(file))) types.push([type, file])
  }
  return types
}

/** The vocabulary that the edge to the checkout's format gives for it. An edge that does not load has its own check. */
async function inLastEdge(checkout: Checkout, packages: Packages): Promise<[string, string][]> {
  const writer = await checkout.writer()
  const last = (await packages.soundEdges()).find(({ metadata }) => metadata.to === writer)
  if (!last) return []
  const file = `${last.directory}/src/index.ts`
  const exports = (await importSource(checkout, file).catch(() => undefined))?.exports ?? {}
  return [exports.eventTypes, exports[`RELEASED_V${writer}_EVENT_TYPES`]].flatMap(listed).map((type) => [type, file])
}

async function catalogOf(checkout: Checkout): Promise<Catalog> {
  const { exports, missing } = await importSource(checkout, CATALOG_ENTRY)
  if (missing.length > 0) throw notJudged(missing, CATALOG_ENTRY)
  return catalogFor(watchedModule(asCatalogModule(exports), 'The catalog'), [])
}

/** The payload of a new type is not known, so only the very refusal that a made-up type gets counts. */
function isUnknownTo(catalog: Catalog, type: string): boolean {
  const refusal = refusalOfOne(catalog, type)
  const isSetUpWell = refusalOfOne(catalog, 'turn/start', { turn: 1 }) === undefined
  return (
    isSetUpWell && refusal !== undefined && refusal === refusalOfOne(catalog, UNHEARD_OF)?.replaceAll(UNHEARD_OF, type)
  )
}

function refusalOfOne(catalog: Catalog, type: string, data = {}): string | undefined {
  const header = { version: catalog.currentVersion, id: 'probe', createdAt: 0, isSeeded: false, delegationDepth: 0 }
  try {
    const restore = catalog.createRestore(catalog.encodeCurrentHeader(header, 0), {
      recovery: 'strict',
      validation: 'current',
    })
    restore.decodeRow(catalog.encodeCurrentEvent({ type, seq: 0, time: 0, data }))
    restore.finish()
    return undefined
  } catch (error) {
    return String(error)
  }
}

// A stored log that is held whole in memory, and the way from it to an artifact and back through any catalog.

import type { Catalog, RestoreOptions } from './catalog-api.ts'
import type { Artifact, JsonObject } from './model.ts'

export interface Log {
  header: JsonObject
  rows: JsonObject[]
}

/** Strictly, and from a copy, since a catalog may keep or change its rows. Throws what the catalog throws. */
export function restoreWith(catalog: Catalog, log: Log, validation: RestoreOptions['validation']): Artifact {
  const { header, rows } = copyOf(log)
  const restore = catalog.createRestore(header, { recovery: 'strict', validation })
  for (const row of rows) restore.decodeRow(row)
  return restore.finish()
}

export function encodeWith(catalog: Catalog, { header, inheritedEventCount, events }: Artifact): Log {
  return {
    header: catalog.encodeCurrentHeader(header, inheritedEventCount),
    rows: events.map((event) => catalog.encodeCurrentEvent(event)),
  }
}

export function copyOf({ header, rows }: Log): Log {
  return copyJson({ header, rows })
}

/** Several times faster than `structuredClone`, which would take most of the time of the edge laws. */
export function copyJson<Value>(value: Value): Value {
  if (Array.isArray(value)) return value.map(copyJson) as Value
  if (typeof value !== 'object' || value === null) return value
  const copy = { ...value }
  for (const key in copy) if (typeof copy[key] === 'object') copy[key] = copyJson(copy[key])
  return copy
}

// Stored logs as the laws handle them: copied for each use, since a codec or an edge may change its input.

import type { Catalog, RestoreOptions } from '../../../format/catalog-api.ts'
import type { Artifact, JsonObject } from '../../../format/model.ts'

export interface Log {
  header: JsonObject
  rows: JsonObject[]
}

export interface NamedLog extends Log {
  /** For a message, such as `a generated v2 session`. */
  name: string
  /** Set for a log of the user's, whose text must stay out of reports. */
  file?: string
}

export function versionOf({ header }: Log): number {
  return header.version as number
}

export function copyOf({ header, rows }: Log): Log {
  return copyJson({ header, rows })
}

/** Several times faster than `structuredClone`, which would take most of the time of a run. */
export function copyJson<Value>(value: Value): Value {
  if (Array.isArray(value)) return value.map(copyJson) as Value
  if (typeof value !== 'object' || value === null) return value
  const copy = { ...value }
  for (const key in copy) copy[key] = copyJson(copy[key])
  return copy
}

/** `transformed` leaves out the checks of DSH's Session, which are no edge's business. */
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

export type Attempt<Value> = { value: Value; error?: undefined } | { value?: undefined; error: Error }

/** Calls code that is under test, or that refuses by throwing. */
export function attempt<Value>(call: () => Value): Attempt<Value> {
  try {
    return { value: call() }
  } catch (thrown) {
    return { error: thrown instanceof Error ? thrown : new Error(String(thrown)) }
  }
}

/** Classes are told by name, since each copy of DSH's kernel has its own. */
export function isUnsupported({ name }: Error): boolean {
  return name === 'SessionFormatUnsupportedMigrationError'
}

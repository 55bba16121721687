// DSH's projection cache, as far as the suite drives it. A projection is a value folded from a session's events.

import type { SessionEvent, SessionHeader } from '../formats/kernel/model.ts'

/** Its state is JSON, and is also the value that it shows. */
export interface Projection {
  key: string
  /** Raised when stored states no longer mean what `apply` would make of the same events. */
  stateVersion: number
  init(): unknown
  apply(state: unknown, event: SessionEvent): unknown
}

export interface ProjectionSnapshot {
  /** By projection key. */
  values: Record<string, unknown>
}

type Answer<Value> = Promise<Value> | Value

export interface ProjectionCache {
  /** For a listing: the stored values, without the log. */
  cachedSnapshot(header: SessionHeader): Answer<ProjectionSnapshot | undefined>
  /** For a listing: the `title` alone, from a record of an older format. */
  cachedPredecessorTitle(header: SessionHeader): Answer<ProjectionSnapshot | undefined>
  /** Folds a whole log, going on from the stored record where it may, and stores the outcome. */
  coldSnapshot(
    header: SessionHeader,
    inheritedEventCount: number,
    events: readonly SessionEvent[],
  ): Answer<ProjectionSnapshot>
  /** Settles once every record is written. */
  dispose(): Answer<void>
}

/** Starts a cache of these projections, with its records at `<root>/session_projcache/sessions/<id>.json`. */
export type MountProjectionCache = (options: {
  root: string
  projections: readonly Projection[]
}) => Answer<ProjectionCache>

// The calls that any catalog answers, DSH's or ours, and the streaming call that ours adds.

import type { Artifact, ChildFact, EventRun, JsonObject, SessionEvent, SessionHeader } from './model.ts'
import type { CatalogParts, Recovery } from './parts.ts'
import type { Origin, Refusal } from './refusal.ts'

export type { Recovery }

export interface RestoreOptions {
  recovery: Recovery
  validation: 'current' | 'transformed'
}

export type HeaderReading =
  | { status: 'current' | 'migration-required'; storedVersion: number; targetVersion: number; header: SessionHeader }
  | {
      status: 'unsupported' | 'malformed'
      storedVersion?: number
      targetVersion: number
      reason: string
      refusal?: Refusal
    }

export interface Restore {
  readonly header: SessionHeader
  decodeRow(row: unknown): void
  finish(): Artifact
}

/** Receives final events, each with the stored place that it came from. What it throws is passed on untouched. */
export interface ScanSink {
  emitEvent(event: SessionEvent, origin: Origin): void
  emitRun(run: EventRun, origin: Origin): void
}

export interface ScanOptions extends RestoreOptions {
  /** Without one, no event is kept. */
  sink?: ScanSink
  /**
   * Receives every independent refusal of the body, and the scan goes on. The first is the one that DSH would throw.
   * Without it that one is thrown, with a `refusal` member. A refused header is always thrown.
   */
  onRefusal?: (refusal: Refusal) => void
  /** Blamed for a fault of the header or of the log as a whole. Defaults to 1. */
  headerLine?: number
}

export interface ScanResult {
  header: SessionHeader
  inheritedEventCount: number
  eventCount: number
  /** Under `recoverable`: the fault of the row at which recovery silently dropped the rest of the log. */
  droppedTail?: Refusal
}

/** A restore that keeps no events and knows the stored line of each. */
export interface Scan {
  readonly header: SessionHeader
  decodeRow(row: unknown, line: number): void
  /** After a codec has thrown for a row, this judges the rows before it. */
  finish(): ScanResult
}

export interface Catalog {
  readonly currentVersion: number
  readHeader(physicalHeader: unknown): HeaderReading
  createRestore(physicalHeader: unknown, options: RestoreOptions): Restore
  encodeCurrentHeader(header: SessionHeader, inheritedEventCount: number): JsonObject
  encodeCurrentEvent(event: SessionEvent): JsonObject
  /** Only catalogs built on our kernel have it. */
  createScan?(physicalHeader: unknown, options: ScanOptions): Scan
  /** What it was built from, so that it can be extended. Only catalogs built on our kernel have it. */
  readonly parts?: CatalogParts
}

/** What a catalog package exports. From v4 on, only the factory's catalogs can migrate a body. */
export interface CatalogModule {
  sessionFormatCatalog?: Catalog
  createSessionFormatCatalogWithChildren?: (children: readonly ChildFact[]) => Catalog
  /** Restores children up to v3, to gather their facts. */
  historicalSessionFormatCatalog?: Catalog
}

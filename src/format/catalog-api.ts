// The calls that any catalog answers, DSH's or ours, and the streaming call that ours adds.

import type { Artifact, ChildFact, EventSink, JsonObject, SessionEvent, SessionHeader } from './model.ts'
import type { Refusal } from './refusal.ts'

export type Recovery = 'strict' | 'recoverable'

export interface RestoreOptions {
  recovery: Recovery
  validation: 'current' | 'transformed'
}

export type HeaderReading =
  | { status: 'current' | 'migration-required'; storedVersion: number; targetVersion: number; header: SessionHeader }
  | { status: 'unsupported' | 'malformed'; storedVersion?: number; targetVersion: number; reason: string }

export interface Restore {
  readonly header: SessionHeader
  decodeRow(row: unknown): void
  finish(): Artifact
}

export interface ScanOptions extends RestoreOptions {
  /** Receives the final events. Without one, none is kept. */
  sink?: EventSink
  /** Receives every refusal, and the scan goes on. Without it, the first is thrown with a `refusal` member. */
  onRefusal?: (refusal: Refusal) => void
  /** Whose rules decide that `cwd` is absolute. Defaults to this machine's. */
  platform?: 'posix' | 'win32'
}

/** A restore that keeps no events and knows the stored line of each. */
export interface Scan {
  readonly header: SessionHeader
  decodeRow(row: unknown, line: number): void
  finish(): { header: SessionHeader; inheritedEventCount: number; eventCount: number }
}

export interface Catalog {
  readonly currentVersion: number
  readHeader(physicalHeader: unknown): HeaderReading
  createRestore(physicalHeader: unknown, options: RestoreOptions): Restore
  encodeCurrentHeader(header: SessionHeader, inheritedEventCount: number): JsonObject
  encodeCurrentEvent(event: SessionEvent): JsonObject
  /** Only catalogs built on our kernel have it. */
  createScan?(physicalHeader: unknown, options: ScanOptions): Scan
}

/** What a catalog package exports. From v4 on, only the factory's catalogs can migrate a body. */
export interface CatalogModule {
  sessionFormatCatalog?: Catalog
  createSessionFormatCatalogWithChildren?: (children: readonly ChildFact[]) => Catalog
  /** Restores children up to v3, to gather their facts. */
  historicalSessionFormatCatalog?: Catalog
}

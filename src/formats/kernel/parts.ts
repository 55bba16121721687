// What a catalog is made of: codecs, edges and restorers. Parts written for DSH's kernel fit these types as they are.

import type { Artifact, EventRun, EventSink, JsonObject, SessionEvent, SessionHeader } from './model.ts'
import type { Fault, Origin, RuleContext } from './refusal.ts'
import type { CreateLogValidator } from './validator.ts'

export type Recovery = 'strict' | 'recoverable'

/**
 * What our kernel hands to a decoder or stage: DSH's context, and a place to refuse. A part that held something back
 * emits it with the origin that it had then. When `refuse` returns, the part still emits the event, so that later
 * events keep their numbers.
 */
export interface Context extends RuleContext {
  emitEvent(event: SessionEvent, origin?: Origin): void
  emitRun(run: EventRun, origin?: Origin): void
}

export interface PlacedFault {
  fault: Fault
  origin: Origin
}

export interface Decoder<Output = EventSink> {
  readonly header: SessionHeader
  /** The inherited cut, where it is known before the body. */
  readonly headerInheritedEventCount?: number
  /** The bad row from which recovery is dropping the rest. */
  droppedTail?(): PlacedFault | undefined
  decodeRow(row: unknown, context: Output): void
  /** Gives the inherited cut. */
  finish(context: Output): number
}

export interface Codec {
  readonly version: number
  decodeHeader(physicalHeader: unknown): SessionHeader
  createDecoder(physicalHeader: unknown, recovery: Recovery): Decoder
}

export interface Encoder {
  encodeHeader(header: SessionHeader, inheritedEventCount: number): JsonObject
  encodeEvent(event: SessionEvent): JsonObject
}

export interface StageInput {
  sourceHeader: SessionHeader
  targetHeader: SessionHeader
  sourceInheritedEventCount: number | undefined
  /** `decoded` for the first edge that a log meets. */
  sourceKind: 'decoded' | 'transformed'
}

/** One edge at work on one log. */
export interface Stage<Output = EventSink> {
  readonly headerInheritedEventCount?: number
  transformEvent(event: SessionEvent, context: Output): void
  transformRun(run: EventRun, context: Output): void
  /** May still emit. Gives the inherited cut in the target's numbering. */
  finish(context: Output): number
}

/** An edge: the migration from one version to the next. */
export interface Migration {
  readonly name: string
  readonly fromVersion: number
  readonly toVersion: number
  migrateHeader(header: SessionHeader): SessionHeader
  createStage(input: StageInput): Stage
  validateTargetHeader(header: SessionHeader): void
}

/** One layer of whole-log rules. `stage` names it in refusals. */
export interface ValidationLayer {
  stage: string
  createValidator: CreateLogValidator
}

/** Judges a whole log and returns it. One that has `layers` is run through those, and the log is not kept. */
export interface Restorer {
  (artifact: Artifact): Artifact
  readonly layers?: readonly ValidationLayer[]
}

export interface ChainParts {
  currentVersion: number
  /** In any order. */
  migrations: readonly Migration[]
  restoreCurrentHeader(header: SessionHeader): SessionHeader
}

export interface CatalogParts extends ChainParts {
  codecs: readonly Codec[]
  currentEncoder: Encoder
  restoreCurrent: Restorer
  restoreTransformedCurrent: Restorer
  /** The current vocabulary, for a provider's own checks of each event. */
  eventTypes?: ReadonlySet<string>
}

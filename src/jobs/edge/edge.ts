// The parts of an edge, under the names that a bare module exports them by.

import type { Artifact, ChildFact, SessionHeader } from '../../formats/kernel/model.ts'
import type { Codec, Encoder, Migration } from '../../formats/kernel/parts.ts'

export interface Edge {
  migration: Migration
  /** For an edge that migrates a body only once it knows the children of the session. */
  createMigration?: (children: readonly ChildFact[]) => Migration
  sourceCodec: Codec
  /** Without an encoder, ours is used. */
  targetCodec: Codec & Partial<Encoder>
  /** Throws for a header that is not one of the target format. */
  targetHeaderValidator: (header: SessionHeader) => void
  /** Throws for a log that is not one of the target format, and returns any other. */
  targetRestorer: (artifact: Artifact, knownEventTypes: ReadonlySet<string>) => Artifact
  /** The vocabulary of the target format, or only what it adds. */
  eventTypes?: Iterable<string>
}

/** A list that shares no type with the source format can only be one of additions. */
export function targetVocabulary(declared: Iterable<string> = [], source: ReadonlySet<string>): ReadonlySet<string> {
  const types = [...declared]
  return new Set(types.some((type) => source.has(type)) ? types : [...source, ...types])
}

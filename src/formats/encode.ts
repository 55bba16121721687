// Writes a log in any released format, for planting history.

import type { Artifact, JsonObject } from './kernel/model.ts'
import type { Codec, Encoder } from './kernel/parts.ts'
import { referenceCatalog } from './reference.ts'

/** The stored header and rows of a log, in the version that its header names. Events are not migrated or packed. */
export function encodeRows({ header, inheritedEventCount, events }: Artifact): {
  header: JsonObject
  rows: JsonObject[]
} {
  const codec = referenceCatalog('latest').sessionFormatCatalog.parts.codecs[header.version] as
    | (Codec & Encoder)
    | undefined
  if (!codec) throw new RangeError(`No released format has the version ${header.version}`)
  return {
    header: codec.encodeHeader(header, inheritedEventCount),
    rows: events.map((event) => codec.encodeEvent(event)),
  }
}

// All that this edge takes from the format before it. That format is released, so nothing here needs to change.

import { referenceEdge } from 'dsh-session-conformance'

export type { Artifact, Codec, Encoder, Migration, SessionEvent, SessionHeader } from 'dsh-session-conformance'

export const NAME = 'session-format-v4-to-v5'
export const FROM = 4
export const TO = 5

export const {
  targetCodec: sourceCodec,
  targetHeaderValidator: assertSourceHeader,
  targetRestorer: restoreSource,
  eventTypes: sourceEventTypes,
} = referenceEdge(FROM)

/** For a log that is intact, but has no form in the new format. */
export function unsupported(message: string): Error {
  return Object.assign(new Error(message), { name: 'SessionFormatUnsupportedMigrationError' })
}

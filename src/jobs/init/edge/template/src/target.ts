// How the new format is stored and judged: by the old format's code, on a view that it understands.

import { deliveryVersion } from './events.ts'
import { splitHeader } from './header.ts'
import { assertPayload } from './payloads.ts'
import {
  type Artifact,
  type Codec,
  type Encoder,
  FROM,
  restoreSource,
  type SessionEvent,
  sourceCodec,
  TO,
} from './previous.ts'

export const targetCodec: Codec & Encoder = {
  version: TO,

  decodeHeader(stored) {
    const { old, rest } = splitHeader(stored)
    return { ...sourceCodec.decodeHeader(old), ...rest }
  },

  createDecoder(stored, recovery) {
    const { old, rest } = splitHeader(stored)
    const decoder = sourceCodec.createDecoder(old, recovery)
    return {
      header: { ...decoder.header, ...rest },
      decodeRow: (row, context) => decoder.decodeRow(row, context),
      finish: (context) => decoder.finish(context),
    }
  },

  encodeHeader(header, inheritedEventCount) {
    const { old, rest } = splitHeader(header)
    return { ...sourceCodec.encodeHeader(old, inheritedEventCount), ...rest }
  },

  encodeEvent(event) {
    assertPayload(event)
    return sourceCodec.encodeEvent(event)
  },
}

export function targetRestorer(artifact: Artifact, knownEventTypes: ReadonlySet<string>): Artifact {
  for (const event of artifact.events) assertPayload(event)
  const view = { ...artifact, header: splitHeader(artifact.header).old, events: artifact.events.map(asOldEvent) }
  restoreSource(view, knownEventTypes)
  return artifact
}

/** The old rules check the delivery markers of their own format only, so the two versions change places. */
function asOldEvent(event: SessionEvent): SessionEvent {
  const version = deliveryVersion(event)
  if (version !== TO && version !== FROM) return event
  return { ...event, data: { ...Object(event.data), sessionFormatVersion: version === TO ? FROM : TO } }
}

// A catalog with target v1, made of nothing but DSH's published kernel and first edge.
import { createSessionFormatCatalog } from '@deepseek-ai/dsh-session-format'
import * as toV1 from '@deepseek-ai/dsh-session-format-v0-to-v1'

const known = new Set(toV1.RELEASED_V0_EVENT_TYPES)
const restore = (artifact) => toV1.restoreReleasedV1Artifact(artifact, known)

function cannotEncode() {
  throw new Error('The published v1 codec has no encoder')
}

export const sessionFormatCatalog = createSessionFormatCatalog({
  currentVersion: 1,
  codecs: [toV1.releasedV0SessionFormatCodec, toV1.releasedV1SessionFormatCodec],
  migrations: [toV1.sessionFormatV0ToV1],
  currentEncoder: { encodeHeader: cannotEncode, encodeEvent: cannotEncode },
  restoreCurrent: restore,
  restoreTransformedCurrent: restore,
  restoreCurrentHeader(header) {
    toV1.assertReleasedV1Header(header)
    return header
  },
})

// A catalog with target v2, made of DSH's published kernel and first two edges.
import { createSessionFormatCatalog } from '@deepseek-ai/dsh-session-format'
import * as toV1 from '@deepseek-ai/dsh-session-format-v0-to-v1'
import * as toV2 from '@deepseek-ai/dsh-session-format-v1-to-v2'

const known = new Set(toV2.RELEASED_V2_EVENT_TYPES)
const restore = (artifact) => toV2.restoreReleasedV2Artifact(artifact, known)

export const sessionFormatCatalog = createSessionFormatCatalog({
  currentVersion: 2,
  codecs: [toV1.releasedV0SessionFormatCodec, toV1.releasedV1SessionFormatCodec, toV2.releasedV2SessionFormatCodec],
  migrations: [toV1.sessionFormatV0ToV1, toV2.sessionFormatV1ToV2],
  currentEncoder: toV2.releasedV2SessionFormatCodec,
  restoreCurrent: restore,
  restoreTransformedCurrent: restore,
  restoreCurrentHeader(header) {
    toV2.assertReleasedV2Header(header)
    return header
  },
})

// The codec of v3: v2's framing, around events in canonical form.

import { createFramedCodec } from '../v2/codec.ts'
import { v3CanonicalFaults, v3EventFaults, v3RowFaults } from './events.ts'

export const v3Codec = createFramedCodec({
  version: 3,
  rowFaults: v3RowFaults,
  eventFaults: v3CanonicalFaults,
  encodeFaults: v3EventFaults,
})

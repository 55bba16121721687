// Refusals of DSH's Session, and of the stream replay before a successor is published.

import { MEND_A_COPY } from '../codes.ts'
import { type CodeTable, faultsOf } from '../kernel/codes.ts'

const STREAM_ADVICE = 'The log can be read, but DSH will not publish its successor, so it cannot be resumed.'

export const SESSION_CODES = {
  'tool-result-rewrite': {
    meaning: 'A replacing tool result covers other messages, or changes more than the content of the one it replaces.',
    hint: `A plugin that shortens tool results probably wrote this one. ${MEND_A_COPY}`,
    intact: true,
    relational: true,
  },
  'image-offload-target': {
    meaning: 'An image/offload names a message that is not visible, or an image that is absent or already offloaded.',
    hint: `Events were probably removed or renumbered. ${MEND_A_COPY}`,
    relational: true,
  },
  'invalid-stream': {
    meaning: 'The stream of an assistant message or attempt has a record that cannot be replayed.',
    hint: `${STREAM_ADVICE} A model adapter probably sent this chunk. ${MEND_A_COPY}`,
    intact: true,
  },
  'stream-disagrees': {
    meaning: 'An assistant message differs from its own stream in content, usage or replay state.',
    hint: `${STREAM_ADVICE} Something changed the message and not its stream. ${MEND_A_COPY}`,
    intact: true,
  },
} as const satisfies CodeTable

export const sessionFault = faultsOf(SESSION_CODES)

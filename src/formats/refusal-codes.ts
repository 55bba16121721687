// Every code with which the reference catalog refuses a log.

import { FORMAT_CODES } from './codes.ts'
import { type CodeTable, KERNEL_CODES } from './kernel/codes.ts'
import { RELATIONSHIP_CODES } from './log-rules/relationships/codes.ts'
import { SESSION_CODES } from './session-rules/codes.ts'
import { V4_CODES } from './v4/codes.ts'

/** By area, in the order that a log meets them. No code stands in two. */
export const REFUSAL_CODES = {
  kernel: KERNEL_CODES,
  formats: FORMAT_CODES,
  v4: V4_CODES,
  relationships: RELATIONSHIP_CODES,
  session: SESSION_CODES,
} satisfies Record<string, CodeTable>

// The registry of finding codes. Each is declared once, with its facts, in a table beside the code that raises it.

import { FORMAT_CODES } from '../formats/codes.ts'
import { GOING_ON_CODES } from '../formats/going-on/codes.ts'
import { type CodeTable, KERNEL_CODES } from '../formats/kernel/codes.ts'
import { RELATIONSHIP_CODES } from '../formats/log-rules/relationships/codes.ts'
import { SESSION_CODES } from '../formats/session-rules/codes.ts'
import { V4_CODES } from '../formats/v4/codes.ts'
import { CHECK_CODES } from '../harness/codes.ts'
import { BYTES_CODES } from '../logs/bytes/codes.ts'
import { PROVIDER_CODES } from '../logs/open/codes.ts'
import { BASELINE_CODES } from '../report/baseline/codes.ts'
import { SKIP_CODES } from '../report/results.ts'
import { STORE_CODES } from './audit/codes.ts'
import { LIVE_CODES } from './check-session/codes.ts'
import { EDGE_CODES } from './edge/codes.ts'
import { GATE_CODES } from './gate/codes.ts'
import { INIT_CODES } from './init/init.ts'
import { RELEASE_CODES } from './release/codes.ts'
import { REPAIR_CODES } from './repair/codes.ts'

/** Those with which the reference catalog refuses a log, in the order that a log meets them. */
export const REFUSAL_CODES = {
  kernel: KERNEL_CODES,
  formats: FORMAT_CODES,
  v4: V4_CODES,
  relationships: RELATIONSHIP_CODES,
  session: SESSION_CODES,
}

export const CODES = {
  bytes: BYTES_CODES,
  ...REFUSAL_CODES,
  provider: PROVIDER_CODES,
  goingOn: GOING_ON_CODES,
  live: LIVE_CODES,
  gate: GATE_CODES,
  store: STORE_CODES,
  repair: REPAIR_CODES,
  checks: CHECK_CODES,
  edge: EDGE_CODES,
  release: RELEASE_CODES,
  baseline: BASELINE_CODES,
  skips: SKIP_CODES,
  init: INIT_CODES,
} satisfies Record<string, CodeTable>

export type CodeArea = keyof typeof CODES

/** Every code of ours. An edge or codec from elsewhere may add its own. */
export type FindingCode = { [Area in CodeArea]: keyof (typeof CODES)[Area] }[CodeArea]

// What the audit concludes about one session, and how refusals and failed reads become such a conclusion.

import { AddonError } from '../../base/addons.ts'
import type { Refusal } from '../../formats/kernel/refusal.ts'
import { LIFTED_HINT } from '../../formats/v4/dialect.ts'
import { errnoOf, LimitError } from '../../logs/bytes/errors.ts'
import { refusalFinding } from '../../report/findings.ts'
import type { Details, Finding, Result } from '../../report/model.ts'
import { judgedResult } from '../../report/results.ts'
import { storeFinding } from './codes.ts'

export interface Verdict {
  state: NonNullable<Details['state']>
  /** Whether DSH opens it for reading. `null` when it was not judged. */
  opens: boolean | null
  /** Whether DSH also opens it for writing and goes on with the conversation. */
  resumes: boolean | null
  events?: number
  findings: Finding[]
}

/** Whatever their class, these leave every stored event as it was written. */
const HARMLESS_TO_DATA = new Set([
  'cwd-not-absolute',
  'first-frame-not-header',
  'plain-text-named-zstd',
  'byte-order-mark',
  'blank-line',
  'misplaced-log',
  'name-version-mismatch',
  'retired-header-field',
  'unexpected-member',
])

export function refusedBy(refusal: Refusal, findings: Finding[]): Verdict {
  const refusedState =
    refusal.verdict === 'unsupported' && refusal.code !== 'name-version-mismatch' ? 'unsupported' : 'damaged'
  return {
    state: refusal.code === 'newer-format' ? 'needs-newer-harness' : refusedState,
    opens: false,
    resumes: false,
    findings,
  }
}

export function notJudged(finding: Finding): Verdict {
  return { state: 'not-judged', opens: null, resumes: null, findings: [finding] }
}

export function blockerFinding(refusal: Refusal): Finding {
  const { verdict, code, hint } = refusal
  const intact = verdict === 'unsupported' || HARMLESS_TO_DATA.has(code) || hint === LIFTED_HINT
  return { ...refusalFinding(refusal), intact }
}

/** The finding for an error that is no verdict on the log. */
export function failedRead(error: unknown): Finding {
  if (error instanceof AddonError) throw error
  if (error instanceof LimitError)
    return { severity: 'error', code: error.code, message: error.message, ...error.details }
  const errno = errnoOf(error)
  return errno ? failedCall(errno) : storeFinding('audit-error', `the audit of this log failed with ${String(error)}`)
}

export function failedCall(errno: string): Finding {
  if (errno === 'ENOENT') return storeFinding('vanished', 'it was removed while the store was being read')
  return storeFinding('unreadable', `it cannot be read (${errno})`)
}

export function auditResult(id: string, verdict: Verdict, details: Details = {}): Result {
  const { state, opens, resumes, events, findings } = verdict
  return judgedResult({ id }, findings, { state, opens, resumes, events, ...details })
}

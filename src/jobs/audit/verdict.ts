// What the audit concludes about one session, and how refusals and failed reads become such a conclusion.

import { ownTrouble } from '../../base/own-trouble.ts'
import { safeErrorText } from '../../base/privacy/error-text.ts'
import { shownName } from '../../base/privacy/names.ts'
import { refusalOf } from '../../formats/kernel/errors.ts'
import { membersOf } from '../../formats/kernel/json.ts'
import type { Refusal } from '../../formats/kernel/refusal.ts'
import { BYTES_CODES } from '../../logs/bytes/codes.ts'
import { errnoOf, LimitError } from '../../logs/bytes/errors.ts'
import type { AuditDetails, ConversationLabel } from '../../report/details/store.ts'
import { findingsOf, refusalFinding } from '../../report/findings.ts'
import type { Finding, Result } from '../../report/model.ts'
import { judgedResult } from '../../report/results.ts'
import { storeFinding } from './codes.ts'

export interface EntryFinding extends Finding {
  /** What becomes of a successor: a provider refuses it, publishes it without something, or publishes it all the same. Not reported. */
  successor?: 'refused' | 'incomplete' | 'published'
}

export interface AuditedEntry extends Result<AuditDetails> {
  findings: EntryFinding[]
}

export interface Verdict {
  state: NonNullable<AuditDetails['state']>
  /** Whether DSH opens it for reading. `null` when it was not judged. */
  opens: boolean | null
  /** Whether DSH also opens it for writing and goes on with the conversation. */
  resumes: boolean | null
  events?: number
  preset?: string
  conversation?: ConversationLabel
  findings: EntryFinding[]
}

const bytesFinding = findingsOf(BYTES_CODES)
const AS_DSH =
  'Run the audit as the user that DSH runs as. Make the entry readable for that user, or move it out of the store.'

export function refusedBy(refusal: Refusal, findings: EntryFinding[]): Verdict {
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

/** The finding for an error that is no verdict on the log. */
export function failedRead(error: unknown): Finding {
  const trouble = ownTrouble(error)
  if (trouble) throw trouble
  if (error instanceof LimitError) return refusalFinding({ code: error.code, message: error.message, ...error.details })
  const errno = errnoOf(error)
  return errno
    ? failedCall(errno)
    : storeFinding('audit-error', { message: `the audit of this log failed with ${describeError(error)}` })
}

/** For an error from any code that has seen a log. */
export function describeError(error: unknown): string {
  const { name = 'Error', cause } = membersOf(error)
  const refusal = refusalOf(error) ?? refusalOf(cause)
  const [kind, text] = [shownName(errnoOf(error) ?? String(name)), refusal?.message ?? safeErrorText(error)]
  return text.startsWith(kind) ? text : `${kind}: ${text}`
}

export function reported({ successor: _successor, ...finding }: EntryFinding): Finding {
  return finding
}

export function failedCall(errno: string): Finding {
  if (errno === 'ENOENT') return storeFinding('vanished', { message: 'it was removed while the store was being read' })
  return bytesFinding('unreadable', { message: `it cannot be read (${errno})`, hint: AS_DSH })
}

export function auditResult(
  id: string,
  verdict: Verdict,
  details: Omit<AuditDetails, keyof Verdict> = {},
): AuditedEntry {
  const { state, opens, resumes, events, preset, conversation, findings } = verdict
  return judgedResult({ id }, findings, {
    state,
    opens,
    resumes,
    events,
    ...(preset && { preset }),
    ...(conversation && { conversation }),
    ...details,
  })
}

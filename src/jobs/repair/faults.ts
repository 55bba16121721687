// Which findings of an audit make a session's repair worth trying. A session with none of them is never touched.

import type { Finding } from '../../report/model.ts'
import { decisionFor, remedyFor } from './corrections/remedies.ts'

/** The log opens, but DSH does not show all that the directory holds. */
const LOSSES = new Set(['stale-successor', 'dropped-rows', 'hidden-rows'])

export function isFault(finding: Finding): boolean {
  const { severity, code } = finding
  // The fault is that of another entry.
  if (code === 'blocked-by-store') return false
  return severity === 'error' || (severity === 'warning' && (LOSSES.has(code) || remedyFor(finding) !== undefined))
}

/** Adds to the hint the correction that only the owner may choose. */
export function withDecision(finding: Finding): Finding {
  const decision = decisionFor(finding)
  return decision ? { ...finding, hint: [finding.hint, decision].filter(Boolean).join(' ') } : finding
}

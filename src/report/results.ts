// How a result comes by its status: failed by an error among its findings, or skipped with a reason.

import type { CodeTable } from '../formats/kernel/codes.ts'
import type { CommonDetails, SkipReason } from './details/common.ts'
import { findingsOf } from './findings.ts'
import type { Finding, Result } from './model.ts'

export const SKIP_CODES = {
  'not-applicable': { meaning: 'The rule does not bind this subject.', severity: 'note' },
  'needs-hook': { meaning: 'The adapter lacks a member that the check needs. An error in `verify`.', severity: 'note' },
  'not-observable': {
    meaning:
      'The rule binds, but cannot be seen kept or broken here. An error in `verify`, unless only `strace` or `server` is missing.',
    severity: 'note',
  },
  'not-run': { meaning: '`--bail` ended the run before this check had a verdict.', severity: 'note' },
} as const satisfies CodeTable & Record<SkipReason, unknown>

export const skipFinding = findingsOf(SKIP_CODES)

type Named = Pick<Result, 'id' | 'title'>

export function isError({ severity }: Finding): boolean {
  return severity === 'error'
}

export function hasError(findings: readonly Finding[]): boolean {
  return findings.some(isError)
}

export function judgedResult<Own extends CommonDetails>(
  { id, title }: Named,
  findings: Finding[],
  details: Own,
): Result<Own> {
  return { id, title, status: hasError(findings) ? 'failed' : 'passed', findings, details }
}

export function skippedResult<Own extends CommonDetails>(
  { id, title }: Named,
  why: SkipReason,
  message: string,
  details: Own,
): Result<Own> {
  return { id, title, status: 'skipped', findings: [skipFinding(why, { message })], details: { ...details, why } }
}

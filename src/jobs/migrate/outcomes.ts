// The result of migrating one entry, from what the audit found in it and what the provider did.

import type { AuditDetails, MigrateDetails } from '../../report/details/store.ts'
import type { Finding, Result } from '../../report/model.ts'
import { hasError, isError } from '../../report/results.ts'
import { storeFinding } from '../audit/codes.ts'
import { isResumeFinding } from '../audit/resuming.ts'

type MigrateOutcome = MigrateDetails['outcome']

/** Why a write open did not publish. */
export interface OpenFailure {
  name: unknown
  message: string
}

const STATUSES = {
  'already-current': 'passed',
  published: 'passed',
  'would-publish': 'passed',
  'passed-over': 'passed',
  held: 'skipped',
  failed: 'failed',
} as const

export function alreadyCurrent(id: string, sourceVersion: number): Result<MigrateDetails> {
  return resultOf({ id, details: { sourceVersion } }, 'already-current', [])
}

export function strayOutcome(audited: Result<AuditDetails>): Result<MigrateDetails> {
  return resultOf(audited, audited.status === 'failed' ? 'failed' : 'passed-over', audited.findings)
}

export function predictedOutcome(audited: Result<AuditDetails>): Result<MigrateDetails> {
  const findings = againstPublishing(audited.findings)
  return resultOf(audited, hasError(findings) ? 'failed' : 'would-publish', findings)
}

/** What the provider did counts, whatever was predicted. */
export function actualOutcome(audited: Result<AuditDetails>, failure: OpenFailure | undefined): Result<MigrateDetails> {
  const findings = againstPublishing(audited.findings)
  if (!failure)
    return resultOf(
      audited,
      'published',
      findings.filter((finding) => !isError(finding)),
    )
  if (failure.name === 'SessionAlreadyOwnedError') {
    return resultOf(audited, 'held', [
      storeFinding('session-held', { message: 'another process is writing to the session' }),
    ])
  }
  const reported = storeFinding('migration-failed', {
    message: failure.message,
    ...(hasError(findings) ? { severity: 'note' } : {}),
  })
  return resultOf(audited, 'failed', [...findings, reported])
}

/** Some of what leaves a log readable still keeps its successor from being published on this machine. */
function againstPublishing(findings: readonly Finding[]): Finding[] {
  const blocks = (finding: Finding) =>
    isResumeFinding(finding) || (finding.code === 'windows-session' && process.platform !== 'win32')
  return findings.map((finding) => (blocks(finding) ? { ...finding, severity: 'error' } : finding))
}

function resultOf(
  { id, details: { sourceVersion } }: { id: string; details: { sourceVersion?: number } },
  outcome: MigrateOutcome,
  findings: Finding[],
): Result<MigrateDetails> {
  const skip = outcome === 'held' && { why: 'not-applicable' as const }
  return { id, title: outcome, status: STATUSES[outcome], findings, details: { outcome, sourceVersion, ...skip } }
}

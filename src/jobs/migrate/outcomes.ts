// The result of migrating one entry, from what the audit found in it and what the provider did.

import type { MigrateDetails } from '../../report/details/store.ts'
import type { Finding, Result } from '../../report/model.ts'
import { hasError, isError } from '../../report/results.ts'
import { storeFinding } from '../audit/codes.ts'
import { type AuditedEntry, reported } from '../audit/verdict.ts'
import { heldFinding } from '../audit/writing.ts'

export interface StoreMigration extends Pick<MigrateDetails, 'outcome' | 'conversation'> {
  findings: Finding[]
}

/** Why a write open did not publish. */
export interface OpenFailure {
  name?: unknown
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

export function strayOutcome({ status, findings }: AuditedEntry): StoreMigration {
  return { outcome: status === 'failed' ? 'failed' : 'passed-over', findings }
}

/**
 * The failure of a session that no provider may be given. A provider drops rows without a word, so the audit must have
 * read the log, and found nothing to lose.
 */
export function withheldOutcome(audited: AuditedEntry, ownerFault: Finding | undefined): StoreMigration | undefined {
  const loss = audited.findings.find(({ successor }) => successor === 'incomplete')
  if (!loss && !ownerFault && audited.details.state !== 'not-judged') return undefined
  const incomplete = loss && storeFinding('successor-incomplete', { file: loss.file, line: loss.line })
  return { outcome: 'failed', findings: [ownerFault ?? [], incomplete ?? [], againstPublishing(audited)].flat() }
}

export function predictedOutcome(audited: AuditedEntry): StoreMigration {
  if (audited.findings.some(isHeld)) return { outcome: 'held', findings: [heldFinding(audited.id)] }
  const findings = againstPublishing(audited)
  return { outcome: hasError(findings) ? 'failed' : 'would-publish', findings }
}

/** What the provider did counts, whatever was predicted. */
export function actualOutcome(audited: AuditedEntry, failure: OpenFailure | undefined): StoreMigration {
  const findings = againstPublishing(audited).filter((finding) => !isHeld(finding))
  if (!failure) return { outcome: 'published', findings: findings.filter((finding) => !isError(finding)) }
  if (failure.name === 'SessionAlreadyOwnedError') return { outcome: 'held', findings: [heldFinding(audited.id)] }
  const said = storeFinding('migration-failed', {
    message: failure.message,
    ...(hasError(findings) ? { severity: 'note' } : {}),
  })
  return { outcome: 'failed', findings: [...findings, said] }
}

export function resultOf(
  id: string,
  { outcome, findings, conversation }: StoreMigration,
  sourceVersion?: number,
): Result<MigrateDetails> {
  const skip = outcome === 'held' && { why: 'not-applicable' as const }
  return {
    id,
    title: outcome,
    status: STATUSES[outcome],
    findings,
    details: { outcome, sourceVersion, conversation, ...skip },
  }
}

export function isHeld({ code }: Finding): boolean {
  return code === 'session-held'
}

/** Some of what leaves a log readable still keeps its successor from being published. */
function againstPublishing({ findings }: AuditedEntry): Finding[] {
  return findings.map((finding): Finding => {
    const { successor } = finding
    if (successor === 'refused') return { ...reported(finding), severity: 'error' }
    // A loss is the reason for the failure, and a note would not be shown.
    // What stops the next turn does not stop a migration.
    return successor ? { ...reported(finding), severity: 'warning' } : finding
  })
}

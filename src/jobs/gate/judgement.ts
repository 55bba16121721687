// What was found about one fixture, and the result that it makes.

import type { GateDetails } from '../../report/details/gate.ts'
import type { Finding, Result } from '../../report/model.ts'
import { hasError } from '../../report/results.ts'
import type { RestoreFailure } from './restore.ts'

export interface Judgement {
  findings: Finding[]
  details: GateDetails
}

/** A finding that names no file is about the one with this id. */
export function resultOf(id: string, { findings, details }: Judgement): Result<GateDetails> {
  const status = hasError(findings) ? 'failed' : details.why ? 'skipped' : 'passed'
  return { id, status, findings: findings.map((finding) => ({ file: id, ...finding })), details }
}

export function failed({ verdict, finding }: RestoreFailure): Judgement {
  return { findings: [finding], details: { verdict } }
}

// How a result comes by its status: failed by an error among its findings, or skipped with a reason.

import type { Details, Finding, Result, SkipReason } from './model.ts'

type Named = Pick<Result, 'id' | 'title'>

export function isError({ severity }: Finding): boolean {
  return severity === 'error'
}

export function hasError(findings: readonly Finding[]): boolean {
  return findings.some(isError)
}

export function judgedResult({ id, title }: Named, findings: Finding[], details: Details = {}): Result {
  return { id, title, status: hasError(findings) ? 'failed' : 'passed', findings, details }
}

export function skippedResult({ id, title }: Named, why: SkipReason, reason: string, details: Details = {}): Result {
  const findings: Finding[] = [{ severity: 'note', code: why, message: reason }]
  return { id, title, status: 'skipped', findings, details: { ...details, why } }
}

// Judges a report against a baseline: known failures become expected, and an entry that is not true any more fails.

import { type Finding, type Report, type Result, withResults } from '../model.ts'
import { hasError } from '../results.ts'
import { BASELINE_CODES, baselineFinding } from './codes.ts'
import type { BaselineEntry } from './file.ts'
import { canBeExpected, excusesSkip, type Matched, matchEntries, type Pin, pinKey, pinnedErrors } from './match.ts'

/** Only the entries within the report's selection are judged. */
export function applyBaseline(report: Report, entries: readonly BaselineEntry[]): Report {
  const { results, orphans } = matchEntries(report, entries)
  const orphanIds = new Set(orphans.map(({ id }) => id))
  return withResults(report, [...results.map(judge), ...[...orphanIds].map(orphanResult)])
}

/** The report as its job gave it, so that another baseline can be applied. */
export function withoutBaseline(report: Report): Report {
  const results = report.results
    .filter((result) => !isOrphan(result))
    .map((result): Result => {
      const { expectedBecause: _, ...details } = result.details
      const findings = result.findings.filter(({ code }) => !Object.hasOwn(BASELINE_CODES, code))
      const isExcused = result.status === 'expected' && !details.declared
      if (!isExcused && findings.length === result.findings.length) return result
      const failedByItself = hasError(findings)
      return { ...result, status: failedByItself ? 'failed' : details.why ? 'skipped' : 'passed', findings, details }
    })
  return withResults(report, results)
}

/** Whether the result stands for an entry that names nothing. */
export function isOrphan({ findings }: Result): boolean {
  return findings[0]?.code === 'baseline-names-nothing'
}

function judge({ result, part, entries: named }: Matched['results'][number]): Result {
  const entries = named.filter((entry) => !excusesSkip(entry, result))
  if (entries.length === 0) return result
  const expected = entries.map(describePin).join('; ')

  if (result.status !== 'failed') {
    const message = `The baseline expects a failure, but this ${result.status === 'skipped' ? 'was skipped' : 'passed'}.`
    return failed(result, baselineFinding('baseline-no-longer-fails', { message, expected }))
  }
  if (!canBeExpected(result, part)) return failed(result, baselineFinding('baseline-not-allowed'))
  const pins = pinnedErrors(result, part).map(({ pin }) => pin)
  if (!samePins(pins, entries)) {
    const observed = pins.map(describePin).join('; ')
    return failed(result, baselineFinding('baseline-fails-differently', { expected, observed }))
  }
  const expectedBecause = [...new Set(entries.map(({ reason }) => reason))].join(' ')
  return { ...result, status: 'expected', details: { ...result.details, expectedBecause } }
}

function samePins(observed: readonly Pin[], expected: readonly Pin[]): boolean {
  const keys = new Set(expected.map(pinKey))
  return keys.size === observed.length && observed.every((pin) => keys.has(pinKey(pin)))
}

function orphanResult(id: string): Result {
  return { id, status: 'failed', findings: [baselineFinding('baseline-names-nothing')], details: {} }
}

function failed(result: Result, finding: Finding): Result {
  return { ...result, status: 'failed', findings: [...result.findings, finding] }
}

function describePin({ code, sourceVersion, line, message }: Pin): string {
  const version = sourceVersion === undefined ? '' : ` from v${sourceVersion}`
  return `${code}${version}${line === undefined ? '' : ` at line ${line}`}${message === undefined ? '' : `: ${message}`}`
}

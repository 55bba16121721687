// Judges a report against a baseline: known failures become expected, and an entry that is not true any more fails.

import { type Finding, type Report, type Result, withResults } from '../model.ts'
import { hasError } from '../results.ts'
import type { BaselineEntry } from './file.ts'
import { canBeExpected, excusesSkip, type Matched, matchEntries, type Pin, pinKey, pinnedErrors } from './match.ts'

const REMOVE = 'Remove the entry, or run again with --update-baseline.'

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
      const findings = result.findings.filter(({ code }) => !code.startsWith('baseline-'))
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
    return failed(result, { code: 'baseline-no-longer-fails', message, expected, hint: REMOVE })
  }
  if (!canBeExpected(result, part)) {
    const message = 'A baseline can expect only a fixture whose verdict is unsupported.'
    return failed(result, { code: 'baseline-not-allowed', message, hint: 'Repair the fixture and remove the entry.' })
  }
  const pins = pinnedErrors(result, part).map(({ pin }) => pin)
  if (!samePins(pins, entries)) {
    return failed(result, {
      code: 'baseline-fails-differently',
      message: 'This fails in another way than the baseline expects.',
      expected,
      observed: pins.map(describePin).join('; '),
      hint: 'If the change is intended, run again with --update-baseline.',
    })
  }
  const expectedBecause = [...new Set(entries.map(({ reason }) => reason))].join(' ')
  return { ...result, status: 'expected', details: { ...result.details, expectedBecause } }
}

function samePins(observed: readonly Pin[], expected: readonly Pin[]): boolean {
  const keys = new Set(expected.map(pinKey))
  return keys.size === observed.length && observed.every((pin) => keys.has(pinKey(pin)))
}

function orphanResult(id: string): Result {
  const message = 'The baseline has an entry for this id, but the run has no such result.'
  return failed(
    { id, status: 'failed', findings: [], details: {} },
    { code: 'baseline-names-nothing', message, hint: REMOVE },
  )
}

function failed(result: Result, finding: Omit<Finding, 'severity'>): Result {
  return { ...result, status: 'failed', findings: [...result.findings, { severity: 'error', ...finding }] }
}

function describePin({ code, sourceVersion, line, message }: Pin): string {
  const version = sourceVersion === undefined ? '' : ` from v${sourceVersion}`
  return `${code}${version}${line === undefined ? '' : ` at line ${line}`}${message === undefined ? '' : `: ${message}`}`
}

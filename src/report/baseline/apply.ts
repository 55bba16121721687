// Judges a report against a baseline: known failures become expected, and an entry that is not true any more fails.

import type { CommonDetails } from '../details/common.ts'
import { type Finding, isOrphan, type Report, type Result, withResults } from '../model.ts'
import { hasError } from '../results.ts'
import { BASELINE_CODES, baselineFinding } from './codes.ts'
import type { BaselineEntry } from './file.ts'
import {
  canBeExpected,
  excusesSkip,
  type FailureKind,
  failuresOf,
  isOfKind,
  type Matched,
  matchEntries,
  pinMember,
} from './match.ts'

/** The result for an entry that names nothing has none of the job's details, so each member may be absent. */
export type Baselined<Own extends CommonDetails> = Partial<Own> & CommonDetails

/** Only the entries within the report's selection are judged. */
export function applyBaseline<Own extends CommonDetails>(
  report: Report<Own>,
  entries: readonly BaselineEntry[],
): Report<Baselined<Own>>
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

function judge({ result, part, entries: named }: Matched['results'][number]): Result {
  const entries = named.filter((entry) => !excusesSkip(entry, result))
  if (entries.length === 0) return result
  const expected = entries.map(describeKind).join('; ')

  if (result.status !== 'failed') {
    const message = `The baseline expects a failure, but this ${result.status === 'skipped' ? 'was skipped' : 'passed'}.`
    return failed(result, baselineFinding('baseline-no-longer-fails', { message, expected }))
  }
  if (!canBeExpected(result, part)) return failed(result, baselineFinding('baseline-not-allowed'))
  const failures = failuresOf(result, part)
  const pairs = failures.flatMap(({ kind, pin }) =>
    entries.filter((entry) => isOfKind(entry, kind)).map((entry) => ({ entry, kind, pin })),
  )
  if (
    new Set(pairs.map(({ kind }) => kind)).size < failures.length ||
    new Set(pairs.map(({ entry }) => entry)).size < entries.length
  ) {
    const observed = failures.map(({ kind }) => describeKind(kind)).join('; ')
    return failed(result, baselineFinding('baseline-fails-differently', { expected, observed }))
  }
  const unconfirmed = pairs.filter(({ entry, pin }) => entry.pin !== pin && entry.exhaustivePin !== pin)
  if (unconfirmed.some(({ entry }) => entry[pinMember(part)] !== undefined)) {
    const message = 'This has the code that the baseline expects, but what was observed is not what it pinned.'
    return failed(result, baselineFinding('baseline-fails-differently', { message }))
  }
  const findings = [...result.findings, ...(unconfirmed.length > 0 ? [baselineFinding('baseline-not-pinned')] : [])]
  // A reason that only repeats a foreign message may quote a log.
  const reasons = pairs.map(({ entry, kind }) => (entry.reason === entry.message?.trim() ? kind.message : entry.reason))
  const expectedBecause = [...new Set(reasons)].join(' ')
  return { ...result, status: 'expected', findings, details: { ...result.details, expectedBecause } }
}

function orphanResult(id: string): Result {
  return { id, status: 'failed', findings: [baselineFinding('baseline-names-nothing')], details: {} }
}

function failed(result: Result, finding: Finding): Result {
  return { ...result, status: 'failed', findings: [...result.findings, finding] }
}

/** Without a foreign message, which an entry may hold whole. */
function describeKind({ code, sourceVersion, line }: FailureKind): string {
  const version = sourceVersion === undefined ? '' : ` from v${sourceVersion}`
  return `${code}${version}${line === undefined ? '' : ` at line ${line}`}`
}

// Gathers the findings of a report by cause, so that one fault met a hundred times is told once.

import { type Group, groupBy } from '../../base/collections.ts'
import { endangersData, harmRank } from '../harm.ts'
import { type Finding, type Part, partFinder, type Report, type Result } from '../model.ts'
import { formatLocation, printable } from './text.ts'

export interface Occurrence {
  result: Result
  finding: Finding
}

export interface Cause {
  occurrences: Group<Occurrence>
  /** Each once, though it may have the cause in several places. */
  results: Result[]
}

/**
 * The causes of one severity: the most harmful first, and among equals the commonest.
 * What the baseline expects, and why a check was skipped, are left out.
 */
export function causesOf(report: Report, severity: Finding['severity']): Cause[] {
  const partOf = partFinder(report)
  const occurrences = report.results
    .flatMap((result) => result.findings.map((finding) => ({ result, finding })))
    .filter((occurrence) => occurrence.finding.severity === severity && isNews(occurrence))
  const keyOf = ({ result, finding }: Occurrence) => causeKey(finding, partOf(result))
  const rankOf = ({ occurrences: [{ finding }] }: Cause) => harmRank(finding)
  return [...groupBy(occurrences, keyOf).values()]
    .map((group) => ({
      occurrences: inTellingOrder(group),
      results: [...new Set(group.map(({ result }) => result))],
    }))
    .toSorted((a, b) => rankOf(a) - rankOf(b) || b.results.length - a.results.length)
}

/** The first `count`, and beyond those every one that endangers data. */
export function foremost(causes: readonly Cause[], count: number): Cause[] {
  return causes.filter(({ occurrences: [{ finding }] }, index) => index < count || endangersData(finding))
}

/** The worst leads, and among equals one from a check of that very rule. Each other rule is named before any repeats. */
function inTellingOrder(group: Group<Occurrence>): Group<Occurrence> {
  if (!group.some(({ finding }) => finding.rule)) return group
  const isAside = ({ result, finding }: Occurrence) => Number(result.details.rules?.[0] !== finding.rule)
  const sorted = group.toSorted((a, b) => harmRank(a.finding) - harmRank(b.finding) || isAside(a) - isAside(b))
  const firsts = [...groupBy(sorted, ({ finding }) => finding.rule).values()].map(([first]) => first)
  return [...new Set([...firsts, ...sorted])] as Group<Occurrence>
}

function isNews({ result: { status }, finding }: Occurrence): boolean {
  return status === 'failed' || status === 'passed' || finding.code === 'baseline-not-pinned'
}

/** One line for a further occurrence of a cause, with only what the first has not said. */
export function describeRepeat({ result, finding }: Occurrence, first: Occurrence, session: string): string {
  const location = formatLocation(finding)
  const id = result === first.result || location?.startsWith(result.id) ? undefined : result.id
  const isSamePlace = result === first.result && location === formatLocation(first.finding)
  const place = isSamePlace ? '' : [id, location].filter(Boolean).join(' at ') + (session ? ` (${session})` : '')
  const message = finding.message === first.finding.message ? '' : finding.message
  return printable([place, message].filter(Boolean).join(': ') || (finding.observed ?? finding.message))
}

/** Errors first. */
export function problemsOf(report: Report): Cause[] {
  return [...causesOf(report, 'error'), ...causesOf(report, 'warning')]
}

/** Most rules have a code each. Checks share theirs, as do a foreign catalog's errors, so there the observation counts. */
function causeKey(
  { cause, code, eventType, plugin, intact, message, hint = '' }: Finding,
  { command, prefix }: Part,
): string {
  if (cause !== undefined) return prefix + cause
  const isCoarse = command === 'run' || code === 'foreign-refusal'
  return JSON.stringify([code, eventType, plugin, intact, isCoarse && withoutNumbers(message), withoutNumbers(hint)])
}

/** Counts, offsets and ids differ between the repeats of one cause. */
function withoutNumbers(text: string): string {
  return text
    .split(/\s/)
    .filter((word) => !/\d/.test(word))
    .join(' ')
}

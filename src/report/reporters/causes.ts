// Gathers the findings of a report by cause, so that one fault met a hundred times is told once.

import { type Group, groupBy } from '../../base/collections.ts'
import { type Finding, partFinder, type Report, type Result } from '../model.ts'
import { describeConversation } from './result-text.ts'
import { formatLocation, printable } from './text.ts'

export interface Occurrence {
  result: Result
  finding: Finding
}

export interface Cause {
  occurrences: Group<Occurrence>
  /** Each once, though it may have the cause in several places. */
  results: Result[]
  /** What all the occurrences say, as words to search for. */
  words: string
}

/**
 * The causes of one severity, the commonest first.
 * What the baseline expects, and why a check was skipped, are left out.
 */
export function causesOf(report: Report, severity: Finding['severity']): Cause[] {
  const partOf = partFinder(report)
  const occurrences = report.results
    .flatMap((result) => result.findings.map((finding) => ({ result, finding })))
    .filter((occurrence) => occurrence.finding.severity === severity && isNews(occurrence))
  const wordsOf = ({ result, finding }: Occurrence) => tellingWords(finding, partOf(result).command)
  return [
    ...groupBy(
      occurrences,
      (each) => `${each.finding.intact} ${wordsOf(each)} ${withoutNumbers(each.finding.hint ?? '')}`,
    ).values(),
  ]
    .map((group) => ({
      occurrences: group,
      results: [...new Set(group.map(({ result }) => result))],
      words: wordsOf(group[0]),
    }))
    .toSorted((a, b) => b.results.length - a.results.length)
}

function isNews({ result: { status }, finding }: Occurrence): boolean {
  return status === 'failed' || status === 'passed' || finding.code === 'baseline-not-pinned'
}

/** One line for a further occurrence of a cause, with only what the first has not said. */
export function describeRepeat({ result, finding }: Occurrence, first: Occurrence): string {
  const location = formatLocation(finding)
  const id = result === first.result || location?.startsWith(result.id) ? undefined : result.id
  const isSamePlace = result === first.result && location === formatLocation(first.finding)
  const session = result !== first.result && describeConversation(result.details)
  const place = isSamePlace ? '' : [id, location].filter(Boolean).join(' at ') + (session ? ` (${session})` : '')
  const message = finding.message === first.finding.message ? '' : finding.message
  return printable([place, message].filter(Boolean).join(': ') || (finding.observed ?? finding.message))
}

/** Errors first. */
export function problemsOf(report: Report): Cause[] {
  return [...causesOf(report, 'error'), ...causesOf(report, 'warning')]
}

/** Most rules have a code each. Checks share theirs, as do a foreign catalog's errors, so there the wording counts. */
function tellingWords({ code, eventType, plugin, message }: Finding, command: string): string {
  const isCoarse = command === 'run' || code === 'foreign-refusal'
  const wording = isCoarse && withoutNumbers(message)
  return [code, eventType, plugin, wording].filter(Boolean).join(' ')
}

/** Counts, offsets and ids differ between the repeats of one cause. */
function withoutNumbers(text: string): string {
  return text
    .split(/\s/)
    .filter((word) => !/\d/.test(word))
    .join(' ')
}

// Gathers the findings of a report by cause, so that one fault met a hundred times is told once.

import { type Group, groupBy } from '../collections.ts'
import { type Finding, partFinder, type Report, type Result } from '../model.ts'

export interface Occurrence {
  result: Result
  finding: Finding
}

export interface Cause {
  /** The first occurrence in each result that has this cause. */
  occurrences: Group<Occurrence>
  /** Counts every occurrence, also several in one result. */
  total: number
}

/** The causes of one severity, the commonest first. What the baseline expects is left out. */
export function causesOf(report: Report, severity: Finding['severity']): Cause[] {
  const partOf = partFinder(report)
  const occurrences = report.results
    .filter(
      ({ status }) => status === 'failed' || status === 'passed' || (status === 'skipped' && severity === 'error'),
    )
    .flatMap((result) => result.findings.map((finding) => ({ result, finding })))
    .filter(({ finding }) => finding.severity === severity)
  const groups = groupBy(occurrences, (each) => causeKey(each, partOf(each.result).subject.foreign))
  return [...groups.values()]
    .map((group) => ({ occurrences: firstInEachResult(group), total: group.length }))
    .toSorted((a, b) => b.occurrences.length - a.occurrences.length)
}

/** Our rules for logs have a code each. A check's code is coarse and a foreign catalog has none, so there the wording counts. */
function causeKey({ result: { details }, finding }: Occurrence, foreign = false): string {
  const codeTellsAll = details.state !== undefined || (details.verdict !== undefined && !foreign)
  const wording = codeTellsAll
    ? ''
    : finding.message
        .split(/\s/)
        .filter((word) => !/\d/.test(word))
        .join(' ')
  return JSON.stringify([finding.code, finding.eventType, finding.plugin, finding.intact, wording])
}

function firstInEachResult([first, ...rest]: Group<Occurrence>): Group<Occurrence> {
  return [first, ...rest.filter(({ result }, index) => result !== (rest[index - 1] ?? first).result)]
}

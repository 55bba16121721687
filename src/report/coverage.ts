// How much of a provider a run has judged.

import { groupBy } from '../base/collections.ts'
import type { TrialKind } from './details/run.ts'
import { partsOf, type Report, type Result, resultsOf } from './model.ts'
import { plural } from './reporters/text.ts'

const LEAST_JUDGED_SHARE = 0.25
const TRIAL_NAMES: Record<TrialKind, string> = {
  cuts: 'cut',
  faults: 'fault',
  crashStates: 'crash state',
  cases: 'case',
}

const isJudged = ({ status }: Result): boolean => status !== 'skipped'

/** The adapter's own skips, and what could not be seen, leave too little for a pass to mean anything. */
export function isHollowRun(results: readonly Result[]): boolean {
  const judged = results.filter(isJudged).length
  const owed = results.filter(
    (each) => isJudged(each) || each.details.declared || each.details.why === 'not-observable',
  )
  return judged < owed.length * LEAST_JUDGED_SHARE
}

export function describeTried(results: readonly Result[]): string | undefined {
  const counts = Object.entries(TRIAL_NAMES).flatMap(([trial, name]) => {
    // A stored report may have only the sum.
    const amounts = results.map(({ details }) => (details.tried ?? { cases: details.states })[trial as TrialKind] ?? 0)
    const sum = amounts.reduce((a, b) => a + b, 0)
    return sum > 0 ? [plural(sum, name)] : []
  })
  return counts.length > 0 ? `Tried ${counts.join(', ')}.` : undefined
}

/** A sentence for each provider, with the topics of which no check ran. */
export function describeUnjudged(report: Report): string[] {
  return partsOf(report).flatMap((part) => {
    // `verify` turns a skip into a failure, which judges no more than the skip did.
    const topics = [...groupBy(resultsOf(report, part), ({ details }) => details.topic)]
      .filter(([topic, results]) => topic && results.every(({ details }) => details.why))
      .map(([topic]) => topic)
    return topics.length > 0
      ? [`Not judged${report.parts ? ` of ${part.subject.name}` : ''}: ${topics.join('; ')}.`]
      : []
  })
}

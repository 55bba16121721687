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

/** What shows the harness a provider's steps, and how to supply it. */
interface Instrument {
  name: string
  remedy: string
}

const INSTRUMENTS: Record<string, Instrument> = {
  strace: { name: 'a tracer', remedy: 'Run on Linux with strace installed and ptrace allowed.' },
  server: { name: "the server's address", remedy: 'Give the adapter `server`.' },
}

/** The instrument without which a check could not look. That is no fault of the provider, so `verify` lets it pass. */
export function missingInstrument({ details: { why, declared, hooks } }: Result): Instrument | undefined {
  return why === 'not-observable' && !declared && hooks?.length === 1 ? INSTRUMENTS[hooks[0]!] : undefined
}

const isJudged = ({ status }: Result): boolean => status !== 'skipped'

/** The adapter's own skips, and what could not be seen, leave too little for a pass to mean anything. */
export function isHollowRun(results: readonly Result[]): boolean {
  const judged = results.filter(isJudged).length
  const owed = results.filter(
    (each) =>
      isJudged(each) || each.details.declared || (each.details.why === 'not-observable' && !missingInstrument(each)),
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

/** For each provider, a sentence with the topics of which no check ran, and one for each missing instrument. */
export function describeUnjudged(report: Report): string[] {
  return partsOf(report).flatMap((part) => {
    const own = resultsOf(report, part)
    const whose = report.parts ? ` of ${part.subject.name}` : ''
    // `verify` turns a skip into a failure, which judges no more than the skip did.
    const topics = [...groupBy(own, ({ details }) => details.topic)]
      .filter(([topic, results]) => topic && results.every(({ details }) => details.why))
      .map(([topic]) => topic)
    const lacks = [...groupBy(own, missingInstrument)].flatMap(([instrument, results]) => {
      if (!instrument) return []
      const about = [...new Set(results.map(({ id, details }) => details.topic ?? id))].join('; ')
      return `Without ${instrument.name}, ${plural(results.length, 'check')}${whose} did not run (${about}). ${instrument.remedy}`
    })
    return [...(topics.length > 0 ? [`Not judged${whose}: ${topics.join('; ')}.`] : []), ...lacks]
  })
}

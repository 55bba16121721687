// What a report comes to, taken as a whole.

import { PROJECT_COMMANDS, partsOf, type Report, resultsOf } from './model.ts'

/** `not-judged`: a job skipped all that it had, which must not look like a pass. */
export type Outcome = 'passed' | 'failed' | 'not-judged'

export function outcomeOf(report: Report): Outcome {
  if (report.summary.failed > 0) return 'failed'
  const idle = partsOf(report).map(
    (part) =>
      PROJECT_COMMANDS.includes(part.command) && resultsOf(report, part).every(({ status }) => status === 'skipped'),
  )
  return (isNarrowed(report) ? idle.every(Boolean) : idle.some(Boolean)) ? 'not-judged' : 'passed'
}

/** A share of a run may well hold nothing but skips. */
export function isNarrowed({ selection }: Report): boolean {
  return selection?.only !== undefined || selection?.shard !== undefined
}

// What a report comes to, taken as a whole. The command line, the library and the reporters all ask here.

import { CannotRunError } from '../base/job.ts'
import { isHollowRun } from './coverage.ts'
import { partsOf, type Report, type Result, resultsOf } from './model.ts'

/** `not-judged`: nothing failed, but that must not look like a pass. */
export type Outcome = 'passed' | 'failed' | 'not-judged'

/** A job ran, and has no verdict to give. Its report says why for each result. */
export class NotJudgedError extends CannotRunError {
  readonly report: Report

  constructor(message: string, report: Report) {
    super(message)
    this.report = report
  }
}

export function outcomeOf(report: Report): Outcome {
  if (report.summary.failed > 0) return 'failed'
  return heldSessions(report) > 0 || idleJob(report) !== undefined ? 'not-judged' : 'passed'
}

/** Throws `NotJudgedError` where the outcome is `not-judged`. A shard may hold only skips: `merge` decides for all. */
export function requireJudged(report: Report): void {
  if (report.summary.failed > 0) return
  const held = heldSessions(report)
  if (held > 0) {
    const message = `Not finished: another process holds ${held} of the sessions. Close DSH, and run ${report.command} again.`
    throw new NotJudgedError(message, report)
  }
  const idle = idleJob(report)
  if (idle === undefined || (report.selection?.shard?.count ?? 1) > 1) return
  throw new NotJudgedError(
    `Nothing was judged: ${idle} skipped all that it had, or nearly all. --verbose gives the reasons.`,
    report,
  )
}

function heldSessions(report: Report): number {
  return report.results.filter(({ details }) => details.outcome === 'held').length
}

/** Every job must judge something. A narrowed run may leave some with nothing but skips, though not all. */
function idleJob(report: Report): string | undefined {
  const { command, selection, results } = report
  if (command === 'list') return undefined
  // What `--bail` cut short must not become a pass, as it could by a baseline.
  if (results.some(({ details }) => details.why === 'not-run')) return command
  if (!results.some(isJudged) || (command === 'run' && isHollowRun(results))) return command
  if (selection?.only ?? selection?.shard) return undefined
  const idle = partsOf(report).find((part) => {
    const own = resultsOf(report, part)
    return !own.some(isJudged) || (part.command === 'run' && isHollowRun(own))
  })
  return idle?.prefix.slice(0, -1)
}

/** A skip that a baseline accepts is still a skip. */
function isJudged({ status, details: { why, state, verdict, outcome } }: Result): boolean {
  const isPassedOver = state === 'not-judged' || verdict === 'not-judged' || outcome === 'passed-over'
  return status !== 'skipped' && why === undefined && !isPassedOver
}

// Turns the way a check ended into its result.

import { inspect } from 'node:util'
import { CannotRunError } from '../../base/job.ts'
import type { RunDetails } from '../../report/details/run.ts'
import type { Finding, Result } from '../../report/model.ts'
import { judgedResult } from '../../report/results.ts'
import { checkFinding } from '../codes.ts'
import { CheckFailure, GuestFailure } from '../failure.ts'
import { repeatableText } from '../faults/repeatable.ts'
import { reportedSteps } from '../faults/step.ts'
import { notedTrouble } from '../machine.ts'
import { detailsOf, type PlannedCheck, skippedCheck } from '../plan.ts'
import { RemoteProcessError } from '../remote/errors.ts'
import { skipIn } from '../skip.ts'
import type { Execution } from './execution.ts'

/** Throws `CannotRunError` when the machine or the adapter's shape kept the check from meaning anything. */
export async function judge(check: PlannedCheck, execution: Execution): Promise<Result<RunDetails>> {
  const [ending] = await Promise.allSettled([execution.run((context) => check.run(context))])
  const thrown: unknown = ending.status === 'rejected' ? (ending.reason ?? 'undefined') : undefined
  const trouble = notedTrouble() ?? thrown
  if (trouble instanceof CannotRunError) throw trouble

  const { interruption } = execution.calls
  const error = interruption ?? thrown
  const skip = skipIn(error)
  if (skip) return skippedCheck(check, interruption ? { ...skip, declared: true } : skip)

  const failures = error === undefined ? [] : [failureOf(error, check, execution)]
  return judgedResult<RunDetails>(check, [...failures, ...execution.findings].map(repeatable), {
    ...detailsOf(check),
    ...execution.details,
  })
}

function repeatable(finding: Finding): Finding {
  const texts = (['message', 'after', 'expected', 'observed', 'hint'] as const).flatMap((key) =>
    finding[key] ? [[key, repeatableText(finding[key])] as const] : [],
  )
  return { ...finding, ...Object.fromEntries(texts) }
}

function failureOf(error: unknown, { title }: PlannedCheck, execution: Execution): Finding {
  const { calls, watched } = execution
  const steps = watched && reportedSteps(watched.root, watched.steps)
  if (error instanceof GuestFailure) return error.finding
  if (error instanceof CheckFailure) {
    const { code = 'rule-broken', message = title, after = calls.recent, cause, ...rest } = error.failure
    const observed = cause === undefined ? undefined : describeError(cause)
    return checkFinding(code, { message, after, observed, steps, ...rest })
  }
  const origin = calls.originOf(error)
  if (error instanceof RemoteProcessError) {
    return checkFinding('provider-process-failed', { message: error.message, after: origin })
  }
  return checkFinding('unexpected-error', {
    message: title,
    after: origin ?? calls.recent,
    expected: origin ? 'it succeeds' : 'a result of the shape that the interface promises',
    observed: describeError(error),
    steps,
  })
}

/** The error, its causes, and the innermost place in the user's code that it came from. */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return inspect(error)
  const place = error.stack?.split('\n').find((line) => /^\s+at .*[/\\]/.test(line) && !line.includes('node:'))
  const causes = error.cause instanceof Error && error.cause !== error ? `; caused by ${String(error.cause)}` : ''
  return `${String(error)}${causes}${place ? `\n${place.trim()}` : ''}`
}

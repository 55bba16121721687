// Turns the way a check ended into its result.

import { inspect } from 'node:util'
import { AddonError } from '../../base/addons.ts'
import type { RunDetails } from '../../report/details/run.ts'
import type { Finding, Result } from '../../report/model.ts'
import { judgedResult } from '../../report/results.ts'
import { CheckSkipped } from '../../report/skip.ts'
import { checkFinding } from '../codes.ts'
import { CheckFailure, GuestFailure } from '../failure.ts'
import { repeatableText } from '../faults/repeatable.ts'
import { reportedSteps } from '../faults/step.ts'
import { type PlannedCheck, skippedCheck } from '../plan.ts'
import type { Execution } from './execution.ts'

export async function judge(check: PlannedCheck, execution: Execution): Promise<Result> {
  const [ending] = await Promise.allSettled([execution.run((context) => check.run(context))])
  const { interruption } = execution.calls
  if (interruption?.name === 'CheckSkipped') {
    const { why, message } = interruption as CheckSkipped
    return skippedCheck(check, { why, reason: message, declared: true })
  }
  const error: unknown = interruption ?? (ending.status === 'rejected' ? (ending.reason ?? 'undefined') : undefined)
  if (error instanceof AddonError) return skippedCheck(check, { why: 'not-observable', reason: error.message })
  if (error instanceof CheckSkipped)
    return skippedCheck(check, { why: error.why, reason: error.message, hooks: error.hooks })

  const failures = error === undefined ? [] : [failureOf(error, check, execution)]
  return judgedResult<RunDetails>(check, [...failures, ...execution.findings].map(repeatable), {
    rules: check.rules,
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
  if ((error as Error).name === 'RemoteProcessError') {
    return checkFinding('provider-process-failed', { message: (error as Error).message, after: origin })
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

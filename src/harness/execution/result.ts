// Turns the way a check ended into its result.

import { inspect } from 'node:util'
import { CannotRunError } from '../../base/job.ts'
import type { RunDetails } from '../../report/details/run.ts'
import type { Finding, Result } from '../../report/model.ts'
import { judgedResult } from '../../report/results.ts'
import { checkFinding } from '../codes.ts'
import { type Breach, CheckFailure, GuestFailure } from '../failure.ts'
import { repeatableText } from '../faults/repeatable.ts'
import { reportedSteps } from '../faults/step.ts'
import { notedTrouble } from '../machine.ts'
import { detailsOf, type PlannedCheck, skippedCheck } from '../plan.ts'
import { RemoteProcessError } from '../remote/errors.ts'
import { skipIn } from '../skip.ts'
import { hookThatThrew } from './blame.ts'
import { diagnose, placeOf } from './diagnosis.ts'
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
  const texts = (['message', 'after', 'expected', 'observed', 'hint', 'cause'] as const).flatMap((key) =>
    finding[key] ? [[key, repeatableText(finding[key])] as const] : [],
  )
  return { ...finding, ...Object.fromEntries(texts) }
}

function failureOf(error: unknown, { title, rules }: PlannedCheck, execution: Execution): Finding {
  const { calls, watched } = execution
  const steps = watched && reportedSteps(watched.root, watched.steps)
  if (error instanceof GuestFailure) return error.finding
  const origin = calls.originOf(error)
  if (error instanceof RemoteProcessError) {
    return checkFinding('provider-process-failed', { message: error.message, after: origin })
  }
  const thrown = error instanceof CheckFailure ? error.failure.cause : error
  const hook = hookThatThrew(thrown)
  if (hook) {
    const message = `The adapter's ${hook} failed.`
    return checkFinding('hook-failed', { message, observed: describeError(thrown), ...placeOf(thrown) })
  }
  const expected = origin ? 'it succeeds' : 'a result of the shape that the interface promises'
  const breach: Breach =
    error instanceof CheckFailure ? error.failure : { code: 'unexpected-error', after: origin, expected, cause: error }
  const { code = 'rule-broken', message = title, after = calls.recent, cause, symptom: _, ...rest } = breach
  const observed = cause === undefined ? undefined : describeError(cause)
  const diagnosis = diagnose(breach, rules, execution.settings.plainFaults)
  return checkFinding(code, { message, after, observed, steps, ...rest, ...diagnosis })
}

export function uncaughtFinding(error: unknown, origin?: string): Finding {
  const what =
    origin === 'unhandledRejection' ? 'left a rejected promise unhandled' : 'threw where no caller can catch it'
  const message = `The provider ${what}, which would bring DSH down.`
  return checkFinding('uncaught-error', { message, observed: describeError(error), ...placeOf(error) })
}

/** The error, its causes, and the innermost place in the user's code that it came from. */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return inspect(error)
  const place = error.stack?.split('\n').find((line) => /^\s+at .*[/\\]/.test(line) && !line.includes('node:'))
  const causes = error.cause instanceof Error && error.cause !== error ? `; caused by ${String(error.cause)}` : ''
  return `${String(error)}${causes}${place ? `\n${place.trim()}` : ''}`
}

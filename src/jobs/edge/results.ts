// Turns what was found about a law into a result, with the exceptions that the config declares.

import type { EdgeDetails } from '../../report/details/edge.ts'
import type { Finding, Result } from '../../report/model.ts'
import { judgedResult, skippedResult } from '../../report/results.ts'
import { edgeFinding } from './codes.ts'
import type { LawOutcome } from './law-run.ts'
import type { Violation, LawInfo } from './laws/law.ts'

const NO_LOG =
  'No log could be judged by this law: the edge refuses them all, or changes the times by which events are followed.'

export function resultOf(
  law: LawInfo,
  violations: readonly Violation[],
  details: EdgeDetails = {},
): Result<EdgeDetails> {
  const { hint, exempt } = law
  if (exempt) return skippedResult(law, 'not-applicable', exempt, {})
  const findings = violations.map(({ code, ...members }) => edgeFinding(code, { hint, ...members }))
  return judgedResult(law, findings, details)
}

export function outcomeResult(
  law: LawInfo,
  { logs, violations, changes, coverage, counterexample }: LawOutcome,
): Result<EdgeDetails> {
  if (logs === 0 && !law.exempt) return skippedResult(law, 'not-observable', NO_LOG, {})
  const fixture = counterexample?.isPrivate === false && {
    fixture: { name: counterexample.name, text: counterexample.text },
  }
  return resultOf(law, violations, { logs, ...(changes && { changes }), ...(coverage && { coverage }), ...fixture })
}

/** For a law that judged nothing, where that would otherwise leave the edge with a pass. */
export function failedAsHollow(skipped: Result<EdgeDetails>): Result<EdgeDetails> {
  const hint = 'The law history says why the edge refuses a log.'
  return judgedResult<EdgeDetails>(
    skipped,
    [
      edgeFinding('nothing-judged', {
        message: 'the edge migrates none of the logs, so this law judged nothing',
        hint,
      }),
    ],
    { logs: 0 },
  )
}

/** A declared exception still runs, and fails once the law holds. */
export function withException(result: Result<EdgeDetails>, reason: string | undefined): Result<EdgeDetails> {
  if (reason === undefined || result.details.why === 'not-observable') return result
  if (result.status !== 'failed') {
    const message = 'the config declares an exception to this law, but the edge does not break it'
    return failedException(result, message)
  }
  const findings = result.findings.map((finding): Finding => ({ ...finding, severity: 'note' }))
  return {
    ...result,
    status: 'expected',
    findings,
    details: { ...result.details, declared: true, expectedBecause: reason },
  }
}

export function unknownException(id: string): Result<EdgeDetails> {
  return failedException(
    { id, status: 'failed', findings: [], details: {} },
    'the config declares an exception, but no law has this id',
  )
}

function failedException(result: Result<EdgeDetails>, message: string): Result<EdgeDetails> {
  const { why: _why, ...details } = result.details
  const finding = edgeFinding('exception-unused', { message, hint: "Remove it from the edge's except." })
  return { ...result, status: 'failed', findings: [finding], details }
}

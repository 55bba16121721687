// `checkSession` as an assertion, for any test runner.

import { authorHint } from '../jobs/check-session/author-hints.ts'
import type { CheckSessionOptions } from '../jobs/check-session/check-session.ts'
import type { SessionLike } from '../jobs/check-session/live-session.ts'
import { checkSession } from '../jobs/index.ts'
import type { AuditDetails } from '../report/details/store.ts'
import type { Result } from '../report/model.ts'
import { describeResult } from '../report/reporters/result-text.ts'

/** Rejects unless DSH would store the session, migrate it, open it again and go on with it. Prints any warning. */
export async function assertSession(session: SessionLike, options?: CheckSessionOptions): Promise<void> {
  // Made before the first await, so that its stack starts at the line of the test.
  const caller: { stack?: string } = {}
  Error.captureStackTrace(caller, assertSession)
  const { subject, results } = await checkSession(session, options)
  const result = results[0]!
  // The session is in no file, and a test runner would take "at line 2" for a part of the stack.
  const reworded = result.findings.map(({ line: _line, ...rest }) => ({ ...rest, hint: authorHint(rest) }))
  const findings = describeResult({ ...result, findings: reworded })
  if (findings === '') return
  const text = `Session "${result.id}" ${outcome(result)} in a DSH that writes format v${subject.formatVersion}.\n\n${findings}\n`
  if (result.status === 'passed') return console.warn(text)
  const error = new Error(text)
  error.stack = caller.stack!.replace(/^.*/, () => `${error.name}: ${text}`)
  throw error
}

function outcome({ status, details }: Result<AuditDetails>): string {
  if (status === 'passed') return 'has warnings'
  if (!details.opens) return 'would not open again'
  return details.resumes ? 'would lose events' : 'would open, but could not go on,'
}

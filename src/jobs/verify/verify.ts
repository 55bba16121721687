// The release gate: every job that the config names, as one report.

import { CannotRunError, type JobOptions } from '../../base/job.ts'
import { runParts } from '../../harness/parts.ts'
import type { RunOptions } from '../../harness/run.ts'
import type { Config } from '../../project/config/schema.ts'
import { missingInstrument } from '../../report/coverage.ts'
import { type Part, partFinder, type Report, type Result, withResults } from '../../report/model.ts'
import { skipReason } from '../../report/reporters/result-text.ts'
import { skipFinding } from '../../report/results.ts'
import { jobsOf } from './jobs.ts'

export interface VerifyOptions extends Omit<JobOptions, 'cwd'>, Pick<RunOptions, 'isExpected'> {
  config: Config
  /** In place of the config's `gate.against`. */
  against?: string
  /** How long the user's code may make no progress, in any job. Defaults to 30 s. */
  timeoutMs?: number
}

/**
 * A check that lacks a hook, cannot be observed or is skipped by the adapter fails here, so that only a baseline can
 * excuse it. One that lacks only the tracer or the server's address stays skipped.
 */
export async function verify({ config, against, ...options }: VerifyOptions): Promise<Report> {
  const jobs = jobsOf(config, against)
  if (jobs.length === 0) {
    const cause = config.file
      ? `${config.file} names no job`
      : `there is no conformance.config.* in ${config.dir} or above`
    throw new CannotRunError(`Nothing to verify: ${cause}. Give the config adapters, gate, edges or release.`)
  }

  const report = await runParts('verify', jobs, { ...options, cwd: config.dir })
  const partOf = partFinder(report)
  return withResults(
    report,
    report.results.map((result) => strict(result, partOf(result))),
  )
}

function strict(result: Result, { command }: Part): Result {
  const { why, hooks, declared } = result.details
  if (result.status !== 'skipped' || why === undefined || missingInstrument(result)) return result
  if (why === 'not-applicable' && !(declared && command === 'run')) return result
  const remedy = hooks?.length ? `Give the adapter ${hooks.join(' or ')}, or accept` : 'Accept'
  const message = `This did not run (${skipReason(result)})`
  const hint = `${remedy} the gap in the baseline with --update-baseline.`
  return {
    ...result,
    status: 'failed',
    findings: [skipFinding(why, { severity: 'error', message, hint }), ...result.findings],
  }
}

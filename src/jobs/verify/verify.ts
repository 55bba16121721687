// The release gate: every job that the config names, as one report.

import { CannotRunError, type JobOptions } from '../../base/job.ts'
import type { Config } from '../../project/config/schema.ts'
import { createReport, PROJECT_COMMANDS, type Report, type Result } from '../../report/model.ts'
import { skipReason } from '../../report/reporters/result-text.ts'
import { skipFinding } from '../../report/results.ts'
import { describeSelection, NothingSelectedError, patternsBelow } from '../../report/selection.ts'
import { type ConfiguredJob, jobsOf } from './jobs.ts'

export interface VerifyOptions extends Omit<JobOptions, 'cwd'> {
  config: Config
}

interface Ran {
  prefix: string
  report: Report
}

/** A check that lacks a hook or cannot be observed fails here, so that only a baseline can excuse it. */
export async function verify({ config, ...options }: VerifyOptions): Promise<Report> {
  const jobs = jobsOf(config)
  if (jobs.length === 0) {
    const cause = config.file
      ? `${config.file} names no job`
      : `there is no conformance.config.* in ${config.dir} or above`
    throw new CannotRunError(`Nothing to verify: ${cause}. Give the config adapters, gate, edges or release.`)
  }

  const ran: Ran[] = []
  for (const job of jobs) {
    const report = await runJob(job, { ...options, cwd: config.dir })
    if (report) ran.push({ prefix: job.prefix, report })
  }
  const results = ran.flatMap(({ prefix, report }) =>
    report.results.map((result) => strict({ ...result, id: prefix + result.id })),
  )
  if (results.length === 0) {
    const prefixes = jobs.map(({ prefix }) => prefix).join(', ')
    throw new NothingSelectedError(`Nothing is selected. Ids in verify start with ${prefixes}.`)
  }

  const parts = ran.map(({ prefix, report: { command, subject } }) => ({ prefix, command, subject }))
  const name = [...new Set(parts.map(({ command }) => command))].join(', ')
  const ids = ran.flatMap(({ prefix, report }) => report.selection?.shard?.ids.map((id) => prefix + id) ?? [])
  return { ...createReport('verify', { name }, results, describeSelection(options, ids)), parts }
}

/** Nothing, if `only` selects nothing of this job. */
async function runJob({ prefix, run }: ConfiguredJob, options: JobOptions): Promise<Report | undefined> {
  const { shard, onProgress } = options
  const only = options.only?.length ? patternsFor(prefix, options.only) : undefined
  if (only?.length === 0) return undefined
  try {
    return await run({
      ...options,
      only,
      shard: shard && { ...shard, mayBeEmpty: true },
      onProgress: onProgress && ((progress) => onProgress({ ...progress, id: prefix + progress.id })),
    })
  } catch (error) {
    if (only && error instanceof NothingSelectedError) return undefined
    throw error
  }
}

/** A pattern that does not start with a command may also be written for the job's own ids. */
function patternsFor(prefix: string, patterns: readonly string[]): string[] {
  const namesJob = (pattern: string) => PROJECT_COMMANDS.some((command) => pattern.split('/')[0] === command)
  return patterns.flatMap((pattern) => [...patternsBelow(prefix, pattern), ...(namesJob(pattern) ? [] : [pattern])])
}

function strict(result: Result): Result {
  const { why, hooks } = result.details
  if (result.status !== 'skipped' || (why !== 'needs-hook' && why !== 'not-observable')) return result
  const remedy = hooks?.length ? `Give the adapter ${hooks.join(' or ')}, or accept` : 'Accept'
  const message = `This did not run (${skipReason(result)})`
  const hint = `${remedy} the gap in the baseline with --update-baseline.`
  return {
    ...result,
    status: 'failed',
    findings: [skipFinding(why, { severity: 'error', message, hint }), ...result.findings],
  }
}

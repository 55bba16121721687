// The jobs behind `run` and `list`.

import { once } from 'node:events'
import { CannotRunError, DEFAULT_SEED, type JobOptions } from '../base/job.ts'
import { requireZstd } from '../logs/bytes/zstd.ts'
import { loadConfig } from '../project/config/load.ts'
import type { Config } from '../project/config/schema.ts'
import type { ListDetails, RunDetails } from '../report/details/run.ts'
import { createReport, type Details, type Report, type Result } from '../report/model.ts'
import { describeCause } from '../report/reporters/result-text.ts'
import { isError } from '../report/results.ts'
import { select, type Narrowing } from '../report/selection.ts'
import { inRunningOrder } from './order.ts'
import { adapterJobs, runParts } from './parts.ts'
import { type CheckOutline, listedCheck, skippedCheck } from './plan.ts'
import { Runner, type RunnerOptions } from './runner.ts'

export interface ListOptions extends JobOptions, Pick<RunnerOptions, 'adapter'> {
  /** Without `adapter`, its adapters are the subject, or else the reference. Defaults to the config nearest to `cwd`. */
  config?: Config
}

export interface RunOptions extends ListOptions, RunnerOptions {
  /** Ends the run at the first failure that is not expected. The checks that are left are skipped as `not-run`. */
  bail?: boolean
  /** Whether a baseline expects a failure, which it is given as a report of that one result. */
  isExpected?: (report: Report) => boolean
}

const NOT_RUN = { why: 'not-run', reason: 'The run ended at its first failure.' } as const

/** Judges a provider. Throws `CannotRunError` when its adapter does not load or cannot be used. */
export function runSuites(options: RunOptions = {}): Promise<Report<RunDetails>> {
  const bailing = new AbortController()
  return forEachAdapter('run', options, (options) => runOne(options, bailing))
}

/** Every check that the adapter would get, as skipped since none is run, with its rules and needs. */
export function listChecks(options: ListOptions = {}): Promise<Report<ListDetails>> {
  return forEachAdapter('list', options, async (options) => {
    const { subject, checks } = await withRunner(options, (runner) => runner.plan())
    const { selected, selection } = selectChecks(checks, options)
    return createReport('list', subject, selected.map(listedCheck), selection)
  })
}

/** By id, or by a rule that they cite. */
export function selectChecks(
  checks: readonly CheckOutline[],
  options: Narrowing & Pick<RunOptions, 'debug'>,
): ReturnType<typeof select<CheckOutline>> {
  if (options.debug && !options.only?.length)
    throw new CannotRunError('--debug keeps the storage of each check. Say which checks to run, with --only.')
  return select(
    checks,
    ({ id }) => id,
    options,
    ({ rules = [] }) => rules,
  )
}

async function forEachAdapter<Own extends Details>(
  command: string,
  options: RunOptions,
  job: (options: RunOptions) => Promise<Report<Own>>,
): Promise<Report<Own>> {
  if (options.adapter !== undefined) return job(options)
  const { adapters = [], dir: cwd } = options.config ?? (await loadConfig(options.cwd ?? '.'))
  if (adapters.length <= 1) return job({ ...options, cwd, adapter: adapters[0] })
  return runParts(command, adapterJobs(adapters, job), { ...options, cwd })
}

function runOne(options: RunOptions, bailing: AbortController): Promise<Report<RunDetails>> {
  const { seed = DEFAULT_SEED, exhaustive } = options
  return withRunner(options, async (runner) => {
    const { subject: planned, checks } = await runner.plan()
    const subject = { ...planned, seed, ...(exhaustive && { exhaustive }) }
    const { selected, selection } = selectChecks(checks, options)
    if (selected.some(({ id, skip }) => id.endsWith('/zstd') && !skip)) requireZstd()
    const ended = new Map<string, Result<RunDetails>>()
    const runCheck = async (check: CheckOutline): Promise<void> => {
      const result = await runner.run(check)
      if (bailing.signal.aborted) return
      const { id, status, findings } = result
      const failed = status === 'failed'
      const isNews = failed && !options.isExpected?.(createReport('run', subject, [result], { only: [id] }))
      const problem = isNews ? describeCause(findings.find(isError)!) : undefined
      ended.set(id, result)
      options.onProgress?.({ done: ended.size, total: selected.length, id, failed, ...(problem && { problem }) })
      if (isNews && options.bail) bailing.abort()
    }
    if (!bailing.signal.aborted)
      await Promise.race([once(bailing.signal, 'abort'), Promise.all(inRunningOrder(selected).map(runCheck))])
    const cleanupFailures = await runner.close()
    const judged = selected.map((check) => ended.get(check.id) ?? skippedCheck(check, check.skip ?? NOT_RUN))
    const results = [
      ...judged.map((result) => (ended.has(result.id) ? runner.amended(result) : result)),
      ...cleanupFailures,
    ]
    return createReport('run', subject, results, selection)
  })
}

/** Closes the runner however `use` ends, and at once when the signal aborts. */
export async function withRunner<T>(options: RunOptions, use: (runner: Runner) => Promise<T>): Promise<T> {
  const { signal } = options
  const runner = await Runner.open(options)
  let abort!: () => void
  const aborted = new Promise<never>((_resolve, reject) => (abort = () => reject(signal?.reason)))
  signal?.addEventListener('abort', abort)
  try {
    signal?.throwIfAborted()
    return await Promise.race([use(runner), aborted])
  } finally {
    await runner.close()
    signal?.removeEventListener('abort', abort)
  }
}

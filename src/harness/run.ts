// The jobs behind `run` and `list`.

import { DEFAULT_SEED, type JobOptions } from '../base/job.ts'
import { requireZstd } from '../logs/bytes/zstd.ts'
import { loadConfig } from '../project/config/load.ts'
import type { Config } from '../project/config/schema.ts'
import type { ListDetails, RunDetails } from '../report/details/run.ts'
import { createReport, type Details, type Report } from '../report/model.ts'
import { select } from '../report/selection.ts'
import { adapterJobs, runParts } from './parts.ts'
import { listedCheck } from './plan.ts'
import { Runner, type RunnerOptions } from './runner.ts'

export interface ListOptions extends JobOptions, Pick<RunnerOptions, 'adapter'> {
  /** Without `adapter`, its adapters are the subject, or else the reference. Defaults to the config nearest to `cwd`. */
  config?: Config
}

export interface RunOptions extends ListOptions, RunnerOptions {}

/** Judges a provider. Throws `CannotRunError` when its adapter does not load or cannot be used. */
export function runSuites(options: RunOptions = {}): Promise<Report<RunDetails>> {
  return forEachAdapter('run', options, runOne)
}

/** Every check that the adapter would get, as skipped since none is run, with its rules and needs. */
export function listChecks(options: ListOptions = {}): Promise<Report<ListDetails>> {
  return forEachAdapter('list', options, async (options) => {
    const { subject, checks } = await withRunner(options, (runner) => runner.plan())
    const { selected, selection } = select(checks, ({ id }) => id, options)
    return createReport('list', subject, selected.map(listedCheck), selection)
  })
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

function runOne(options: RunOptions): Promise<Report<RunDetails>> {
  const { seed = DEFAULT_SEED, exhaustive } = options
  return withRunner(options, async (runner) => {
    const { subject, checks } = await runner.plan()
    const { selected, selection } = select(checks, ({ id }) => id, options)
    if (selected.some(({ id, skip }) => id.endsWith('/zstd') && !skip)) requireZstd()
    let done = 0
    const ended = await Promise.all(
      selected.map(async (check) => {
        const result = await runner.run(check)
        options.onProgress?.({
          done: ++done,
          total: selected.length,
          id: result.id,
          failed: result.status === 'failed',
        })
        return result
      }),
    )
    const cleanupFailures = await runner.close()
    const results = [...ended.map((result) => runner.amended(result)), ...cleanupFailures]
    return createReport('run', { ...subject, seed, ...(exhaustive && { exhaustive }) }, results, selection)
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

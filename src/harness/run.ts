// The jobs behind `run` and `list`.

import { DEFAULT_SEED, type JobOptions } from '../base/job.ts'
import { requireZstd } from '../logs/bytes/zstd.ts'
import { createReport, type Report } from '../report/model.ts'
import { select } from '../report/selection.ts'
import { Runner, type RunnerOptions } from './runner.ts'

export interface RunOptions extends JobOptions, RunnerOptions {}

export type ListOptions = JobOptions & Pick<RunnerOptions, 'adapter'>

/** Judges a provider. Throws `CannotRunError` when its adapter does not load or cannot be used. */
export async function runSuites(options: RunOptions = {}): Promise<Report> {
  const { seed = DEFAULT_SEED, exhaustive } = options
  return withRunner(options, async (runner) => {
    const { subject, checks } = await runner.plan()
    const { selected, selection } = select(checks, ({ id }) => id, options)
    if (selected.some(({ id, details }) => id.endsWith('/zstd') && !details.why)) requireZstd()
    let done = 0
    const ended = await Promise.all(
      selected.map(async (planned) => {
        const result = await runner.run(planned)
        options.onProgress?.({ done: ++done, total: selected.length, id: result.id })
        return result
      }),
    )
    const cleanupFailures = await runner.close()
    const results = [...ended.map((result) => runner.amended(result)), ...cleanupFailures]
    return createReport('run', { ...subject, seed, ...(exhaustive && { exhaustive }) }, results, selection)
  })
}

/** Every check that the adapter would get, as skipped since none is run, with its rules and needs. */
export function listChecks(options: ListOptions = {}): Promise<Report> {
  return withRunner(options, async (runner) => {
    const { subject, checks } = await runner.plan()
    const { selected, selection } = select(checks, ({ id }) => id, options)
    return createReport('list', subject, selected, selection)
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

// The jobs behind `run` and `list`.

import type { JobOptions } from '../report/job.ts'
import { createReport, type Report, type Result } from '../report/model.ts'
import { select } from '../report/selection.ts'
import { DEFAULT_SEED, Runner, type RunnerOptions } from './runner.ts'

export interface RunOptions extends JobOptions, RunnerOptions {
  /** Stops at the first failure. The report then holds only the checks that had ended. */
  bail?: boolean
}

export type ListOptions = JobOptions & Pick<RunnerOptions, 'adapter'>

/** Judges a provider. Throws `CannotRunError` when its adapter does not load or cannot be used. */
export async function runSuites(options: RunOptions = {}): Promise<Report> {
  const { seed = DEFAULT_SEED, exhaustive } = options
  return withRunner(options, async (runner) => {
    const { subject, checks } = await runner.plan()
    const { selected, selection } = select(checks, ({ id }) => id, options)
    const ended = await runAll(runner, selected, options)
    await runner.close()
    const results = selected.flatMap(({ id }) => ended.get(id) ?? []).map((result) => runner.amended(result))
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

function runAll(runner: Runner, checks: readonly Result[], { bail, onProgress }: RunOptions) {
  const ended = new Map<string, Result>()
  return new Promise<Map<string, Result>>((resolve, reject) => {
    const record = (result: Result) => {
      ended.set(result.id, result)
      onProgress?.({ done: ended.size, total: checks.length, id: result.id })
      if (ended.size === checks.length || (bail && result.status === 'failed')) resolve(new Map(ended))
    }
    if (checks.length === 0) resolve(ended)
    for (const check of checks) runner.run(check).then(record).catch(reject)
  })
}

async function withRunner(options: RunOptions, use: (runner: Runner) => Promise<Report>): Promise<Report> {
  const { signal } = options
  const runner = await Runner.open(options)
  let abort!: () => void
  const aborted = new Promise<never>((_resolve, reject) => (abort = () => reject(signal?.reason)))
  signal?.addEventListener('abort', abort)
  try {
    signal?.throwIfAborted()
    const report = await Promise.race([use(runner), aborted])
    await runner.close()
    return report
  } catch (error) {
    // The first error is the one to report, even if cleaning up fails as well.
    await runner.close().catch(() => {})
    throw error
  } finally {
    signal?.removeEventListener('abort', abort)
  }
}

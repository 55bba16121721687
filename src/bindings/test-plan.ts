// A job as a list of tests, in the terms that every test runner has.

import { resolve } from 'node:path'
import type { JobOptions } from '../base/job.ts'
import {
  amount,
  anyObject,
  checkOptions,
  either,
  flag,
  JOB_OPTIONS,
  limits,
  type OptionRules,
  text,
  texts,
  targetOption,
} from '../base/options.ts'
import { listedCheck } from '../harness/plan.ts'
import { selectChecks, withRunner } from '../harness/run.ts'
import { Runner, type RunnerHost, type RunnerOptions } from '../harness/runner.ts'
import type { AdapterName } from '../harness/source.ts'
import { gate } from '../jobs/gate/gate.ts'
import type { GateOptions } from '../jobs/gate/options.ts'
import { fixtureIds } from '../jobs/gate/plan.ts'
import { loadConfig } from '../project/config/load.ts'
import type { Config } from '../project/config/schema.ts'
import { applyBaseline } from '../report/baseline/apply.ts'
import { type BaselineEntry, readBaseline } from '../report/baseline/file.ts'
import { createReport, type Report, type Result } from '../report/model.ts'
import { requireJudged } from '../report/outcome.ts'
import { describeResult } from '../report/reporters/result-text.ts'

interface BindingOptions extends Pick<JobOptions, 'cwd' | 'only' | 'jobs'> {
  /** Defaults to the config's. */
  baseline?: string
}

export interface ProviderTestOptions extends BindingOptions, Omit<RunnerOptions, 'adapter'> {}
export interface FixtureTestOptions
  extends BindingOptions, Pick<GateOptions, 'paths' | 'catalog' | 'target' | 'limits'> {}

export interface TestPlan {
  /** `run` rejects for a failure, and gives the reason for a skip. The tests may run at the same time. */
  tests: { name: string; run(): Promise<string | undefined> }[]
  /** Cleans up, and rejects for a fault of the run that belongs to no test. */
  finish(this: void): Promise<void>
}

const { cwd, only, jobs, seed } = JOB_OPTIONS
const SHARED: OptionRules<BindingOptions> = { cwd, only, jobs, baseline: text }
const PROVIDER_OPTIONS: OptionRules<ProviderTestOptions> = {
  ...SHARED,
  seed,
  exhaustive: flag,
  timeoutMs: amount,
  debug: flag,
}
const FIXTURE_OPTIONS: OptionRules<FixtureTestOptions> = {
  ...SHARED,
  paths: texts,
  catalog: either(text, anyObject),
  target: targetOption,
  limits,
}

export const NO_TEST_RAN =
  'Nothing was judged: the name filter selects no test of this file. To run only other tests, name their files too.'

export async function providerTests(
  adapter: AdapterName,
  options: ProviderTestOptions,
  host?: RunnerHost,
): Promise<TestPlan> {
  checkOptions('testProvider', PROVIDER_OPTIONS, options)
  const { entries } = await projectOf(options)
  const { subject: planned, checks } = await withRunner({ ...options, adapter, debug: false }, (runner) =>
    runner.plan(),
  )
  const subject = { ...planned, ...(options.exhaustive && { exhaustive: true }) }
  const { selected, selection } = selectChecks(checks, options)
  const judged = (results: Result[]) => applyBaseline(createReport('run', subject, results, selection), entries)
  const ended: Result[] = []
  // Opened by the first test that runs, because a runner that filters them all out never calls `finish`.
  let opening: Promise<Runner> | undefined

  return {
    tests: selected.map((check) => ({
      name: `${check.id}: ${check.title}`,
      async run() {
        const runner = await (opening ??= Runner.open({ ...options, adapter }, host))
        const result = await runner.run(check)
        ended.push(result)
        return conclude(judged([result]).results[0]!)
      },
    })),
    async finish() {
      const runner = await opening
      const cleanupFailures = (await runner?.close()) ?? []
      const late = ended.map((result) => runner!.amended(result)).filter((result) => !ended.includes(result))
      const orphans = judged(selected.map(listedCheck)).results.slice(selected.length)
      throwFailures([...judged(late).results.slice(0, late.length), ...orphans, ...cleanupFailures])
      // A filter may leave one plan no test while it selects from another. The binding sees to it that some test ran.
      if (ended.length > 0) requireJudged(createReport('run', subject, ended))
    },
  }
}

export async function fixtureTests(options: FixtureTestOptions): Promise<TestPlan> {
  checkOptions('testFixtures', FIXTURE_OPTIONS, options)
  const { config, entries } = await projectOf(options)
  const ids = new Set(await fixtureIds({ ...options, config }))
  let judging: Promise<Map<string, Result>> | undefined
  const byId = ({ results }: Report) => new Map(results.map((result) => [result.id, result]))
  const results = () =>
    (judging ??= gate({ ...options, config }).then((report) => byId(applyBaseline(report, entries))))
  const ended: Result[] = []

  return {
    tests: [...ids].map((id) => ({
      name: id,
      async run() {
        const result = (await results()).get(id)!
        ended.push(result)
        return conclude(result)
      },
    })),
    async finish() {
      if (!judging) return
      throwFailures([...(await judging).values()].filter(({ id }) => !ids.has(id)))
      requireJudged(createReport('gate', { name: 'fixtures' }, ended))
    },
  }
}

async function projectOf({
  cwd = '.',
  baseline,
}: BindingOptions): Promise<{ config: Config; entries: BaselineEntry[] }> {
  const config = await loadConfig(cwd)
  const file = baseline === undefined ? config.baseline && resolve(config.dir, config.baseline) : resolve(cwd, baseline)
  return { config, entries: file ? await readBaseline(file) : [] }
}

/** A failure that the baseline expects shows as skipped, with its reason: it did not pass. */
function conclude(result: Result): string | undefined {
  throwFailures([result])
  return result.status === 'passed' ? undefined : describeResult(result)
}

function throwFailures(results: readonly Result[]): void {
  const failed = results.filter(({ status }) => status === 'failed')
  if (failed.length === 0) return
  const error = new Error(failed.map((result) => `${result.id}\n${describeResult(result)}`).join('\n\n'))
  // The stack would point into this package, and say nothing about the provider or fixture.
  error.stack = `${error.name}: ${error.message}`
  throw error
}

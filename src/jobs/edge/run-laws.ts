// Runs laws over our logs, the user's fixtures and each law's own probes.

import { resolve } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import type { EdgeDetails } from '../../report/details/edge.ts'
import type { Finding, Result } from '../../report/model.ts'
import { discoverFixtures, expandPaths, type Fixture } from '../gate/fixtures/discovery.ts'
import { userLog } from './cases/history.ts'
import type { NamedLog } from './cases/logs.ts'
import { TestCase } from './cases/test-case.ts'
import { edgeFinding } from './codes.ts'
import { saveCounterexample } from './counterexample.ts'
import { LawRun } from './law-run.ts'
import type { Law } from './laws/law.ts'
import type { EdgeOptions, Runnable } from './prepare.ts'
import { outcomeResult } from './results.ts'

export async function runLaws(laws: Law[], runnable: Runnable, options: EdgeOptions): Promise<Result<EdgeDetails>[]> {
  const { subject } = runnable
  const { signal } = options
  const runs = laws.map((law) => new LawRun(law))
  const active = runs.filter(({ law }) => !law.exempt)
  const onHistory = active.filter(({ law }) => !law.probes)
  const leftOut: string[] = []
  for await (const log of onHistory.length > 0 ? historyOf(runnable, options, leftOut) : []) {
    const testCase = new TestCase(subject, log)
    for (const run of onHistory) run.add(testCase)
  }
  for (const run of active) {
    await setImmediate(undefined, { signal })
    for (const log of run.law.probes ?? []) run.add(new TestCase(subject, log))
  }

  const results: Result<EdgeDetails>[] = []
  for (const run of runs) {
    await setImmediate(undefined, { signal })
    const outcome = run.finish(subject)
    const result = outcomeResult(run.law, outcome)
    if (result.id === 'history' && leftOut.length > 0) result.findings.push(leftOutNote(leftOut, subject.from))
    if (outcome.counterexample && options.save !== undefined)
      result.findings.push(saveCounterexample(outcome.counterexample, result.id, options.save, options.cwd))
    results.push(result)
  }
  return results
}

/** Our logs, and then the user's, one at a time. Those that are no history of this edge are added to `leftOut`. */
async function* historyOf(
  { subject, history }: Runnable,
  options: EdgeOptions,
  leftOut: string[],
): AsyncGenerator<NamedLog> {
  const all = [...history, ...(await userFixtures(options))]
  for (const [index, each] of all.entries()) {
    await setImmediate()
    options.signal?.throwIfAborted()
    const [id, log] = 'rows' in each ? [each.name, each] : [each.id, await userLog(subject, each)]
    if (log) yield log
    else leftOut.push(id)
    options.onProgress?.({ done: index + 1, total: all.length, id })
  }
}

async function userFixtures({ paths = [], config, cwd = '.' }: EdgeOptions): Promise<Fixture[]> {
  const dir = config?.dir ?? resolve(cwd)
  const configured = config?.gate && (config.gate.paths ?? ['.'])
  const roots = await (paths.length > 0 ? expandPaths(paths, resolve(cwd)) : expandPaths(configured ?? [], dir))
  return discoverFixtures(roots, { dir, exclude: config?.gate?.exclude })
}

function leftOutNote(ids: string[], from: number): Finding {
  const message = `${ids.length} of your fixtures were left out, as newer than v${from} or not sound in it, such as ${ids[0]}`
  return edgeFinding('fixtures-left-out', { message, hint: 'The gate says why a fixture does not restore.' })
}

// The `edge` job: holds one edge to the laws of an edge.

import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { discoverFixtures, expandPaths, type Fixture, idOf } from '../../gate/fixtures/discovery.ts'
import { createReport, type Finding, type Report, type Result } from '../../report/model.ts'
import { skippedResult } from '../../report/results.ts'
import { select } from '../../report/selection.ts'
import { errnoOf } from '../../storage/errors.ts'
import { type Counterexample, LawRun } from './law-run.ts'
import { lawsFor } from './laws/index.ts'
import type { Law } from './laws/law.ts'
import { type EdgeOptions, prepare, type Prepared } from './prepare.ts'
import { outcomeResult, resultOf, unknownException, withException } from './results.ts'
import { userLog } from './cases/history.ts'
import type { NamedLog } from './cases/logs.ts'
import { TestCase } from './cases/test-case.ts'

type Runnable = NonNullable<Prepared['runnable']>

const NOT_RUN = { id: 'history', title: 'the laws that are judged by running the edge' }

/** Rejects with `CannotRunError` when there is no edge to judge, or no chain to stack it on. */
export async function checkEdge(options: EdgeOptions): Promise<Report> {
  const { reported, settings, staticLaws, runnable } = await prepare(options)
  const except = new Map(Object.entries(settings.except ?? {}))
  const laws = runnable ? await lawsFor(runnable.subject) : []
  const settled = staticLaws.map((law) => resultOf(law, law.violations))
  if (!runnable)
    settled.push(skippedResult(NOT_RUN, 'not-observable', 'The edge cannot be run until its metadata holds.'))

  const ids = [...settled, ...laws].map(({ id }) => id)
  const unknownIds = runnable ? [...except.keys()].filter((id) => !ids.includes(id)) : []
  const { selected, selection } = select([...ids, ...unknownIds], (id) => id, options)
  const ran = runnable
    ? await runLaws(
        laws.filter(({ id }) => selected.includes(id)),
        runnable,
        options,
      )
    : []
  const results = [...settled, ...ran].map((result) => withException(result, except.get(result.id)))
  // An edge that cannot be run fails, whichever of its laws were asked for.
  const isShown = ({ id, status }: Result): boolean =>
    selected.includes(id) || (!runnable && !options.shard && status === 'failed')
  return createReport('edge', reported, [...results, ...unknownIds.map(unknownException)].filter(isShown), selection)
}

async function runLaws(laws: Law[], runnable: Runnable, options: EdgeOptions): Promise<Result[]> {
  const { subject } = runnable
  const runs = laws.map((law) => new LawRun(law))
  const active = runs.filter(({ law }) => !law.exempt)
  const onHistory = active.filter(({ law }) => !law.probes)
  const leftOut: string[] = []
  for await (const log of onHistory.length > 0 ? historyOf(runnable, options, leftOut) : []) {
    const testCase = new TestCase(subject, log)
    for (const run of onHistory) run.add(testCase)
  }
  for (const run of active) for (const log of run.law.probes ?? []) run.add(new TestCase(subject, log))

  const results: Result[] = []
  for (const run of runs) {
    await pause(options)
    const outcome = run.finish(subject)
    const result = outcomeResult(run.law, outcome)
    if (result.id === 'history' && leftOut.length > 0) result.findings.push(leftOutNote(leftOut, subject.from))
    if (outcome.counterexample && options.save !== undefined)
      result.findings.push(save(result.id, outcome.counterexample, options))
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
    await pause(options)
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

async function pause({ signal }: EdgeOptions): Promise<void> {
  await setImmediate()
  signal?.throwIfAborted()
}

function leftOutNote(ids: string[], from: number): Finding {
  const message = `${ids.length} of your fixtures were left out, as newer than v${from} or not sound in it, such as ${ids[0]}`
  return { severity: 'note', code: 'fixtures-left-out', message, hint: 'The gate says why a fixture does not restore.' }
}

function save(id: string, { name, text }: Counterexample, { save: folder = '.', cwd = '.' }: EdgeOptions): Finding {
  const path = join(resolve(cwd, folder), id.replaceAll('/', '-'), name)
  const file = idOf(path, resolve(cwd))
  try {
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(path, text, { flag: 'wx' })
    return { severity: 'warning', code: 'fixture-saved', message: `the log is saved as ${file}` }
  } catch (error) {
    return { severity: 'warning', code: 'fixture-not-saved', message: `${file} was not written: ${errnoOf(error)}` }
  }
}

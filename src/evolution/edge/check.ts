// The `edge` job: holds one edge to the laws of an edge.

import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { discoverFixtures, expandPaths, type Fixture, idOf } from '../../gate/fixtures/discovery.ts'
import { createReport, type Finding, type Report, type Result } from '../../report/model.ts'
import { skippedResult } from '../../report/results.ts'
import { select } from '../../report/selection.ts'
import { errnoOf } from '../../storage/errors.ts'
import { type Counterexample, Hearing } from './hearing.ts'
import { lawsFor } from './laws/index.ts'
import type { Law } from './laws/law.ts'
import { type EdgeOptions, prepare, type Prepared } from './prepare.ts'
import { heardResult, resultOf, strayException, withException } from './results.ts'
import { userLog } from './trial/history.ts'
import type { NamedLog } from './trial/logs.ts'
import { Trial } from './trial/trial.ts'

type Runnable = NonNullable<Prepared['runnable']>

const NOT_RUN = { id: 'history', title: 'the laws that are judged by running the edge' }

/** Rejects with `CannotRunError` when there is no edge to judge, or no chain to stack it on. */
export async function checkEdge(options: EdgeOptions): Promise<Report> {
  const { reported, settings, inspections, runnable } = await prepare(options)
  const except = new Map(Object.entries(settings.except ?? {}))
  const laws = runnable ? await lawsFor(runnable.subject) : []
  const settled = inspections.map((law) => resultOf(law, law.breaches))
  if (!runnable)
    settled.push(skippedResult(NOT_RUN, 'not-observable', 'The edge cannot be run until its metadata holds.'))

  const ids = [...settled, ...laws].map(({ id }) => id)
  const strays = runnable ? [...except.keys()].filter((id) => !ids.includes(id)) : []
  const { selected, selection } = select([...ids, ...strays], (id) => id, options)
  const heard = runnable
    ? await hear(
        laws.filter(({ id }) => selected.includes(id)),
        runnable,
        options,
      )
    : []
  const results = [...settled, ...heard].map((result) => withException(result, except.get(result.id)))
  // An edge that cannot be run fails, whichever of its laws were asked for.
  const isShown = ({ id, status }: Result): boolean =>
    selected.includes(id) || (!runnable && !options.shard && status === 'failed')
  return createReport('edge', reported, [...results, ...strays.map(strayException)].filter(isShown), selection)
}

async function hear(laws: Law[], runnable: Runnable, options: EdgeOptions): Promise<Result[]> {
  const { subject } = runnable
  const hearings = laws.map((law) => new Hearing(law))
  const active = hearings.filter(({ law }) => !law.exempt)
  const onHistory = active.filter(({ law }) => !law.probes)
  const leftOut: string[] = []
  for await (const log of onHistory.length > 0 ? historyOf(runnable, options, leftOut) : []) {
    const trial = new Trial(subject, log)
    for (const hearing of onHistory) hearing.hear(trial)
  }
  for (const hearing of active) for (const log of hearing.law.probes ?? []) hearing.hear(new Trial(subject, log))

  const results: Result[] = []
  for (const hearing of hearings) {
    await pause(options)
    const heard = hearing.close(subject)
    const result = heardResult(hearing.law, heard)
    if (result.id === 'history' && leftOut.length > 0) result.findings.push(leftOutNote(leftOut, subject.from))
    if (heard.counterexample && options.save !== undefined)
      result.findings.push(save(result.id, heard.counterexample, options))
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

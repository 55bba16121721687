// Runs laws over our logs, the user's fixtures and each law's own probes.

import { resolve } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { groupBy } from '../../base/collections.ts'
import { shownName } from '../../base/privacy/names.ts'
import { Outputs } from '../../logs/outputs.ts'
import type { EdgeDetails } from '../../report/details/edge.ts'
import type { Finding, Result } from '../../report/model.ts'
import { discoverFixtures, expandPaths, type Fixture, requireFixturesIn } from '../gate/fixtures/discovery.ts'
import { borrowsFixture } from '../gate/scenarios.ts'
import { type LeftOut, userLog } from './cases/history.ts'
import type { NamedLog } from './cases/logs.ts'
import { TestCase } from './cases/test-case.ts'
import { edgeFinding } from './codes.ts'
import { saveCounterexample, type SavePlace } from './counterexample.ts'
import { LawRun } from './law-run.ts'
import type { Law } from './laws/law.ts'
import type { EdgeOptions, Runnable } from './prepare.ts'
import { outcomeResult } from './results.ts'
import type { EdgeSubject } from './subject/subject.ts'

export interface LawResults {
  results: Result<EdgeDetails>[]
  /** The ids of the laws over the history that judged nothing, because the edge migrated none of it. */
  starved: string[]
}

export async function runLaws(laws: Law[], runnable: Runnable, options: EdgeOptions): Promise<LawResults> {
  const { subject, history } = runnable
  const { signal } = options
  const place = savePlaceOf(options)
  const fixtures = await userFixtures(options)
  const runs = laws.map((law) => new LawRun(law))
  const active = runs.filter(({ law }) => !law.exempt)
  const onHistory = active.filter(({ law }) => !law.probes)
  const leftOut: LeftOut[] = []
  for await (const log of onHistory.length > 0 ? historyOf(subject, [...history, ...fixtures], options, leftOut) : []) {
    const testCase = new TestCase(subject, log)
    for (const run of onHistory) if (!log.isTalk || run.law.takesTalks) run.add(testCase)
  }
  for (const run of active) {
    await setImmediate(undefined, { signal })
    for (const log of run.law.probes ?? []) run.add(new TestCase(subject, log))
  }

  const results: Result<EdgeDetails>[] = []
  const starved: string[] = []
  // Fixtures that were named for this run are its subject. The config's may all be of the new format.
  const isHollow = Boolean(options.paths?.length) && leftOut.length === fixtures.length
  for (const run of runs) {
    await setImmediate(undefined, { signal })
    const outcome = run.finish(subject)
    const result = outcomeResult(run.law, outcome)
    if (run === onHistory[0] && leftOut.length > 0) {
      result.findings.push(...leftOutFindings(leftOut, subject.from, isHollow))
      if (isHollow) result.status = 'failed'
    }
    if (onHistory.includes(run) && outcome.logs === 0 && !outcome.hasMigrated) starved.push(result.id)
    if (outcome.counterexample && place)
      result.findings.push(await saveCounterexample(outcome.counterexample, result.id, place))
    results.push(result)
  }
  return { results, starved }
}

function savePlaceOf({ save, cwd = '.' }: EdgeOptions): SavePlace | undefined {
  if (save === undefined) return undefined
  const place = {
    folder: resolve(cwd, save),
    outputs: new Outputs('fixtures', { areFixtures: true }),
    cwd: resolve(cwd),
  }
  place.outputs.check(place.folder)
  return place
}

/** Our logs, and then the user's, one at a time. Those that are no history of this edge are added to `leftOut`. */
async function* historyOf(
  subject: EdgeSubject,
  all: (NamedLog | Fixture)[],
  options: EdgeOptions,
  leftOut: LeftOut[],
): AsyncGenerator<NamedLog> {
  for (const [index, each] of all.entries()) {
    await setImmediate()
    options.signal?.throwIfAborted()
    const [id, log] = 'rows' in each ? [each.name, each] : [each.id, await userLog(subject, each)]
    if ('rows' in log) yield log
    else leftOut.push(log)
    options.onProgress?.({ done: index + 1, total: all.length, id })
  }
}

async function userFixtures({ paths = [], config, cwd = '.' }: EdgeOptions): Promise<Fixture[]> {
  const dir = config?.dir ?? resolve(cwd)
  const [named, base] = paths.length > 0 ? [paths, resolve(cwd)] : [config?.gate?.paths ?? [], dir]
  const roots = named.length === 0 && config?.gate ? [dir] : await expandPaths(named, base)
  const fixtures = discoverFixtures(roots, { dir, exclude: config?.gate?.exclude })
  await requireFixturesIn(named, base, fixtures, borrowsFixture)
  return fixtures
}

function leftOutFindings(leftOut: LeftOut[], from: number, isHollow: boolean): Finding[] {
  return Array.from(
    groupBy(leftOut, ({ why }) => why),
    ([why, all]) => {
      const types = [...new Set(all.flatMap((each) => each.types ?? []))].map(shownName).join(', ')
      const [cause, hint] = {
        newer: [`are newer than v${from}`, 'An edge is given only logs of older formats.'],
        unsound: [`are not sound in v${from}`, 'The gate says why a fixture does not restore.'],
        'own-events': [
          `have events that v${from} does not know (${types})`,
          "If they are your fork's, list them under the edge's sourceEventTypes.",
        ],
      }[why]
      const message = `${all.length} of your fixtures, such as ${all[0].id}, were left out of every law: they ${cause}`
      const severity = why === 'own-events' ? 'warning' : 'note'
      return isHollow
        ? edgeFinding('nothing-judged', { message, hint })
        : edgeFinding('fixtures-left-out', { message, hint, severity })
    },
  )
}

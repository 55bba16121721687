// Decides what a run of the gate judges, and notes what only the corpus as a whole can tell about each fixture.

import { resolve } from 'node:path'
import { fs } from '../../base/builtins.ts'
import type { Finding, Selection } from '../../report/model.ts'
import { scopeOf, select } from '../../report/selection.ts'
import { gateFinding } from './codes.ts'
import {
  byId,
  discoverFixtures,
  expandPaths,
  type Fixture,
  idOf,
  listMatcher,
  type PassedOver,
  requireFixturesIn,
} from './fixtures/discovery.ts'
import { byNeighbour, logsAmong } from './fixtures/left-out.ts'
import { changesSince, type GitChange } from './history.ts'
import type { GateOptions } from './options.ts'
import { roleChecker } from './roles.ts'
import { borrowsFixture, emptyScenarios } from './scenarios.ts'
import { snapshotSettings, unclaimedSnapshots } from './snapshots.ts'

/** Plain data, so that any thread can judge it. */
export interface FixtureTask extends Fixture {
  unversioned?: true
  /** How it differs from the git ref. */
  change?: GitChange
  /** Something names this file, but it does not exist. Or it is a scenario folder with no fixture. */
  absent?: true
  findings?: Finding[]
}

interface GatePlan {
  tasks: FixtureTask[]
  selection: Selection | undefined
}

const MOST_LEFT_OUT_NAMED = 20
const WHY_LEFT_OUT: Record<PassedOver['why'], string> = {
  name: 'its name is not session*.jsonl',
  link: 'links are not followed',
  folder: 'folders named lib or dist are skipped',
}

/** The ids of the results that `gate` would give, without restoring anything. */
export async function fixtureIds(options: GateOptions = {}): Promise<string[]> {
  return (await planGate(options)).tasks.map(({ id }) => id)
}

export async function planGate(options: GateOptions, onFound?: (count: number) => void): Promise<GatePlan> {
  const cwd = resolve(options.cwd ?? '.')
  const { dir, gate: config = {} } = options.config ?? { dir: cwd }
  const configured = options.paths?.length ? undefined : config.paths
  const [paths, base] = configured?.length ? [configured, dir] : [pathsOrHere(options.paths), cwd]
  const roots = await expandPaths(paths, base)
  const within = roots.map((root) => idOf(root, dir))

  const passedOver = new Map<string, PassedOver>()
  const onPassedOver = (entry: PassedOver): unknown => passedOver.set(entry.id, entry)
  const fixtures = discoverFixtures(roots, { dir, exclude: config.exclude, onFound, onPassedOver })
  const tasks = new Map<string, FixtureTask>(fixtures.map((fixture) => [fixture.id, fixture]))
  const taskFor = (path: string): FixtureTask => {
    const id = idOf(path, dir)
    return tasks.get(id) ?? tasks.set(id, { id, path, absent: true }).get(id)!
  }
  const isExcluded = listMatcher(config.exclude)
  const against = options.against ?? (options.paths?.length ? undefined : config.against)
  if (against !== undefined) {
    const found = fixtures.map(({ path }) => path)
    const configFile = configured && options.config?.file
    for (const { path, change } of await changesSince(against, { paths, base, dir, configFile, found })) {
      if (change.kind !== 'unread' || !isExcluded(idOf(path, dir))) taskFor(path).change = change
    }
  }

  // The config's paths are the whole project, so whatever names a file outside them names nothing.
  const searched = configured ? undefined : within
  const isSearched = scopeOf({ within: searched })
  for (const { id, path } of await emptyScenarios(config, dir, [...tasks.keys()], isSearched)) {
    tasks.set(id, { id, path, absent: true, findings: [gateFinding('scenario-empty')] })
  }
  await requireFixturesIn(paths, base, [...tasks.values()], borrowsFixture)
  const isWhole = isSearched('')
  for (const { path, findings } of await namedElsewhere([...tasks.keys()], dir, options, isWhole)) {
    if (isSearched(idOf(path, dir)) && !fs.existsSync(path)) taskFor(path).findings = findings
  }
  const all = [...tasks.values()].sort(byId)
  const { selected, selection } = select(all, ({ id }) => id, { ...options, within: searched })

  const isUnversioned = listMatcher(config.unversioned)
  const roleFindings = config.scenarios && roleChecker(config.scenarios)
  const neighbours = byNeighbour(
    [...passedOver.values()].sort(byId),
    all.map(({ id }) => id),
  )
  for (const task of selected) {
    if (isUnversioned(task.id)) task.unversioned = true
    if (roleFindings && !task.absent) task.findings = roleFindings(task)
    const near = neighbours.get(task.id)
    if (!near) continue
    const logs = (await logsAmong(near, fixtures)).filter(({ id }) => !tasks.has(id) && !isExcluded(id))
    task.findings = [...(task.findings ?? []), ...leftOutFindings(logs)]
  }
  return { tasks: selected, selection }
}

/** A log that was left out has no result, so the fixture nearest to it says so. */
function leftOutFindings(logs: readonly PassedOver[]): Finding[] {
  return logs.slice(0, MOST_LEFT_OUT_NAMED).map(({ id, why }, index) => {
    const more = index === MOST_LEFT_OUT_NAMED - 1 ? logs.length - MOST_LEFT_OUT_NAMED : 0
    const message = `${id} has a session header, but was not judged: ${WHY_LEFT_OUT[why]}`
    return gateFinding('log-left-out', { file: id, message: more > 0 ? `${message}. Nor were ${more} more` : message })
  })
}

function pathsOrHere(paths: readonly string[] = []): readonly string[] {
  return paths.length > 0 ? paths : ['.']
}

/** The entries of the unversioned list, and the files that a snapshot was made from but no task has. */
async function namedElsewhere(
  ids: readonly string[],
  dir: string,
  options: GateOptions,
  isWhole: boolean,
): Promise<Pick<FixtureTask, 'path' | 'findings'>[]> {
  // Only a search of the whole project can tell that a glob matches nothing.
  const isDue = (entry: string): boolean => !/[*?[{]/.test(entry) || (isWhole && !ids.some(listMatcher([entry])))
  const listed = (options.config?.gate?.unversioned ?? []).filter(isDue)
  const snapshots = snapshotSettings(options)
  const unclaimed = snapshots ? await unclaimedSnapshots(ids, snapshots) : []
  return [
    ...listed.map((entry) => ({ path: resolve(dir, entry), findings: [gateFinding('unversioned-names-nothing')] })),
    ...unclaimed.map(({ id, file }) => ({
      path: resolve(dir, id),
      findings: [gateFinding('snapshot-orphaned', { file })],
    })),
  ]
}

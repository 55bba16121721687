// Decides what a run of the gate judges, and notes what only the corpus as a whole can tell about each fixture.

import { resolve } from 'node:path'
import { fs } from '../../base/builtins.ts'
import { CannotRunError } from '../../base/job.ts'
import type { Finding, Selection } from '../../report/model.ts'
import { scopeOf, select } from '../../report/selection.ts'
import { gateFinding } from './codes.ts'
import { byId, discoverFixtures, expandPaths, type Fixture, idOf, listMatcher } from './fixtures/discovery.ts'
import { changesSince, type GitChange } from './history.ts'
import type { GateOptions } from './options.ts'
import { roleChecker } from './roles.ts'
import { snapshotSettings, unclaimedSnapshots } from './snapshots.ts'

/** Plain data, so that any thread can judge it. */
export interface FixtureTask extends Fixture {
  unversioned?: true
  /** How it differs from the git ref. */
  change?: GitChange
  /** Something names this file, but it does not exist. */
  absent?: true
  findings?: Finding[]
}

interface GatePlan {
  tasks: FixtureTask[]
  selection: Selection | undefined
}

/** The ids of the results that `gate` would give, without restoring anything. */
export async function fixtureIds(options: GateOptions = {}): Promise<string[]> {
  return (await planGate(options)).tasks.map(({ id }) => id)
}

export async function planGate(options: GateOptions, onFound?: (count: number) => void): Promise<GatePlan> {
  const cwd = resolve(options.cwd ?? '.')
  const { dir, gate: config = {} } = options.config ?? { dir: cwd }
  const configured = options.paths?.length ? undefined : config.paths
  const roots = await (configured ? expandPaths(configured, dir) : expandPaths(pathsOrHere(options.paths), cwd))
  const within = roots.map((root) => idOf(root, dir))

  const tasks = new Map<string, FixtureTask>()
  for (const fixture of discoverFixtures(roots, { dir, exclude: config.exclude, onFound }))
    tasks.set(fixture.id, fixture)
  const taskFor = (path: string): FixtureTask => {
    const id = idOf(path, dir)
    return tasks.get(id) ?? tasks.set(id, { id, path, absent: true }).get(id)!
  }
  if (options.against !== undefined) {
    const isExcluded = listMatcher(config.exclude)
    for (const { path, change } of await changesSince(options.against, roots)) {
      const id = idOf(path, dir)
      if (tasks.has(id) || (change.kind === 'removed' && !isExcluded(id))) taskFor(path).change = change
    }
  }
  if (tasks.size === 0) throw new CannotRunError(`There is no session*.jsonl fixture in ${roots.join(' or ')}.`)

  // The config's paths are the whole project, so whatever names a file outside them names nothing.
  const searched = configured ? undefined : within
  const isSearched = scopeOf({ within: searched })
  for (const { path, findings } of await namedElsewhere(tasks.keys(), dir, options)) {
    if (isSearched(idOf(path, dir)) && !fs.existsSync(path)) taskFor(path).findings = findings
  }
  const all = [...tasks.values()].sort(byId)
  const { selected, selection } = select(all, ({ id }) => id, { ...options, within: searched })

  const isUnversioned = listMatcher(config.unversioned)
  const roleFindings = config.scenarios && roleChecker(config.scenarios)
  for (const task of selected) {
    if (isUnversioned(task.id)) task.unversioned = true
    if (roleFindings && !task.absent) task.findings = roleFindings(task)
  }
  return { tasks: selected, selection }
}

function pathsOrHere(paths: readonly string[] = []): readonly string[] {
  return paths.length > 0 ? paths : ['.']
}

/** The files that the unversioned list spells out in full, and those that a snapshot was made from but no task has. */
async function namedElsewhere(
  ids: Iterable<string>,
  dir: string,
  options: GateOptions,
): Promise<Pick<FixtureTask, 'path' | 'findings'>[]> {
  const listed = (options.config?.gate?.unversioned ?? []).filter((entry) => !/[*?[{]/.test(entry))
  const snapshots = snapshotSettings(options)
  const unclaimed = snapshots ? await unclaimedSnapshots(ids, snapshots) : []
  return [
    ...listed.map((entry) => ({ path: resolve(dir, entry) })),
    ...unclaimed.map(({ id, file }) => ({
      path: resolve(dir, id),
      findings: [gateFinding('snapshot-orphaned', { file })],
    })),
  ]
}

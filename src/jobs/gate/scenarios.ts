// The scenario folders that the config names, and those of them in which the gate would judge nothing.

import { createRequire } from 'node:module'
import { join, posix, resolve } from 'node:path'
import { fs } from '../../base/builtins.ts'
import { membersOf } from '../../formats/kernel/json.ts'
import type { GateConfig } from '../../project/config/gate.ts'
import { readSettings } from '../../project/settings.ts'
import { type Fixture, idOf, listMatcher } from './fixtures/discovery.ts'
import { isCandidate } from './fixtures/names.ts'
import { scenarioMatcher } from './roles.ts'

/** The folder's `snapshot.yml`, or no members without one. Throws `CannotRunError` if it cannot be read. */
export function scenarioManifest(folder: string): Record<string, unknown> {
  const file = join(folder, 'snapshot.yml')
  if (!fs.existsSync(file)) return {}
  const { parse } = createRequire(import.meta.url)('yaml') as typeof import('yaml')
  return readSettings(file, (text) => parse(text, { logLevel: 'error' }))
}

/** DSH lets a scenario hold no fixture, and name another scenario's in its manifest. */
export function borrowsFixture(folder: string): boolean {
  const { source } = membersOf(scenarioManifest(folder).session)
  return typeof source === 'string' && fs.existsSync(resolve(folder, source))
}

/** Those that `isSearched` and hold none of `ids`. A pattern that matches no folder stands for one. */
export async function emptyScenarios(
  { scenarios = [], exclude }: GateConfig,
  dir: string,
  ids: readonly string[],
  isSearched: (id: string) => boolean,
): Promise<Fixture[]> {
  if (scenarios.length === 0) return []
  const isExcluded = listMatcher(exclude)
  const parents = new Set(ids.map((id) => posix.dirname(id)))
  // A folder that could not be listed is among the ids, and fails for that.
  const holders = new Set([...ids, ...[...parents].flatMap(selfAndAbove)])
  const folders = (await Promise.all(scenarios.map((pattern) => foldersMatching(pattern, dir)))).flat()
  const all = new Map(folders.map((path) => [idOf(path, dir) || '.', path]))
  // A pattern with `**` also matches the folders that a scenario keeps its other files in.
  const isWithinAnother = (id: string): boolean => selfAndAbove(id).some((each) => all.has(each) && parents.has(each))
  const isLeftOutOnPurpose = (id: string, path: string): boolean =>
    isExcluded(id) || namesIn(path).some((name) => isCandidate(name) && isExcluded(posix.join(id, name)))
  return [...all]
    .filter(([id]) => isSearched(id) && !holders.has(id) && !isWithinAnother(id))
    .filter(([id, path]) => !isLeftOutOnPurpose(id, path) && !borrowsFixture(path))
    .map(([id, path]) => ({ id, path }))
}

function namesIn(path: string): string[] {
  return isFolder(path) ? fs.readdirSync(path) : []
}

function isFolder(path: string): boolean {
  return fs.existsSync(path) && fs.statSync(path).isDirectory()
}

function selfAndAbove(id: string): string[] {
  return id === posix.dirname(id) ? [id] : [id, ...selfAndAbove(posix.dirname(id))]
}

/** Unlike discovery, this sees links and folders of any name. */
async function foldersMatching(pattern: string, cwd: string): Promise<string[]> {
  if (isFolder(resolve(cwd, pattern))) return [resolve(cwd, pattern)]
  const { glob } = await import('tinyglobby')
  const options = { cwd, dot: true, onlyDirectories: true, expandDirectories: false }
  const matches = await glob(pattern.replace(/\/$/, ''), { ...options, ignore: ['**/node_modules/**', '**/.git/**'] })
  // The glob enters a linked folder, but does not list it.
  const isMatch = scenarioMatcher([pattern])
  const parents = await foldersMatching(posix.dirname(pattern), cwd)
  const siblings = parents.flatMap((parent) => namesIn(parent).map((name) => join(parent, name)))
  const linked = siblings.filter(
    (path) => isMatch(idOf(path, cwd)) && fs.lstatSync(path).isSymbolicLink() && isFolder(path),
  )
  const found = [...matches, ...linked]
  return (found.length > 0 ? found : [pattern]).map((match) => resolve(cwd, match))
}

// The one walk of a store, going by names alone. `folderOf` says what DSH makes of the entries of one folder.

import type { Dirent } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { fs } from '../../base/builtins.ts'
import { errnoOf } from './errors.ts'
import { type GenerationFile, generationsAmong, isFlatLog, isKept, isProjectKey, LOCK_FILE } from './layout.ts'

/** Each list is sorted by name. */
export interface Folder {
  names: string[]
  /** The paths that DSH's scan goes on to. It follows no link. */
  directories: string[]
  links: string[]
  /** In a project, the paths that make DSH refuse the whole store. */
  flatLogs: string[]
}

/** A directory with at least one generation. */
export interface SessionFolder {
  directory: string
  /** In either encoding, highest first. */
  generations: GenerationFile[]
  otherNames: string[]
  /** DSH opens a linked directory by id, but never comes across it in a scan. */
  isLink: boolean
}

/** An entry that is no session, but that a user should hear of. */
export type StrayEntry = { path: string } & (
  | { kind: 'flat-log' | 'linked-project' | 'no-generation' }
  | { kind: 'unreadable'; errno: string; isLink: boolean }
)

export interface Walk {
  sessions: SessionFolder[]
  strays: StrayEntry[]
  /** The paths of all else, which DSH never looks into. */
  ignored: string[]
}

export function folderOf(path: string, entries: readonly Dirent[]): Folder {
  const sorted = entries.toSorted((a, b) => Number(a.name > b.name) - Number(a.name < b.name))
  const pathsOf = (test: (entry: Dirent) => boolean) => sorted.filter(test).map(({ name }) => join(path, name))
  return {
    names: sorted.map(({ name }) => name),
    directories: pathsOf((entry) => entry.isDirectory()),
    links: pathsOf((entry) => entry.isSymbolicLink()),
    flatLogs: pathsOf((entry) => entry.isFile() && isFlatLog(entry.name)),
  }
}

/** Throws the errno when `root` itself cannot be listed. Nothing below it stops the walk. */
export function walkStore(root: string): Walk {
  const walk: Walk = { sessions: [], strays: [], ignored: [] }
  for (const { path, folder, isLink } of subfolders(root, readFolder(root), walk)) {
    if (isLink && folder.names.length > 0) walk.strays.push({ path, kind: 'linked-project' })
    else collectSessions(path, folder, walk)
  }
  return walk
}

/** The same for one project, or for the `subagents` of an export. */
export function walkProject(project: string): Walk {
  const walk: Walk = { sessions: [], strays: [], ignored: [] }
  collectSessions(project, readFolder(project), walk)
  return walk
}

/** The root of the store in which `folder` is a project or a session, going by the name of the project. */
export function rootAbove(folder: string): string | undefined {
  const project = [folder, dirname(folder)].find((each) => isProjectKey(basename(each)))
  return project && dirname(project)
}

/** The read blocks, which is several times faster on many small folders. */
export function readFolder(path: string): Folder {
  return folderOf(path, fs.readdirSync(path, { withFileTypes: true }))
}

function collectSessions(project: string, { flatLogs, ...rest }: Folder, walk: Walk): void {
  for (const path of flatLogs) walk.strays.push({ path, kind: 'flat-log' })
  const flatNames = new Set(flatLogs.map((path) => basename(path)))
  const names = rest.names.filter((name) => !flatNames.has(name))
  for (const { path, folder, isLink } of subfolders(project, { ...rest, names }, walk)) {
    const generations = generationsAmong(folder.names)
    const otherNames = folder.names.filter((name) => generations.every((generation) => generation.name !== name))
    const isNamedAsLog = (name: string) => name !== LOCK_FILE && !isKept(name) && /^session/i.test(name)
    if (generations.length > 0) walk.sessions.push({ directory: path, generations, otherNames, isLink })
    else if (otherNames.some(isNamedAsLog)) walk.strays.push({ path, kind: 'no-generation' })
    else walk.ignored.push(path)
  }
}

/** Each entry that is a directory or leads to one. The others are recorded in `walk`. */
function* subfolders(
  parent: string,
  { names, directories, links }: Omit<Folder, 'flatLogs'>,
  walk: Walk,
): Generator<{ path: string; folder: Folder; isLink: boolean }> {
  const [real, linked] = [new Set(directories), new Set(links)]
  for (const path of names.map((name) => join(parent, name))) {
    const isLink = linked.has(path)
    try {
      if (isLink ? fs.statSync(path).isDirectory() : real.has(path)) yield { path, folder: readFolder(path), isLink }
      else walk.ignored.push(path)
    } catch (error) {
      walk.strays.push({ path, kind: 'unreadable', errno: String(errnoOf(error)), isLink })
    }
  }
}

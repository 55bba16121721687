// What a store holds, going by names alone. Nothing in it stops the survey: what cannot be looked into is recorded.

import { type Dirent, existsSync, readdirSync, statSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { CannotRunError, type JobOptions } from '../../base/job.ts'
import { slashPath } from '../../base/paths.ts'
import type { Compression } from '../../contract/adapter.ts'
import { errnoOf } from '../../logs/bytes/errors.ts'
import {
  defaultRoot,
  type GenerationFile,
  generationsAmong,
  isFlatLog,
  isProjectKey,
  LOCK_FILE,
} from '../../logs/bytes/layout.ts'
import type { Limits } from '../../logs/bytes/limits.ts'
import { select } from '../../report/selection.ts'

export interface StoreOptions extends JobOptions {
  /** A store, or a project, session or log in one. Defaults to `$DSH_HOME/sessions`, or else `~/.dsh/sessions`. */
  root?: string
  limits?: Partial<Limits>
}

/** A directory with at least one generation. */
export interface StoredSession {
  /** `<project key>/<encoded id>` */
  id: string
  directory: string
  /** The generation that DSH selects. */
  selected: GenerationFile
  /** The others, in either encoding, highest first. */
  otherGenerations: GenerationFile[]
  otherNames: string[]
  /** DSH opens a linked directory by id, but never comes across it in a scan. */
  isLink: boolean
}

/** An entry that is no session, but that a user should hear of. */
export type Stray = { id: string } & (
  | { kind: 'flat-log' | 'linked-project' | 'no-generation' }
  | { kind: 'unreadable'; errno: string; isLink: boolean }
)

export interface Store {
  root: string
  /** DSH is configured with one. This is the one that most sessions have. */
  compression: Compression
  sessions: StoredSession[]
  strays: Stray[]
  /** The id of the project or session that was named in place of the root. */
  within?: string
}

interface Found {
  id: string
  names: string[]
  generations: GenerationFile[]
  isLink: boolean
}

/** Throws `CannotRunError` when the root cannot be read or holds nothing. */
export function surveyStore({ cwd = '.', root: given = defaultRoot() }: StoreOptions): Store {
  const path = resolve(cwd, given)
  const store = (isFile(path) ? undefined : surveyRoot(path)) ?? storeAround(path)
  if (store) return store
  const advice = existsSync(join(path, 'sessions'))
    ? `Did you mean ${join(given, 'sessions')}?`
    : 'A store holds <project>/<session>/session*.jsonl[.zstd]. For an export or a log outside one, use gate.'
  throw new CannotRunError(`No sessions were found in ${path}. ${advice}`)
}

/** The ids of all that was named, sorted and narrowed by the options. */
export function selectEntries(
  { sessions, strays, within }: Store,
  options: JobOptions,
): ReturnType<typeof select<string>> {
  const ids = [...sessions, ...strays].map(({ id }) => id).sort()
  const named = within === undefined ? ids : ids.filter((id) => `${id}/`.startsWith(`${within}/`))
  return select(named, (id) => id, { ...options, within: within === undefined ? undefined : [within] })
}

/** For a project directory, a session directory or a log. Its verdict depends on the rest of its store. */
function storeAround(path: string): Store | undefined {
  const folder = isFile(path) && !isProjectKey(basename(dirname(path))) ? dirname(path) : path
  const project = [folder, dirname(folder)].find((each) => isProjectKey(basename(each)))
  const store = project === undefined ? undefined : surveyRoot(dirname(project))
  return store && { ...store, within: slashPath(store.root, folder) }
}

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile()
}

function surveyRoot(root: string): Store | undefined {
  const entries = rootEntries(root)
  const names = entries.map(({ name }) => name)
  // In an unzipped export, `subagents` would pass for a project in which every log is misplaced.
  if (generationsAmong(names).length > 0 && !names.some(isProjectKey)) return undefined
  const strays: Stray[] = []
  const found = entries.flatMap((project) => surveyProject(root, project, strays))
  // Seen from a project directory, each session looks like a project with a flat log.
  const isTelling = ({ id, kind }: Stray) => kind === 'unreadable' || (kind === 'flat-log' && isProjectKey(dirname(id)))
  if (found.length === 0 && !strays.some(isTelling)) return undefined
  const compression = commonestCompression(found)
  return { root, compression, strays, sessions: found.map((each) => storedSession(root, each, compression)) }
}

function rootEntries(root: string): Dirent[] {
  try {
    return entriesOf(root)
  } catch (cause) {
    const problem = errnoOf(cause) === 'ENOENT' ? 'does not exist' : `cannot be read as a directory (${errnoOf(cause)})`
    throw new CannotRunError(`The store ${root} ${problem}.`, { cause })
  }
}

function surveyProject(root: string, project: Dirent, strays: Stray[]): Found[] {
  const entries = lookInto(root, project.name, project, strays) ?? []
  if (project.isSymbolicLink() && entries.length > 0) {
    strays.push({ id: project.name, kind: 'linked-project' })
    return []
  }
  return entries.flatMap((entry) => {
    const id = `${project.name}/${entry.name}`
    if (entry.isFile() && isFlatLog(entry.name)) strays.push({ id, kind: 'flat-log' })
    const names = (lookInto(root, id, entry, strays) ?? []).map(({ name }) => name)
    const generations = generationsAmong(names)
    if (generations.length > 0) return { id, names, generations, isLink: entry.isSymbolicLink() }
    if (names.some((name) => name !== LOCK_FILE && /^session/i.test(name))) strays.push({ id, kind: 'no-generation' })
    return []
  })
}

/** Nothing for what is no directory, or cannot be read. */
function lookInto(root: string, id: string, entry: Dirent, strays: Stray[]): Dirent[] | undefined {
  const path = join(root, id)
  const isLink = entry.isSymbolicLink()
  try {
    return (isLink ? statSync(path) : entry).isDirectory() ? entriesOf(path) : undefined
  } catch (error) {
    strays.push({ id, kind: 'unreadable', errno: String(errnoOf(error)), isLink })
    return undefined
  }
}

function entriesOf(directory: string): Dirent[] {
  return readdirSync(directory, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1))
}

/** A tie goes to DSH's default. */
function commonestCompression(found: readonly Found[]): Compression {
  const count = (wanted: Compression) =>
    found.filter(({ generations }) => generations.some(({ compression }) => compression === wanted)).length
  return count('none') > count('zstd') ? 'none' : 'zstd'
}

function storedSession(
  root: string,
  { id, names, generations, isLink }: Found,
  compression: Compression,
): StoredSession {
  const selected = generations.find((generation) => generation.compression === compression) ?? generations[0]!
  return {
    id,
    directory: join(root, id),
    selected,
    otherGenerations: generations.filter((generation) => generation !== selected),
    otherNames: names.filter((name) => generations.every((generation) => generation.name !== name)),
    isLink,
  }
}

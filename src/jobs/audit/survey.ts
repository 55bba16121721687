// The store that a user named, and the entries of it that a job is to judge.

import { existsSync, statSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { CannotRunError, type JobOptions } from '../../base/job.ts'
import { slashPath } from '../../base/paths.ts'
import type { Compression } from '../../contract/adapter.ts'
import { errnoOf } from '../../logs/bytes/errors.ts'
import { defaultRoot, type GenerationFile, generationsAmong, isProjectKey } from '../../logs/bytes/layout.ts'
import type { Limits } from '../../logs/bytes/limits.ts'
import { readFolder, rootAbove, type SessionFolder, type StrayEntry, walkStore } from '../../logs/bytes/walk.ts'
import type { SupervisedOptions } from '../../project/threads/supervised.ts'
import { select } from '../../report/selection.ts'
import { logsAmong, logsIn } from './passed-over.ts'

export interface StoreOptions extends JobOptions, Pick<SupervisedOptions, 'timeoutMs'> {
  /** A store, or a project, session or log in one. Defaults to `$DSH_HOME/sessions`, or else `~/.dsh/sessions`. */
  root?: string
  limits?: Partial<Limits>
}

export interface StoredSession extends Omit<SessionFolder, 'generations'> {
  /** `<project key>/<encoded id>` */
  id: string
  /** The generation that DSH selects. */
  selected: GenerationFile
  /** The others, in either encoding, highest first. */
  otherGenerations: GenerationFile[]
  /** The logs in its directory that DSH does not read, by their paths from the root. */
  passedOver: string[]
}

export type Stray = (StrayEntry | { kind: 'passed-over' }) & { id: string }

export interface Store {
  root: string
  /** DSH is configured with one. This is the one that most sessions have. */
  compression: Compression
  sessions: StoredSession[]
  strays: Stray[]
  /** The id of the project or session that was named in place of the root. */
  within?: string
}

/** Throws `CannotRunError` when the root cannot be read or holds nothing. */
export async function surveyStore({ cwd = '.', root: given = defaultRoot() }: StoreOptions): Promise<Store> {
  const path = resolve(cwd, given)
  const store = (isFile(path) ? undefined : await surveyRoot(path)) ?? (await storeAround(path))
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
async function storeAround(path: string): Promise<Store | undefined> {
  const folder = isFile(path) && !isProjectKey(basename(dirname(path))) ? dirname(path) : path
  const root = rootAbove(folder)
  const store = root === undefined ? undefined : await surveyRoot(root)
  return store && { ...store, within: slashPath(store.root, folder) }
}

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile()
}

async function surveyRoot(root: string): Promise<Store | undefined> {
  const names = namesInRoot(root)
  // In an unzipped export, `subagents` would pass for a project in which every log is misplaced.
  if (generationsAmong(names).length > 0 && !names.some(isProjectKey)) return undefined
  const { sessions, strays, ignored } = walkStore(root)
  // Seen from a project directory, each session looks like a project with a flat log.
  const isTelling = ({ path, kind }: StrayEntry) =>
    kind === 'unreadable' || (kind === 'flat-log' && isProjectKey(basename(dirname(path))))
  if (sessions.length === 0 && !strays.some(isTelling)) return undefined
  const compression = commonestCompression(sessions)
  const stored = sessions.map((session) => storedSession(session, compression))
  for (const session of stored.filter(({ otherNames }) => otherNames.length > 0)) {
    session.passedOver = (await logsIn(session.directory, session.otherNames)).map((path) => slashPath(root, path))
  }
  const passedOver = (await logsAmong(ignored)).map((path) => ({ path, kind: 'passed-over' as const }))
  return {
    root,
    compression,
    sessions: stored,
    strays: [...strays, ...passedOver].map((stray) => ({ ...stray, id: slashPath(root, stray.path) })),
  }
}

function namesInRoot(root: string): string[] {
  try {
    return readFolder(root).names
  } catch (cause) {
    const problem = errnoOf(cause) === 'ENOENT' ? 'does not exist' : `cannot be read as a directory (${errnoOf(cause)})`
    throw new CannotRunError(`The store ${root} ${problem}.`, { cause })
  }
}

/** A tie goes to DSH's default. */
function commonestCompression(sessions: readonly SessionFolder[]): Compression {
  const count = (wanted: Compression) =>
    sessions.filter(({ generations }) => generations.some(({ compression }) => compression === wanted)).length
  return count('none') > count('zstd') ? 'none' : 'zstd'
}

function storedSession(folder: SessionFolder, compression: Compression): StoredSession {
  const { directory, generations, otherNames, isLink } = folder
  const id = `${basename(dirname(directory))}/${basename(directory)}`
  const selected = generations.find((generation) => generation.compression === compression) ?? generations[0]!
  const otherGenerations = generations.filter((generation) => generation !== selected)
  return { id, directory, selected, otherGenerations, otherNames, isLink, passedOver: [] }
}

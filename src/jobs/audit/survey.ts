// The store that a user named, and the entries of it that a job is to judge.

import { basename, dirname, join, resolve } from 'node:path'
import { fs } from '../../base/builtins.ts'
import { CannotRunError, type JobOptions } from '../../base/job.ts'
import { slashPath } from '../../base/paths.ts'
import { DATABASE_FOLDER, findDatabase } from '../../logs/bytes/database.ts'
import { errnoOf } from '../../logs/bytes/errors.ts'
import { defaultRoot, generationsAmong, isProjectKey, LOCK_FILE } from '../../logs/bytes/layout.ts'
import type { Limits } from '../../logs/bytes/limits.ts'
import { readFolder, rootAbove, type StrayEntry, walkStore } from '../../logs/bytes/walk.ts'
import type { SupervisedOptions } from '../../project/threads/supervised.ts'
import { select } from '../../report/selection.ts'
import { databaseStrays } from './database.ts'
import { lookupFaults } from './lookup.ts'
import { logsAmong, logsIn } from './passed-over.ts'
import { commonestCompression, type Store, storedSession } from './store.ts'
import { hasHardLinks } from './volume.ts'

export interface StoreOptions extends JobOptions, Pick<SupervisedOptions, 'timeoutMs'> {
  /** A store, or a project, session or log in one. `audit` also takes a log, folder or zip that is in none.
   * Defaults to `$DSH_HOME/sessions`, or else `~/.dsh/sessions`. */
  root?: string
  limits?: Partial<Limits>
}

/** Throws `CannotRunError` when the root cannot be read or holds nothing. */
export async function surveyStore(options: StoreOptions): Promise<Store> {
  return (await findStore(options)) ?? refuseEmpty(options, 'For an export or a log outside one, use audit or gate.')
}

/** The store that is named, or that holds what is named. */
export async function findStore(options: StoreOptions): Promise<Store | undefined> {
  const path = namedPath(options)
  return (isFile(path) ? undefined : await surveyRoot(path)) ?? (await storeAround(path))
}

export function namedPath({ cwd = '.', root = defaultRoot() }: StoreOptions): string {
  return resolve(cwd, root)
}

export function refuseEmpty(options: StoreOptions, otherwise: string): never {
  const path = namedPath(options)
  const advice = fs.existsSync(join(path, 'sessions'))
    ? `Did you mean ${join(options.root ?? path, 'sessions')}?`
    : `A store holds <project>/<session>/session*.jsonl[.zstd]. ${otherwise}`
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

export function isFile(path: string): boolean {
  return fs.existsSync(path) && fs.statSync(path).isFile()
}

async function surveyRoot(root: string): Promise<Store | undefined> {
  const names = namesInRoot(root)
  // In an unzipped export, `subagents` would pass for a project in which every log is misplaced.
  if ((generationsAmong(names).length > 0 || names.includes('subagents')) && !names.some(isProjectKey)) return undefined
  const walk = walkStore(root)
  const { sessions, strays, ignored } = walk
  const database = findDatabase(root)
  // Seen from a project directory, each session looks like a project with a flat log.
  const isTelling = ({ path, kind }: StrayEntry) =>
    kind === 'unreadable' || (kind === 'flat-log' && isProjectKey(basename(dirname(path))))
  if (sessions.length === 0 && !strays.some(isTelling) && !database) return undefined
  const compression = commonestCompression(sessions)
  const stored = sessions.map((session) => storedSession(slashPath(root, session.directory), session, compression))
  for (const session of stored.filter(({ otherNames }) => otherNames.length > 0)) {
    session.passedOver = (await logsIn(session.directory, session.otherNames)).map((path) => slashPath(root, path))
  }
  const unread = ignored.filter((path) => dirname(path) !== join(root, DATABASE_FOLDER))
  const passedOver = (await logsAmong(unread)).map((path) => ({ path, kind: 'passed-over' as const }))
  const lockOnly = database ? unread.filter((path) => fs.existsSync(join(path, LOCK_FILE))) : []
  const withoutLog = lockOnly.map((path) => slashPath(root, path))
  return {
    kind: 'on-disk',
    root,
    compression,
    sessions: stored,
    strays: [
      ...[...strays, ...passedOver].map((stray) => ({ ...stray, id: slashPath(root, stray.path) })),
      ...(database ? databaseStrays(database, stored, withoutLog) : []),
    ],
    lookupFaults: lookupFaults(root, walk),
    database,
    lacksHardLinks: hasHardLinks(root) === false,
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

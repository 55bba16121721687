// What `audit` was pointed at: a store, or else a log, a folder or a zip as someone sent it.

import { basename, dirname, join } from 'node:path'
import { fs } from '../../../base/builtins.ts'
import { CannotRunError } from '../../../base/job.ts'
import { findDatabase } from '../../../logs/bytes/database.ts'
import { errnoOf } from '../../../logs/bytes/errors.ts'
import { generationsAmong, isFlatLog, isProjectKey } from '../../../logs/bytes/layout.ts'
import { readFolder, rootAbove } from '../../../logs/bytes/walk.ts'
import type { Store } from '../store.ts'
import { findStore, isFile, namedPath, refuseEmpty, type StoreOptions } from '../survey.ts'
import { isZip, withUnzipped } from './archive.ts'
import { isAttachment, type SentFile, storeOf } from './files.ts'

/** The store lasts until `use` settles. Throws `CannotRunError` when the path cannot be read or holds no session. */
export async function withSurvey<Value>(options: StoreOptions, use: (store: Store) => Promise<Value>): Promise<Value> {
  const path = namedPath(options)
  const useFound = (store: Store | undefined) =>
    use(store ?? refuseEmpty(options, 'A log starts with a session header, in UTF-8.'))
  if (isFile(path) && (await reading(path, () => isZip(path)))) {
    return withUnzipped(path, options, async (files) => useFound(await storeOf(path, files, 'zipped')))
  }
  const isLoose = (isFile(path) && !isReadByDsh(path)) || (await reading(path, async () => isAmongDownloads(path)))
  const store = isLoose ? undefined : await findStore(options)
  return useFound(store ?? (await reading(path, () => looseAt(path))))
}

/** Any other file is judged for itself, even if it lies in a store. */
function isReadByDsh(path: string): boolean {
  const name = basename(path)
  return generationsAmong([name]).length > 0 || (isFlatLog(name) && isProjectKey(basename(dirname(path))))
}

/** A project that was saved among other folders has no store around it, and those must not count against it. */
function isAmongDownloads(path: string): boolean {
  const root = fs.existsSync(path) ? rootAbove(isFile(path) ? dirname(path) : path) : undefined
  if (!root || basename(root) === 'sessions' || findDatabase(root)) return false
  const folders = readFolder(root).directories.map((folder) => basename(folder))
  const others = folders.filter((name) => !isProjectKey(name) && name !== 'lost+found')
  return 2 * others.length >= folders.length
}

async function looseAt(path: string): Promise<Store | undefined> {
  const name = basename(path)
  if (isFile(path)) return storeOf(dirname(path), [{ name, path }], 'loose')
  // A home is no folder of logs, and the advice names its store.
  if (fs.existsSync(join(path, 'sessions'))) return undefined
  const files = filesBelow(path, name)
  const inStore = files.find((file) => file.name.split('/').slice(1, -1).some(isProjectKey))
  if (inStore) throw new CannotRunError(`${path} is no store, but ${inStore.path} lies in one. Name that store's root.`)
  return storeOf(dirname(path), files, 'loose')
}

/** Links to folders are not followed. */
function filesBelow(folder: string, name: string): SentFile[] {
  const { names, directories } = readFolder(folder)
  const isFolder = new Set(directories)
  return names.flatMap((each) => {
    const file = { name: `${name}/${each}`, path: join(folder, each) }
    if (!isFolder.has(file.path)) return fs.statSync(file.path, { throwIfNoEntry: false })?.isFile() ? file : []
    const isSkipped = each.startsWith('.') || each === 'node_modules' || isAttachment(each, () => names)
    return isSkipped ? [] : filesBelow(file.path, file.name)
  })
}

async function reading<Value>(path: string, read: () => Promise<Value>): Promise<Value> {
  try {
    return await read()
  } catch (cause) {
    if (!errnoOf(cause)) throw cause
    throw new CannotRunError(`Cannot read ${path}: ${(cause as Error).message}`, { cause })
  }
}

// Makes sessions of files that are not where DSH keeps them.

import { basename, dirname, posix } from 'node:path'
import { groupBy } from '../../../base/collections.ts'
import { DATABASE_FOLDER, databaseOf, isDatabasePart } from '../../../logs/bytes/database.ts'
import { LogError } from '../../../logs/bytes/errors.ts'
import { FRAME_MAGIC } from '../../../logs/bytes/frames.ts'
import {
  compressionOf,
  type GenerationFile,
  generationsAmong,
  isFlatLog,
  isProjectKey,
  isStage,
} from '../../../logs/bytes/layout.ts'
import { readHeaderLine } from '../../../logs/bytes/reader.ts'
import { hasSessionHeader, startsWith } from '../../../logs/bytes/sniff.ts'
import { fileBytes } from '../../../logs/bytes/source.ts'
import { databaseStrays } from '../database.ts'
import { commonestCompression, type Store, type StoredSession, storedSession, type Stray } from '../store.ts'

export interface SentFile {
  /** As the sender had it, with `/`. The generations of one folder must lie in one folder on disk, under their names. */
  name: string
  path: string
}

/** Whether this folder, with these names beside it, holds what was attached to an exported session. */
export function isAttachment(folder: string, beside: () => readonly string[]): boolean {
  return (folder === 'media' || folder === 'files') && generationsAmong(beside()).length > 0
}

export function isDatabaseFile(name: string): boolean {
  return posix.basename(posix.dirname(name)) === DATABASE_FOLDER && isDatabasePart(posix.basename(name))
}

/** Nothing when no file is a log. Zipped sessions that all lie in the projects of one root are judged as a store. */
export async function storeOf(root: string, files: SentFile[], kind: 'loose' | 'zipped'): Promise<Store | undefined> {
  const isGeneration = ({ name }: SentFile) => generationsAmong([posix.basename(name)]).length > 0
  const isInProject = (name: string) => isProjectKey(posix.basename(posix.dirname(name)))
  const isFiled = (file: SentFile) => isGeneration(file) && !isInProject(file.name)
  const folders = [...groupBy(files.filter(isFiled), ({ name }) => posix.dirname(name))].map(([id, logs]) => {
    const generations = generationsAmong(logs.map(({ path }) => basename(path)))
    return { id, directory: dirname(logs[0]!.path), generations, otherNames: [], isLink: false }
  })
  const roots = new Set(folders.map(({ id }) => isInProject(id) && posix.join(id, '../..')))
  const isStore = kind === 'zipped' && roots.size === 1 && !roots.has(false)
  const compression = commonestCompression(folders)
  const sessions = folders.map(({ id, ...folder }): StoredSession => {
    const session = storedSession(id, folder, isStore ? compression : folder.generations[0]!.compression)
    return id === '.' ? { ...session, id: session.selected.name, isFile: true } : session
  })
  const strays: Stray[] = []
  for (const { name, path } of files.filter((file) => !isFiled(file) && !isDatabaseFile(file.name))) {
    if (isStore && isInProject(name) && isFlatLog(name)) strays.push({ kind: 'flat-log', id: name, path })
    else if (isStage(posix.basename(name)) || !(await isLog({ name, path }, files.length === 1))) continue
    else if (isStore) strays.push({ kind: 'passed-over', id: name })
    else {
      const folder = {
        directory: dirname(path),
        generations: [await generationOf(path)],
        otherNames: [],
        isLink: false,
      }
      sessions.push({ ...storedSession(name, folder, compression), isFile: true })
    }
  }
  const database = databaseOf(
    files.flatMap(({ name }) => (isDatabaseFile(name) ? posix.basename(name) : [])),
    [],
  )
  if (database) strays.push(...databaseStrays(database, sessions, []))
  if (sessions.length + strays.length === 0) return undefined
  return { kind: isStore ? 'zipped' : 'loose', root, compression, sessions, strays, database }
}

/** A damaged log may have nothing but its name to show for it. */
async function isLog({ name, path }: SentFile, isAlone: boolean): Promise<boolean> {
  return (isFlatLog(name) && (isAlone || /session/i.test(posix.basename(name)))) || hasSessionHeader(path)
}

/** For a log that was renamed, the name that DSH would have given it. */
async function generationOf(path: string): Promise<GenerationFile> {
  const compression = (await startsWith(path, FRAME_MAGIC)) ? 'zstd' : compressionOf(path)
  const header = await readHeaderLine(fileBytes(path), { compression, onDamage() {} }).catch((error: unknown) => {
    // The audit meets it again, and reports it.
    if (!(error instanceof LogError)) throw error
  })
  const version = Number(/"version"\s*:\s*(\d{1,9})/.exec(header ?? '')?.[1] ?? 0)
  return { name: basename(path), version, compression }
}

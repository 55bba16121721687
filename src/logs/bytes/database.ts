// Notices the SQLite store that newer DSH can keep under a root. Its layout still changes, so it is never opened.

import { join } from 'node:path'
import { fs } from '../../base/builtins.ts'
import { membersOf } from '../../formats/kernel/json.ts'
import { errnoOf } from './errors.ts'

export const DATABASE_FOLDER = '.segments'
export const DATABASE_FILE = 'sessions.sqlite'
const POINTER = /^[\da-f]{64}\.json/
const MOST_POINTER_BYTES = 64 * 1024

export interface SessionDatabase {
  /** The sessions that have a pointer. It may hold any other as well, since a row counts with or without one. */
  knownIds: string[]
  /** Whether DSH has put a damaged database aside. */
  hasSetAside: boolean
}

/** Whether a name in `DATABASE_FOLDER` shows that the store was used. */
export function isDatabasePart(name: string): boolean {
  return name.startsWith(DATABASE_FILE) || POINTER.test(name)
}

/** Where there is one, no log under `root` may be judged, copied or changed: DSH may have left it behind. */
export function findDatabase(root: string): SessionDatabase | undefined {
  const folder = join(root, DATABASE_FOLDER)
  let names: string[]
  try {
    names = fs.readdirSync(folder).filter(isDatabasePart)
  } catch (error) {
    const isAbsent = ['ENOENT', 'ENOTDIR'].includes(String(errnoOf(error)))
    return isAbsent ? undefined : { knownIds: [], hasSetAside: false }
  }
  const ids = names.filter((name) => POINTER.test(name)).flatMap((name) => idIn(join(folder, name)) ?? [])
  return databaseOf(names, [...new Set(ids)])
}

/** From the names that `isDatabasePart` takes. */
export function databaseOf(parts: readonly string[], knownIds: string[]): SessionDatabase | undefined {
  return parts.length > 0 ? { knownIds, hasSetAside: parts.some((name) => name.includes('.unreadable-')) } : undefined
}

function idIn(pointer: string): string | undefined {
  try {
    const stats = fs.statSync(pointer)
    if (!stats.isFile() || stats.size > MOST_POINTER_BYTES) return undefined
    const { id } = membersOf(JSON.parse(new TextDecoder().decode(fs.readFileSync(pointer))))
    return typeof id === 'string' && id !== '' ? id : undefined
  } catch {
    // A damaged pointer names no session. The database is reported all the same.
    return undefined
  }
}

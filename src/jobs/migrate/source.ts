// What the file system says about a session. What cannot be looked at fails the session elsewhere, with its cause.

import { type Stats, statSync } from 'node:fs'
import { join } from 'node:path'
import { plainBytesAt } from '../../logs/bytes/size.ts'
import type { StoredSession } from '../audit/store.ts'

/** From this much text on, a log is worth a thread, and too dear to be read twice. */
export const LARGE_BYTES = 8 * 2 ** 20

export function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path)
  } catch {
    return undefined
  }
}

export function sourceStats({ directory, selected }: StoredSession): Stats | undefined {
  return statsOf(join(directory, selected.name))
}

export function plainBytes({ directory, selected }: StoredSession): number {
  return plainBytesAt(join(directory, selected.name))
}

export function sourceRevision(session: StoredSession): string | undefined {
  const stats = sourceStats(session)
  return stats && `${stats.ino} ${stats.size} ${stats.ctimeMs}`
}

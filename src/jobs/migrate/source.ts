// What the file system says about a session. What cannot be looked at fails the session elsewhere, with its cause.

import { type Stats, statSync } from 'node:fs'
import { join } from 'node:path'
import type { StoredSession } from '../audit/store.ts'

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

export function sourceRevision(session: StoredSession): string | undefined {
  const stats = sourceStats(session)
  return stats && `${stats.ino} ${stats.size} ${stats.ctimeMs}`
}

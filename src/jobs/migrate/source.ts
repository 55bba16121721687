// What the file system says about a session. What cannot be looked at fails the session elsewhere, with its cause.

import { type Stats, statSync } from 'node:fs'
import { join } from 'node:path'
import type { StoredSession } from '../audit/store.ts'

/** From this much text on, a log is worth a thread, and too dear to be read twice. */
export const LARGE_BYTES = 8 * 2 ** 20
const USUAL_ZSTD_RATIO = 4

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

/** An estimate. */
export function plainBytes(session: StoredSession): number {
  return (sourceStats(session)?.size ?? 0) * (session.selected.compression === 'zstd' ? USUAL_ZSTD_RATIO : 1)
}

export function sourceRevision(session: StoredSession): string | undefined {
  const stats = sourceStats(session)
  return stats && `${stats.ino} ${stats.size} ${stats.ctimeMs}`
}

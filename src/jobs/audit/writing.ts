// What keeps DSH on this host from writing to a session that it can read.

import type { Stats } from 'node:fs'
import { join } from 'node:path'
import { fs } from '../../base/builtins.ts'
import { errnoOf } from '../../logs/bytes/errors.ts'
import { LOCK_FILE } from '../../logs/bytes/layout.ts'
import { storeFinding } from './codes.ts'
import type { Store, StoredSession } from './store.ts'
import type { EntryFinding } from './verdict.ts'
import { lockedFiles } from './volume.ts'

/** `publishes` is for an older log, which is not written to: its successor is linked in beside it. */
export function writingFaults(store: Store): (session: StoredSession, publishes: boolean) => EntryFinding[] {
  const isLocked = lockedFiles()
  return ({ id, directory, selected, otherNames }, publishes) => {
    // On Windows the lock is no file.
    const locksFile = process.platform !== 'win32'
    const lock = locksFile && otherNames.includes(LOCK_FILE) ? writable(join(directory, LOCK_FILE)) : 'ENOENT'
    const needsDirectory = publishes || (locksFile && lock === 'ENOENT')
    const tried = [
      [`${id}/${LOCK_FILE}`, 'its lock file', typeof lock === 'object' && lock.isDirectory() ? 'EISDIR' : lock],
      [id, 'its directory', needsDirectory && writable(directory)],
      [`${id}/${selected.name}`, 'its log', !publishes && writable(join(directory, selected.name))],
    ] as const
    const faults = tried.flatMap(([file, what, errno]) => {
      if (typeof errno !== 'string' || errno === 'ENOENT') return []
      const message = `the session cannot be resumed or migrated: DSH cannot write to ${what} (${errno})`
      return storeFinding('not-writable', { message, file })
    })
    if (publishes && store.lacksHardLinks) {
      const message =
        'the session cannot be resumed or migrated: its successor needs a hard link, and the volume has none'
      faults.push(storeFinding('no-hard-links', { message, file: id }))
    }
    const refusals = faults.map((fault): EntryFinding => ({ ...fault, successor: 'refused' }))
    return typeof lock === 'object' && isLocked(lock) ? [...refusals, heldFinding(id)] : refusals
  }
}

export function heldFinding(id: string): EntryFinding {
  const message = 'another process holds the lock, and is writing to the session'
  return storeFinding('session-held', { message, file: `${id}/${LOCK_FILE}` })
}

/** The errno for a path that this user may not write. */
function writable(path: string): Stats | string | undefined {
  try {
    fs.accessSync(path, fs.constants.W_OK)
    return fs.statSync(path)
  } catch (error) {
    return errnoOf(error)
  }
}

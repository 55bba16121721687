// Removes the stages that a killed migration left. No provider does: each makes a new one under a random name.

import fs from 'node:fs/promises'
import { join } from 'node:path'
import { errnoOf, ifPresent } from '../../logs/bytes/errors.ts'
import { isMigrationStage, LOCK_FILE } from '../../logs/bytes/layout.ts'
import { nativePlatform } from '../../reference/provider/platform/native.ts'
import type { StoredSession } from '../audit/store.ts'
import { ownerFault } from './owner.ts'

/**
 * Gives the other names that remain. A writer holds the lease for as long as its stage exists, so a stage that was seen
 * before the lease was taken has no living writer. Without the lease, nothing is touched.
 */
export async function removeStages(session: StoredSession): Promise<string[]> {
  const { directory, otherNames } = session
  const stages = otherNames.filter(isMigrationStage)
  // Even the lock file would be the wrong user's.
  if (stages.length === 0 || ownerFault(session)) return otherNames
  const remaining = new Set(otherNames)
  const platform = nativePlatform(fs)
  try {
    const lease = await platform.tryLock(join(directory, LOCK_FILE))
    if (!lease) return otherNames
    try {
      // The killed process may have linked its successor, but not yet made that durable.
      await platform.syncDirectory(directory)
      for (const name of stages) {
        await ifPresent(fs.unlink(join(directory, name)))
        remaining.delete(name)
      }
    } finally {
      await lease.release()
    }
  } catch (error) {
    // A stage that stays does no harm, and is reported.
    if (!errnoOf(error)) throw error
  }
  return [...remaining]
}

// Foresees whether a successor can be linked into its place.

import fs from 'node:fs/promises'
import { join } from 'node:path'
import { errnoOf } from '../../logs/bytes/errors.ts'
import type { StoredSession } from '../audit/store.ts'
import { hasHardLinks } from '../audit/volume.ts'

const NO_LINKS = new Set<unknown>(['EPERM', 'ENOTSUP', 'EOPNOTSUPP', 'ENOSYS', 'EMLINK'])

/** Writes nothing where the kind of volume tells. Elsewhere it makes two empty files in the root, and removes them. */
export async function lacksHardLinks(root: string, { directory, selected }: StoredSession): Promise<boolean> {
  if (process.platform === 'win32') return false
  const known = hasHardLinks(root)
  if (known === false) return true
  // A link onto its own name makes nothing. It fails with EEXIST, unless a sandbox forbids the call itself.
  const log = join(directory, selected.name)
  if (known) return refusesLink(log, log)
  const trial = join(root, `.link-trial-${crypto.randomUUID()}`)
  try {
    await fs.writeFile(trial, '', { flag: 'wx' })
  } catch (error) {
    // A store that cannot be written has a finding of its own.
    if (errnoOf(error)) return false
    throw error
  }
  return refusesLink(trial, `${trial}-2`).finally(async () => {
    for (const path of [trial, `${trial}-2`]) await fs.rm(path, { force: true })
  })
}

function refusesLink(from: string, to: string): Promise<boolean> {
  return fs.link(from, to).then(
    () => false,
    (error: unknown) => NO_LINKS.has(errnoOf(error)),
  )
}

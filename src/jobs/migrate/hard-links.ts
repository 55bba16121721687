// Foresees whether a successor can be linked into its place.

import fs from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { errnoOf } from '../../logs/bytes/errors.ts'
import type { StoredSession } from '../audit/store.ts'
import { hasHardLinks } from '../audit/volume.ts'

const NO_LINKS = new Set<unknown>(['EPERM', 'ENOTSUP', 'EOPNOTSUPP', 'ENOSYS', 'EMLINK'])

/** Nothing when it cannot be told. A dry run never writes in the store, so its trial needs another place on the volume. */
export async function lacksHardLinks(
  root: string,
  { directory, selected }: StoredSession,
  dryRun = false,
): Promise<boolean | undefined> {
  if (process.platform === 'win32') return false
  const known = hasHardLinks(root)
  if (known === false) return true
  // A link onto its own name makes nothing. It fails with EEXIST, unless a sandbox forbids the call itself.
  const log = join(directory, selected.name)
  if (await refusesLink(log, log)) return true
  if (known) return false
  try {
    const place = dryRun ? tmpdir() : root
    return (await fs.stat(place)).dev === (await fs.stat(directory)).dev ? await failsTrial(place) : undefined
  } catch (error) {
    // The place is not there, or cannot be written.
    if (errnoOf(error)) return undefined
    throw error
  }
}

async function failsTrial(place: string): Promise<boolean> {
  const trial = join(place, `.link-trial-${crypto.randomUUID()}`)
  await fs.writeFile(trial, '', { flag: 'wx' })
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

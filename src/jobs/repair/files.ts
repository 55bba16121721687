// The file operations of a repair and its undo. A file gets its name only when it is whole and synced.

import { existsSync, realpathSync, type Stats } from 'node:fs'
import fs from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { loadCrypto } from '../../base/builtins.ts'
import { digestOf } from '../../base/digest.ts'
import { dshHome } from '../../base/dsh-home.ts'
import { isSamePlace } from '../../base/files.ts'
import { errnoOf, ifPresent, systemError } from '../../logs/bytes/errors.ts'
import { defaultRoot, isMigrationStage, LOCK_FILE, migrationStageName } from '../../logs/bytes/layout.ts'
import { type ByteSource, fileBytes } from '../../logs/bytes/source.ts'
import { recordPath } from '../../reference/projection-cache/records.ts'
import { Disk } from '../../reference/provider/disk.ts'
import { nativePlatform } from '../../reference/provider/platform/native.ts'
import type { Lease } from '../../reference/provider/platform/platform.ts'
import type { Finding } from '../../report/model.ts'
import { fileId, type StoredSession } from '../audit/store.ts'
import { ownerFault } from '../migrate/owner.ts'
import { repairFinding } from './codes.ts'
import { Held } from './outcomes.ts'

export const disk = new Disk(fs, nativePlatform(fs))

export type Likeness = Pick<Stats, 'uid' | 'gid' | 'mode'> & Partial<Pick<Stats, 'atimeMs' | 'mtimeMs'>>

const PERMISSIONS = 0o777

function isSuperuser(): boolean {
  return process.geteuid?.() === 0
}

/** Why this user may not change the directory. The superuser may, since what is written is given to its owner. */
export async function accessFaults(session: StoredSession, names: readonly string[] = []): Promise<Finding[]> {
  const faults = isSuperuser() ? [] : [ownerFault(session) ?? []].flat()
  for (const name of [LOCK_FILE, ...names]) {
    const stats = await ifPresent(fs.lstat(join(session.directory, name)))
    if (stats?.isSymbolicLink()) faults.push(repairFinding('linked-file', { file: fileId(session, name) }))
  }
  return faults
}

/** Runs `work` under the lease of each directory, once the stages of a killed run are gone. Throws `Held`. */
export async function withLeases<Value>(directories: readonly string[], work: () => Promise<Value>): Promise<Value> {
  const leases: Lease[] = []
  try {
    for (const directory of directories) {
      const lock = join(directory, LOCK_FILE)
      const lease = await disk.platform.tryLock(lock)
      if (!lease) throw new Held()
      leases.push(lease)
      if (isSuperuser() && (await fs.lstat(lock)).uid === 0) {
        const { uid, gid } = await fs.stat(directory)
        if (uid !== 0) await fs.lchown(lock, uid, gid)
      }
    }
    for (const directory of directories) {
      // The killed run may have named a file, but not yet made that durable.
      await disk.platform.syncDirectory(directory)
      for (const name of (await fs.readdir(directory)).filter(isMigrationStage)) await fs.unlink(join(directory, name))
    }
    return await work()
  } finally {
    await Promise.allSettled(leases.map((lease) => lease.release()))
  }
}

/**
 * Gives `work` the path of a stage for the file at `path`, and removes it afterwards. `audit` and `migrate` know a stage
 * by such a name. It is the same in every run, so that a rerun removes it wherever it was left.
 */
export async function withStage<Value>(path: string, work: (stage: string) => Promise<Value>): Promise<Value> {
  const stage = join(dirname(path), migrationStageName(digestOf(basename(path)), 'none'))
  await disk.discard(stage)
  return work(stage).finally(() => disk.discard(stage))
}

export async function sha256Of(path: string): Promise<string> {
  const hash = loadCrypto().createHash('sha256')
  for await (const bytes of fileBytes(path)) hash.update(bytes)
  return hash.digest('hex')
}

export async function requireContent(path: string, sha256: string): Promise<void> {
  if ((await sha256Of(path)) !== sha256) throw systemError('EIO', 'a file does not hold what was written to it')
}

/** Gives a new file the owner, mode and times of another, durably. */
export async function makeLike(path: string, { uid, gid, mode, atimeMs, mtimeMs }: Likeness): Promise<void> {
  const file = await fs.open(path, fs.constants.O_RDWR | fs.constants.O_NOFOLLOW)
  try {
    const own = await file.stat()
    if (own.uid !== uid || own.gid !== gid) {
      await file.chown(isSuperuser() ? uid : -1, gid).catch((error: unknown) => {
        // An owner can give a file only to a group of their own.
        if (isSuperuser() || errnoOf(error) !== 'EPERM') throw error
      })
    }
    if ((own.mode ^ mode) & PERMISSIONS) await file.chmod(mode & PERMISSIONS)
    if (mtimeMs !== undefined) await file.utimes(atimeMs! / 1000, mtimeMs / 1000)
    await file.sync()
  } finally {
    await file.close()
  }
}

/** Writes a whole file in one step. With `sha256`, it is read back first. */
export function put(path: string, content: ByteSource, like: Likeness, sha256?: string): Promise<void> {
  return withStage(path, async (stage) => {
    await disk.create(stage, content)
    if (sha256) await requireContent(stage, sha256)
    await makeLike(stage, like)
    await rename(stage, path)
  })
}

export async function copy(from: string, to: string, sha256: string): Promise<void> {
  await put(to, fileBytes(from), await fs.stat(from), sha256)
}

/** Within one directory. Each step is durable before the next begins. */
export async function rename(from: string, to: string): Promise<void> {
  await fs.rename(from, to)
  await disk.platform.syncDirectory(dirname(to))
}

export async function remove(path: string): Promise<void> {
  await ifPresent(fs.unlink(path))
  await ifPresent(disk.platform.syncDirectory(dirname(path)))
}

/** DSH keeps its projection cache in the home that holds the store. That is not the cache of a copy beside the store. */
export function cachePath(root: string, id: string): string {
  const own = join(dirname(root), 'sessions')
  const isCopy = own !== root && existsSync(own) && realpathSync(own) !== realpathSync(root)
  const home = isSamePlace(root, defaultRoot()) ? dshHome() : isCopy ? root : dirname(root)
  return recordPath(join(home, 'storages'), id)
}

/** Without this, the repair would stop halfway. */
export async function cacheFaults(root: string, id: string): Promise<Finding[]> {
  const path = cachePath(root, id)
  try {
    await fs.access(path, fs.constants.R_OK)
    await fs.access(dirname(path), fs.constants.W_OK)
    return []
  } catch (error) {
    const message = `the session's entry in the projection cache cannot be moved (${errnoOf(error)})`
    return errnoOf(error) === 'ENOENT' ? [] : [repairFinding('repair-failed', { message })]
  }
}

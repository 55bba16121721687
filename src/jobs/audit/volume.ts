// What this system says about a store's volume and locks, without any write and without taking a lock.

import type { Stats } from 'node:fs'
import { fs } from '../../base/builtins.ts'

/** Linux's numbers for kinds of file system. */
const WITH_HARD_LINKS = {
  btrfs: 0x9123683e,
  ext4: 0xef53,
  f2fs: 0xf2f52010,
  overlay: 0x794c7630,
  tmpfs: 0x01021994,
  xfs: 0x58465342,
  zfs: 0x2fc12fc1,
}
const WITHOUT_HARD_LINKS = { exfat: 0x2011bab0, fat: 0x4d44, vboxsf: 0x786f4256 }
const LOCK_TABLE = '/proc/locks'

/** Nothing when only a trial can tell. On Windows DSH publishes by a move, which any volume can do. */
export function hasHardLinks(root: string): boolean | undefined {
  if (process.platform !== 'linux') return process.platform === 'win32' || undefined
  const type = fs.statfsSync(root).type >>> 0
  if (Object.values(WITHOUT_HARD_LINKS).includes(type)) return false
  return Object.values(WITH_HARD_LINKS).includes(type) || undefined
}

/** Gives a test for whether a file is locked now. Only Linux tells that to a process that does not try the lock. */
export function lockedFiles(): (file: Stats) => boolean {
  const table = fs.existsSync(LOCK_TABLE) ? fs.readFileSync(LOCK_TABLE, 'utf8') : ''
  const locks = [...table.matchAll(/^\d+: FLOCK .* ([\da-f]+):[\da-f]+:(\d+) /gm)]
  // The minor number of a device is left out, since btrfs and overlays give stat another one.
  const locked = new Set(locks.map(([, major, inode]) => `${Number.parseInt(major!, 16)}:${inode}`))
  return ({ dev, ino }) => locked.has(`${(dev >>> 8) & 0xfff}:${ino}`)
}

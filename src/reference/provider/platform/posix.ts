// POSIX: flock(2) on the lock file, link(2) to publish, fsync on the directory.

import type { FileHandle } from 'node:fs/promises'
import { ifPresent } from '../../../logs/bytes/errors.ts'
import { tryFlock } from '../../../logs/bytes/flock.ts'
import type { FileSystem, Lease, Platform } from './platform.ts'

const LOCK_ATTEMPTS = 3

export function posixPlatform(fs: FileSystem): Platform {
  return {
    tryLock: (lockPath) => tryLock(fs, lockPath),
    install: (stage, target) => fs.link(stage, target),
    async syncDirectory(path) {
      const directory = await fs.open(path, 'r')
      await directory.sync().finally(() => directory.close())
    },
  }
}

async function tryLock(fs: FileSystem, path: string): Promise<Lease | undefined> {
  for (let attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
    const file = await fs.open(path, 'w')
    let lease: Lease | undefined
    try {
      if (!tryFlock(file.fd)) return undefined
      // A lock is on an inode, and excludes nobody once that inode has lost the name.
      if (await isStillAt(fs, path, file)) return (lease = { release: () => file.close() })
    } finally {
      if (!lease) await file.close()
    }
  }
  return undefined
}

async function isStillAt(fs: FileSystem, path: string, file: FileHandle): Promise<boolean> {
  const locked = await file.stat({ bigint: true })
  const named = await ifPresent(fs.stat(path, { bigint: true }))
  return named?.ino === locked.ino
}

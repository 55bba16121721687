// For a file system whose files the kernel cannot lock, such as memfs: the leases are kept in this process.

import type { FileSystem, Platform } from './platform.ts'
import { posixPlatform } from './posix.ts'

const lockedPaths = new WeakMap<FileSystem, Set<string>>()

export function inProcessPlatform(fs: FileSystem): Platform {
  const locked = lockedPaths.get(fs) ?? new Set()
  lockedPaths.set(fs, locked)
  return {
    ...posixPlatform(fs),
    async tryLock(lockPath) {
      if (locked.has(lockPath)) return undefined
      locked.add(lockPath)
      return { release: async () => void locked.delete(lockPath) }
    },
  }
}

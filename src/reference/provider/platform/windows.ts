// Windows: DSH's named semaphore as the lock, and a write-through move to publish.

import { resolve, toNamespacedPath } from 'node:path'
import { loadAddon } from '../../../base/addons.ts'
import { loadCrypto } from '../../../base/builtins.ts'
import { systemError } from '../../../logs/bytes/errors.ts'
import type { Lease, Platform } from './platform.ts'

const MOVEFILE_WRITE_THROUGH = 8
const WAIT_OBJECT_0 = 0
const WAIT_TIMEOUT = 258
const ERRNO_OF_WIN32_ERROR: Record<number, string> = {
  2: 'ENOENT',
  3: 'ENOENT',
  5: 'EACCES',
  17: 'EXDEV',
  19: 'EROFS',
  32: 'EBUSY',
  80: 'EEXIST',
  112: 'ENOSPC',
  183: 'EEXIST',
}

let bound: ReturnType<typeof bind> | undefined

export function windowsPlatform(): Platform {
  return {
    tryLock: async (lockPath) => tryLock(lockPath),
    async install(stage, target) {
      const moved = kernel().moveFile(toNamespacedPath(stage), toNamespacedPath(target), MOVEFILE_WRITE_THROUGH)
      if (!moved) throw lastError('MoveFileExW', target)
    },
    // A directory cannot be synced here. The write-through move flushes NTFS's journal, earlier entries included.
    async syncDirectory() {},
  }
}

function tryLock(lockPath: string): Lease | undefined {
  const { createSemaphore, wait, releaseSemaphore, closeHandle } = kernel()
  const digest = loadCrypto().createHash('sha256').update(resolve(lockPath).toLowerCase()).digest('hex')
  const semaphore = createSemaphore(null, 1, 1, `Local\\dsh-session-lock-${digest}`)
  if (!semaphore) throw lastError('CreateSemaphoreW', lockPath)

  const outcome = wait(semaphore, 0)
  if (outcome === WAIT_OBJECT_0) {
    return {
      async release() {
        const failure = releaseSemaphore(semaphore, 1, null) ? undefined : lastError('ReleaseSemaphore', lockPath)
        closeHandle(semaphore)
        if (failure) throw failure
      },
    }
  }
  const failure = outcome === WAIT_TIMEOUT ? undefined : lastError('WaitForSingleObject', lockPath)
  closeHandle(semaphore)
  if (failure) throw failure
  return undefined
}

function lastError(syscall: string, path: string): Error {
  const win32Code = kernel().getLastError()
  const code = ERRNO_OF_WIN32_ERROR[win32Code] ?? 'EIO'
  return systemError(code, `Windows error ${win32Code}, ${syscall} '${path}'`)
}

function kernel(): ReturnType<typeof bind> {
  return (bound ??= bind())
}

function bind() {
  const library = loadAddon('koffi').load('kernel32.dll')
  const declare = (prototype: string): ((...args: unknown[]) => number) => library.func(prototype)
  return {
    moveFile: declare('int __stdcall MoveFileExW(str16, str16, uint32)'),
    createSemaphore: declare('intptr __stdcall CreateSemaphoreW(void *, int, int, str16)'),
    wait: declare('uint32 __stdcall WaitForSingleObject(intptr, uint32)'),
    releaseSemaphore: declare('int __stdcall ReleaseSemaphore(intptr, int, void *)'),
    closeHandle: declare('int __stdcall CloseHandle(intptr)'),
    getLastError: declare('uint32 __stdcall GetLastError()'),
  }
}

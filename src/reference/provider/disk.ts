// The provider's file operations, each as durable as its callers assume.

import type { BigIntStats } from 'node:fs'
import type { FileHandle } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { SessionAlreadyOwnedError } from '../../contract/errors.ts'
import { LOCK_FILE } from '../../logs/bytes/layout.ts'
import { type ByteSource, CHUNK_BYTES, READ_FLAGS, refuseSpecialFile } from '../../logs/bytes/source.ts'
import type { FileSystem, Lease, Platform } from './platform/platform.ts'

/** A file at one moment. While `revision` stays the same, so do its bytes. */
export interface FileState {
  path: string
  size: number
  revision: string
}

export class Disk {
  readonly fs: FileSystem
  readonly platform: Platform

  constructor(fs: FileSystem, platform: Platform) {
    this.fs = fs
    this.platform = platform
  }

  async stateOf(path: string): Promise<FileState> {
    const stats = await this.fs.stat(path, { bigint: true })
    refuseSpecialFile(stats)
    return { path, size: Number(stats.size), revision: fileRevision(stats) }
  }

  /** The file from `start` up to the size that it had, however much has been appended since. */
  async *bytes(
    { path, size }: Pick<FileState, 'path' | 'size'>,
    { start = 0, chunkBytes = CHUNK_BYTES } = {},
  ): AsyncGenerator<Buffer> {
    const file = await this.fs.open(path, READ_FLAGS)
    async function read(position: number): Promise<Buffer | undefined> {
      if (position >= size) return undefined
      const chunk = Buffer.allocUnsafe(Math.min(chunkBytes, size - position))
      const { bytesRead } = await file.read(chunk, 0, chunk.length, position)
      return bytesRead > 0 ? chunk.subarray(0, bytesRead) : undefined
    }
    let ahead: Promise<unknown> | undefined
    try {
      for (let position = start, bytes = await read(start); bytes;) {
        position += bytes.length
        // Whoever takes a second piece wants them all, so the next is read while this one is used.
        const next = position - bytes.length > start ? read(position) : undefined
        ahead = next && Promise.allSettled([next])
        yield bytes
        bytes = await (next ?? read(position))
      }
    } finally {
      await ahead
      await file.close()
    }
  }

  /** Creates `root`, a project directory and a session directory, as far as they are missing. */
  async makeSessionDirectory(directory: string): Promise<void> {
    const firstMade = await this.fs.mkdir(directory, { recursive: true, mode: 0o700 })
    const root = dirname(dirname(directory))
    // Up to the root even if it was there: whoever made it may not have synced it yet.
    const top = Math.min(root.length, firstMade?.length ?? Infinity)
    for (let made = directory; made.length >= top && made !== dirname(made); made = dirname(made)) {
      await this.platform.syncDirectory(dirname(made))
    }
  }

  async lease(directory: string, id: string): Promise<Lease> {
    const lease = await this.platform.tryLock(join(directory, LOCK_FILE))
    if (!lease) throw new SessionAlreadyOwnedError(id)
    return lease
  }

  /** A new, synced file. A failure leaves none. */
  async create(path: string, content: ByteSource): Promise<void> {
    const file = await this.fs.open(path, 'wx', 0o600)
    try {
      await changeAndSync(file, async () => {
        for await (const bytes of content) await file.writeFile(bytes)
      })
    } catch (error) {
      await this.discard(path)
      throw error
    }
  }

  async truncate(path: string, size: number): Promise<void> {
    const file = await this.fs.open(path, 'r+')
    await changeAndSync(file, () => file.truncate(size))
  }

  /** Removes a file that nobody reads. One that stays behind does no harm, so this never fails. */
  async discard(path: string): Promise<void> {
    await this.fs.rm(path, { force: true }).catch(() => undefined)
  }
}

function fileRevision({ dev, ino, size, mtimeNs, ctimeNs }: BigIntStats): string {
  return `${dev}:${ino}:${size}:${mtimeNs}:${ctimeNs}`
}

/** Closes the file. The sync decides the outcome: after it, a failed close cannot undo the change. */
async function changeAndSync(file: FileHandle, change: () => Promise<void>): Promise<void> {
  try {
    await change()
    await file.sync()
  } finally {
    await file.close().catch(() => undefined)
  }
}

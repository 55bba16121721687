// Appends to a log through a descriptor that stays open between appends.

import type { FileHandle } from 'node:fs/promises'
import { fs } from '../../base/builtins.ts'
import { systemError } from '../../logs/bytes/errors.ts'
import type { FileSystem } from './platform/platform.ts'

export class Appender {
  private readonly fs: FileSystem
  private readonly path: string
  private file: FileHandle | undefined

  constructor(fs: FileSystem, path: string) {
    this.fs = fs
    this.path = path
  }

  /** Writes and syncs. `beforeWrite` learns the size to which a failed append must be cut back. */
  async append(content: Promise<Buffer>, beforeWrite: (size: number) => void): Promise<void> {
    // Without O_CREAT: rows alone, in place of a log that was deleted, would be a file with no header.
    const file = (this.file ??= await this.fs.open(this.path, fs.constants.O_WRONLY | fs.constants.O_APPEND))
    try {
      const [{ size, nlink }, bytes] = await Promise.all([file.stat(), content])
      if (nlink === 0) throw systemError('ENOENT', `${this.path} was deleted or replaced`)
      beforeWrite(size)
      await file.writeFile(bytes)
      await file.sync()
    } catch (error) {
      await this.close()
      throw error
    }
  }

  /** Never fails: every append has been synced or has reported its own failure. */
  async close(): Promise<void> {
    await this.file?.close().catch(() => undefined)
    this.file = undefined
  }
}

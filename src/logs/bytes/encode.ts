// Rows to bytes, as DSH stores them, and planting a whole log in a root.

import { join } from 'node:path'
import { fs } from '../../base/builtins.ts'
import type { Compression, StoredLog } from '../../contract/adapter.ts'
import { generationFileName, sessionDirectory } from './layout.ts'
import { encodeFrame } from './zstd.ts'

export function toLines(rows: readonly unknown[]): string {
  return rows.map((row) => `${JSON.stringify(row)}\n`).join('')
}

/** The bytes that appending this text adds to a log: with Zstandard, one frame. */
export async function encodeText(text: string, compression: Compression): Promise<Buffer> {
  return compression === 'zstd' ? encodeFrame(text) : Buffer.from(text)
}

/** A whole log. With Zstandard, the header and each non-empty batch of rows is a frame of its own. */
export async function encodeLog(
  header: unknown,
  batches: readonly (readonly unknown[])[],
  compression: Compression,
): Promise<Buffer> {
  const parts = [[header], ...batches.filter((rows) => rows.length > 0)]
  return Buffer.concat(await Promise.all(parts.map((rows) => encodeText(toLines(rows), compression))))
}

/** Writes a log where DSH would look for it, unchecked, and returns its path. It never replaces a file. */
export async function plantLog(root: string, log: StoredLog, compression: Compression): Promise<string> {
  const { cwd } = log.header
  const directory = sessionDirectory(root, { id: log.id, cwd: typeof cwd === 'string' ? cwd : undefined })
  const path = join(directory, generationFileName(log.version, compression))
  await fs.promises.mkdir(directory, { recursive: true })
  await fs.promises.writeFile(path, await encodeLog(log.header, [log.rows], compression), { flag: 'wx' })
  return path
}

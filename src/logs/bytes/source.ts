// The bytes of a log file, in pieces of bounded size.

import type { Stats } from 'node:fs'
import { setImmediate } from 'node:timers/promises'
import { fs } from '../../base/builtins.ts'
import { LimitError } from './errors.ts'

/** A consumer may keep the pieces. */
export type ByteSource = Iterable<Buffer> | AsyncIterable<Buffer>

/** Opening a pipe for reading would otherwise wait for a writer. */
export const READ_FLAGS = fs.constants.O_RDONLY | fs.constants.O_NONBLOCK
export const CHUNK_BYTES = 256 * 1024
export const HEADER_CHUNK_BYTES = 8 * 1024

/** From here on a file is read ahead. Larger pieces would outlive the cheap collections of garbage. */
const LARGE_FILE_BYTES = 8 * 2 ** 20

/**
 * The file as long as it was when opened. The first reads block, which is several times faster on many small files, but
 * the event loop turns between them.
 */
export async function* fileBytes(path: string, chunkBytes = CHUNK_BYTES): AsyncGenerator<Buffer> {
  const descriptor = fs.openSync(path, READ_FLAGS)
  try {
    const stats = fs.fstatSync(descriptor)
    refuseSpecialFile(stats)
    for (let position = 0; position < stats.size; position += chunkBytes) {
      if (position >= LARGE_FILE_BYTES) return yield* readAhead(descriptor, position, stats.size)
      if (position > 0) await setImmediate()
      const chunk = Buffer.allocUnsafe(Math.min(chunkBytes, stats.size - position))
      yield chunk.subarray(0, fs.readSync(descriptor, chunk, 0, chunk.length, position))
    }
  } finally {
    fs.closeSync(descriptor)
  }
}

/** Another core reads each piece while the one before it is in use. No read is still running when it ends. */
async function* readAhead(descriptor: number, start: number, end: number): AsyncGenerator<Buffer> {
  // An error is a value here, because nobody waits for it yet.
  const readAt = (position: number): Promise<Buffer | Error> =>
    new Promise((resolve) => {
      const piece = Buffer.allocUnsafe(Math.max(0, Math.min(CHUNK_BYTES, end - position)))
      fs.read(descriptor, piece, 0, piece.length, position, (error, count) =>
        resolve(error ?? piece.subarray(0, count)),
      )
    })
  let ahead = readAt(start)
  try {
    for (let position = start; position < end; position += CHUNK_BYTES) {
      const piece = await ahead
      if (piece instanceof Error) throw piece
      ahead = readAt(position + CHUNK_BYTES)
      yield piece
    }
  } finally {
    await ahead
  }
}

/** Bytes that are in memory already, with the same turns of the event loop. */
export async function* inPieces(bytes: Buffer): AsyncGenerator<Buffer> {
  for (let position = 0; position < bytes.length; position += CHUNK_BYTES) {
    await setImmediate()
    yield bytes.subarray(position, position + CHUNK_BYTES)
  }
}

/** A pipe or device may never end. A directory is left to fail with its own errno. */
export function refuseSpecialFile(stats: Pick<Stats, 'isFile' | 'isDirectory'>): void {
  if (stats.isFile() || stats.isDirectory()) return
  throw new LimitError(
    'not-a-regular-file',
    'this is a pipe, socket or device, and reading is limited to regular files',
  )
}

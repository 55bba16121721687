// The calls into the Zstandard library, which is loaded on first use.

import { createRequire } from 'node:module'
import { CHECKSUM_BYTES, CHECKSUM_FLAG, DESCRIPTOR_OFFSET } from './frames.ts'

const require = createRequire(import.meta.url)
let zstd: typeof import('@mongodb-js/zstd') | undefined
let xxhash: typeof import('@node-rs/xxhash') | undefined

function loadZstd(): NonNullable<typeof zstd> {
  return (zstd ??= require('@mongodb-js/zstd') as NonNullable<typeof zstd>)
}

/** One frame with a content checksum, which the library verifies but cannot write. */
export async function encodeFrame(plaintext: Buffer | string): Promise<Buffer> {
  const content = typeof plaintext === 'string' ? Buffer.from(plaintext) : plaintext
  const compressing = loadZstd().compress(content)
  xxhash ??= require('@node-rs/xxhash') as NonNullable<typeof xxhash>
  const checksum = Buffer.alloc(CHECKSUM_BYTES)
  checksum.writeUInt32LE(Number(BigInt.asUintN(32, xxhash.xxh64(content))))
  const frame = Buffer.concat([await compressing, checksum])
  frame.writeUInt8(frame.readUInt8(DESCRIPTOR_OFFSET) | CHECKSUM_FLAG, DESCRIPTOR_OFFSET)
  return frame
}

/** The joined plaintext of any number of complete frames, or nothing if one fails its checksum or does not decode. */
export function decodeFrames(frames: Buffer): Promise<Buffer | undefined> {
  return loadZstd()
    .decompress(frames)
    .catch(() => undefined)
}

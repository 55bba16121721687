// The calls into the Zstandard library, which is loaded on first use.

import { loadAddon } from '../../base/addons.ts'
import { CHECKSUM_BYTES, CHECKSUM_FLAG, DESCRIPTOR_OFFSET } from './frames.ts'

/** Throws `AddonError` unless frames can be read and written on this machine. */
export function requireZstd(): void {
  loadAddon('@mongodb-js/zstd')
  loadAddon('@node-rs/xxhash')
}

/** One frame with a content checksum, which the library verifies but cannot write. */
export async function encodeFrame(plaintext: Buffer | string): Promise<Buffer> {
  const content = typeof plaintext === 'string' ? Buffer.from(plaintext) : plaintext
  const compressing = loadAddon('@mongodb-js/zstd').compress(content)
  const checksum = Buffer.alloc(CHECKSUM_BYTES)
  checksum.writeUInt32LE(Number(BigInt.asUintN(32, loadAddon('@node-rs/xxhash').xxh64(content))))
  const frame = Buffer.concat([await compressing, checksum])
  frame.writeUInt8(frame.readUInt8(DESCRIPTOR_OFFSET) | CHECKSUM_FLAG, DESCRIPTOR_OFFSET)
  return frame
}

/** The joined plaintext of any number of complete frames, or nothing if one fails its checksum or does not decode. */
export function decodeFrames(frames: Buffer): Promise<Buffer | undefined> {
  return loadAddon('@mongodb-js/zstd')
    .decompress(frames)
    .catch(() => undefined)
}

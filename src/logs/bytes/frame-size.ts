// Holds a frame that declares no size to the limit. The library decodes a frame in one piece, so ever longer prefixes
// are decoded, each too short to pass the limit by much.

import { closeTornFrame, MAX_BLOCK_BYTES, walkFrame } from './frames.ts'
import { decodeFrames } from './zstd.ts'

/** The most by which a prefix can pass the limit. */
const SLACK_BYTES = 16 * 2 ** 20
/** Bounds the time on a frame that fills the limit and then goes on with millions of empty blocks. */
const MOST_WORK_IN_LIMITS = 16

/** False too for a frame that does not decode, since the decoder stops at the damage, which lies within the limit. */
export async function exceedsWhenDecoded(frame: Buffer, limit: number): Promise<boolean> {
  const blocks: number[] = []
  if (walkFrame(frame, 0, (offset) => blocks.push(offset)).maxPlainBytes <= limit) return false
  let work = 0
  for (let count = 0, size = 0; count < blocks.length;) {
    count += Math.floor((limit - size + SLACK_BYTES) / MAX_BLOCK_BYTES)
    const prefix = closeTornFrame(frame.subarray(0, blocks[count]))
    const plaintext = await decodeFrames(prefix)
    if (!plaintext) return false
    size = plaintext.length
    work += size + prefix.length
    if (size > limit || work > MOST_WORK_IN_LIMITS * (limit + SLACK_BYTES)) return true
  }
  return false
}

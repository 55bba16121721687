// Tells a torn frame from a damaged one that only looks torn. A wrong length makes a frame seem to run past the end of
// the file, and DSH then drops it with all that follows. A write that was cut short has nothing whole behind it.

import { exceedsWhenDecoded } from './frame-size.ts'
import {
  bareHeader,
  BLOCK,
  BLOCK_HEADER_BYTES,
  blockHeader,
  CHECKSUM_BYTES,
  CHECKSUM_FLAG,
  endOfBlocks,
  FRAME_MAGIC,
  MAX_BLOCK_BYTES,
  walkFrame,
} from './frames.ts'
import { LF } from './lines.ts'
import { decodeFrames } from './zstd.ts'

const [SHORTEST_HEADER, LONGEST_HEADER] = [6, 18]
/** After a wrong length the walk reads noise, which soon ends it. So the wrong header is among the last. */
const SUSPECT_BLOCKS = 4
/** Bounds the time on bytes that were made to mislead. */
const MOST_FAILED_GUESSES = 32

export interface HiddenRows {
  /** How many complete rows were found. It is 0 when what is whole does not decode, or is past the limit. */
  count: number
}

/** `torn` runs to the end of the file. `recovered` is what DSH gets from it, or nothing if that does not decode. */
export async function findHiddenRows(
  torn: Buffer,
  recovered: Buffer | undefined,
  limit: number,
): Promise<HiddenRows | undefined> {
  let failures = 0
  let isUncounted = !recovered
  const decode = async (frame: Buffer): Promise<Buffer | undefined> => {
    const isTooLarge = await exceedsWhenDecoded(frame, limit)
    const plaintext = isTooLarge ? undefined : await decodeFrames(frame)
    isUncounted ||= isTooLarge
    if (!plaintext) failures++
    return plaintext
  }

  let count = 0
  const next = torn.indexOf(FRAME_MAGIC, 1)
  for (const frame of mendings(next < 0 ? torn : torn.subarray(0, next))) {
    const rows = await decode(frame)
    count = countLines(rows?.subarray(sharedLength(rows, recovered)))
    if (rows || failures === MOST_FAILED_GUESSES) break
  }
  for (let start = next; start >= 0 && failures < 2 * MOST_FAILED_GUESSES;) {
    const { state, end } = walkFrame(torn, start)
    if (state !== 'complete') failures++
    const rows = state === 'complete' ? await decode(torn.subarray(start, end)) : undefined
    count += countLines(rows)
    start = torn.indexOf(FRAME_MAGIC, rows ? end : start + 1)
  }
  return count > 0 || isUncounted ? { count } : undefined
}

/** The frames that these bytes would be with another frame header, or one other block header. The checksum decides. */
function* mendings(bytes: Buffer): Generator<Buffer> {
  const header = bareHeader(CHECKSUM_FLAG)
  const endsWithBytes = (block: number) => endOfBlocks(bytes, block, true) === bytes.length
  for (let start = SHORTEST_HEADER; start <= LONGEST_HEADER; start++) {
    if (endsWithBytes(start)) yield Buffer.concat([header, bytes.subarray(start)])
  }
  const blocks: number[] = []
  const { blocksStart, blocksEnd } = walkFrame(bytes, 0, (offset) => blocks.push(offset))
  const checksum = bytes.length - CHECKSUM_BYTES
  for (const block of [...blocks, blocksEnd].slice(-SUSPECT_BLOCKS)) {
    const content = block + BLOCK_HEADER_BYTES
    for (let end = Math.min(checksum, content + MAX_BLOCK_BYTES); end > content; end--) {
      if (end < checksum && !endsWithBytes(end)) continue
      for (const type of [BLOCK.compressed, BLOCK.raw]) {
        const mended = blockHeader(type, end - content, end === checksum)
        yield Buffer.concat([header, bytes.subarray(blocksStart, block), mended, bytes.subarray(content)])
      }
    }
  }
}

function sharedLength(one: Buffer, other: Buffer | undefined): number {
  let length = 0
  while (length < one.length && one[length] === other?.[length]) length++
  return length
}

function countLines(text: Buffer = Buffer.alloc(0)): number {
  let count = 0
  for (let index = text.indexOf(LF); index >= 0; index = text.indexOf(LF, index + 1)) count++
  return count
}

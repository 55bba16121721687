// Tells a session log by its content, whatever its name.

import { fs } from '../../base/builtins.ts'
import { closeTornFrame, walkFrame } from './frames.ts'
import { fileBytes, HEADER_CHUNK_BYTES } from './source.ts'
import { decodeFrames } from './zstd.ts'

/** The header's members may come in any order. An editor may have added white space or a byte-order mark. */
const SESSION_HEADER = /^\s*\{(?=[^\n]*"type"\s*:\s*"session")(?=[^\n]*"id"\s*:)/
const MOST_BLOCKS = 8

/** Whether a regular file starts with a session header, plain or compressed. Rejects with an errno. */
export async function hasSessionHeader(path: string): Promise<boolean> {
  if (!fs.statSync(path).isFile()) return false
  for await (const start of fileBytes(path)) {
    const blocks: number[] = []
    const isFrame = walkFrame(start, 0, (offset) => blocks.push(offset)).blocksStart < start.length
    const text = isFrame ? await decodeFrames(closeTornFrame(start.subarray(0, blocks[MOST_BLOCKS]))) : start
    return text !== undefined && SESSION_HEADER.test(text.toString('utf8', 0, HEADER_CHUNK_BYTES))
  }
  return false
}

/** Rejects with an errno. */
export async function startsWith(path: string, magic: Buffer): Promise<boolean> {
  for await (const start of fileBytes(path, magic.length)) return start.equals(magic)
  return false
}

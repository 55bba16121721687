// What the end of a damaged file is: zero fill, the start of one row, or more than a torn write can leave.

import { open, readFile } from 'node:fs/promises'
import { FRAME_MAGIC, walkFrames } from '../../logs/bytes/frames.ts'
import type { ByteSource } from '../../logs/bytes/source.ts'

/** The size of a Zstandard file without the zero bytes that follow its last whole frame. Nothing if none do. */
export async function sizeBeforeZeros(path: string): Promise<number | undefined> {
  const file = await open(path)
  // Fewer are a torn frame to DSH.
  const last = Buffer.alloc(FRAME_MAGIC.length, 1)
  try {
    await file.read(last, 0, last.length, (await file.stat()).size - last.length)
  } finally {
    await file.close()
  }
  if (last.some(Boolean)) return undefined
  const bytes = await readFile(path)
  const { start } = walkFrames(bytes).at(-1)!
  return bytes.subarray(start).some(Boolean) ? undefined : start
}

export async function* upTo(size: number, source: ByteSource): AsyncGenerator<Buffer> {
  let left = size
  for await (const bytes of source) {
    yield bytes.subarray(0, left)
    if ((left -= bytes.length) <= 0) return
  }
}

export function withoutZeroFill(text: string): string {
  let end = text.length
  while (text[end - 1] === '\0') end--
  return text.slice(0, end)
}

/** A torn write is the start of one row, so the first object in it never ends. */
export function holdsWholeObject(text: string): boolean {
  let depth = 0
  let isInString = false
  for (let index = 0; index < text.length; index++) {
    const character = text[index]
    if (character === '"') isInString = !isInString
    else if (isInString) index += character === '\\' ? 1 : 0
    else if (character === '{') depth++
    else if (character === '}' && --depth <= 0) return true
  }
  return false
}

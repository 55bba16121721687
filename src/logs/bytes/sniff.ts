// Tells a session log by its content, whatever its name.

import { fs } from '../../base/builtins.ts'
import { LogError } from './errors.ts'
import { walkFrame } from './frames.ts'
import { DEFAULT_LIMITS } from './limits.ts'
import { zstdPlaintext } from './plaintext.ts'
import { fileBytes, HEADER_CHUNK_BYTES } from './source.ts'

/** The header's members may come in any order. An editor may have added white space or a byte-order mark. */
const SESSION_HEADER = /^\s*\{(?=[^\n]*"type"\s*:\s*"session")(?=[^\n]*"id"\s*:)/

/** Whether a regular file starts with a session header, plain or compressed. Rejects with an errno. */
export async function hasSessionHeader(path: string): Promise<boolean> {
  if (!fs.statSync(path).isFile()) return false
  for await (const start of fileBytes(path, HEADER_CHUNK_BYTES)) {
    const text = walkFrame(start, 0).blocksStart < start.length ? await firstPlaintext(path) : start
    return SESSION_HEADER.test(text.toString('utf8', 0, HEADER_CHUNK_BYTES))
  }
  return false
}

async function firstPlaintext(path: string): Promise<Buffer> {
  try {
    for await (const { bytes } of zstdPlaintext(fileBytes(path, HEADER_CHUNK_BYTES), DEFAULT_LIMITS, () => 1))
      return bytes
  } catch (error) {
    if (!(error instanceof LogError)) throw error
  }
  return Buffer.alloc(0)
}

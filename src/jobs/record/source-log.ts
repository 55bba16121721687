// Reads the stored log that is to be recorded, without the unfinished write that it may end in.

import type { JsonObject } from '../../formats/kernel/model.ts'
import { compressionOf } from '../../logs/bytes/layout.ts'
import { resolveLimits } from '../../logs/bytes/limits.ts'
import { readHeaderLine, readLines } from '../../logs/bytes/reader.ts'
import { fileBytes, HEADER_CHUNK_BYTES } from '../../logs/bytes/source.ts'
import { type FixtureReadOptions, type LoadedFixture, parseObject } from '../gate/fixtures/read.ts'

export interface SourceLog extends LoadedFixture {
  /** Whether the log ends in an unfinished write, which was left out. */
  torn: boolean
}

/** Rejects with a `LogError` or an errno. */
export async function readSourceLog(path: string, options: FixtureReadOptions): Promise<SourceLog> {
  const limits = resolveLimits(options.limits)
  const header = await readHeader(path, options)
  const rows: JsonObject[] = []
  let blank: [text: string, line: number] | undefined
  const end = await readLines(fileBytes(path), { ...options, compression: compressionOf(path) }, (text, line) => {
    // Blank lines at the end cost DSH no row. One before a row is a fault.
    if (text.trim() === '') blank ??= [text, line]
    else if (line > 1) rows.push(parseObject(...(blank ?? [text, line]), limits))
  })
  return { header, rows, torn: end.torn !== undefined }
}

export async function readHeader(path: string, options: FixtureReadOptions): Promise<JsonObject> {
  const bytes = fileBytes(path, HEADER_CHUNK_BYTES)
  const text = await readHeaderLine(bytes, { ...options, compression: compressionOf(path) })
  return parseObject(text ?? '', 1, resolveLimits(options.limits))
}

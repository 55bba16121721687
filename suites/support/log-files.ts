// Reads back the files that a provider wrote, without its help.

import { readFileSync } from 'node:fs'
import { basename } from 'node:path'
import type { JsonObject } from '../../src/formats/kernel/model.ts'
import { fail } from '../../src/harness/failure.ts'
import { DamagedLogError } from '../../src/logs/bytes/errors.ts'
import { compressionOf } from '../../src/logs/bytes/layout.ts'
import { readLines } from '../../src/logs/bytes/reader.ts'
import { parseRow } from '../../src/logs/bytes/rows.ts'
import { isPresent } from './snapshot.ts'

export function bytesAt(path: string): Buffer {
  isPresent(path, "An adapter with `files` claims DSH's directories and file names, which docs/contract.md describes.")
  return readFileSync(path)
}

/** The file begins with these bytes. */
export function stillBeginsWith(path: string, earlier: Buffer, hint: string): void {
  const bytes = bytesAt(path)
  const offset = earlier.findIndex((byte, index) => byte !== bytes[index])
  if (offset < 0) return
  const expected = `the first ${earlier.length} bytes of ${basename(path)} are as they were`
  fail({
    code: 'storage-changed',
    expected,
    observed: `they differ from byte ${offset} on`,
    hint,
    symptom: { name: 'a file is rewritten' },
  })
}

/** The lines of a log, header first. A file that is damaged or torn fails the check. */
export function linesAt(path: string, hint: string): Promise<string[]> {
  return readEachLine(path, (text) => text, hint)
}

/** As `linesAt`, parsed. */
export function rowsAt(path: string, hint: string): Promise<JsonObject[]> {
  return readEachLine(path, (text, line) => parseRow(text, line) as JsonObject, hint)
}

async function readEachLine<T>(path: string, parse: (text: string, line: number) => T, hint: string): Promise<T[]> {
  const damaged = (observed: string): never =>
    fail({ code: 'file-damaged', expected: `${basename(path)} is a complete log`, observed, hint })
  const values: T[] = []
  const options = { compression: compressionOf(path) }
  const { torn } = await readLines([bytesAt(path)], options, (text, line) => values.push(parse(text, line))).catch(
    (error: unknown) => {
      if (!(error instanceof DamagedLogError)) throw error
      return damaged(error.details.line ? `line ${error.details.line}: ${error.message}` : error.message)
    },
  )
  return torn ? damaged(`it is torn from byte ${torn.offset} on`) : values
}

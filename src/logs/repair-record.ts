// The record that `repair` leaves in a session's directory. It is a stored format: every later version must read this one.

import { join } from 'node:path'
import { fs, loadCrypto } from '../base/builtins.ts'
import { digestOf } from '../base/digest.ts'
import { isCount, membersOf } from '../formats/kernel/json.ts'
import { generationsAmong } from './bytes/layout.ts'
import { fileBytes } from './bytes/source.ts'

const RECORD_VERSION = 1
const RECORD_NAME = /^repair\.([1-9]\d{0,8})\.json$/

export interface HashedFile {
  name: string
  sha256: string
}

export interface RepairRecord {
  /** The generation that DSH reads after the repair. */
  log: HashedFile & { size: number }
  /** What `log` was written from. Absent if it stayed as it was. */
  source?: HashedFile
  /** What had the name of `log` before. A copy of it is kept. */
  replaced?: HashedFile
  /** The files that got their kept names. With `project`, one lies in that project's directory for the same id. */
  setAside: (HashedFile & { project?: string })[]
  /** The session's entry in the projection cache, which was moved here. */
  cache?: HashedFile
  /** The older generations that have nothing which `log` should hold, while they keep their size. */
  covered: { name: string; size: number }[]
  /** For people: each correction, with the values that it dropped. */
  corrections: unknown[]
}

export function recordName(ordinal: number): string {
  return `repair.${ordinal}.json`
}

/** The ordinals of the records among the names in a session directory, newest first. */
export function recordsAmong(names: readonly string[]): number[] {
  return names.flatMap((name) => RECORD_NAME.exec(name)?.slice(1).map(Number) ?? []).sort((a, b) => b - a)
}

export function encodeRecord(record: RepairRecord): Buffer {
  const content = { version: RECORD_VERSION, ...record }
  return Buffer.from(`${JSON.stringify({ ...content, checksum: digestOf(content) }, undefined, 1)}\n`)
}

/** A string says why the record cannot be trusted. Throws the errno of a failed read. */
export function readRecord(directory: string, ordinal: number): RepairRecord | string {
  const path = join(directory, recordName(ordinal))
  if (!fs.statSync(path).isFile()) return 'it is not a regular file'
  const text = new TextDecoder().decode(fs.readFileSync(path))
  try {
    const { checksum, ...content } = membersOf(JSON.parse(text))
    if (isCount(content.version) && content.version > RECORD_VERSION) return 'a later version of this tool wrote it'
    const record = content as unknown as RepairRecord
    return checksum === digestOf(content) && isWellFormed(record) ? record : 'it was changed after it was written'
  } catch {
    // Of the parser, or of a member that is missing.
    return 'it is cut short or damaged'
  }
}

/** Those among the names in a session directory that can be trusted. */
export function usableRecords(directory: string, names: readonly string[]): RepairRecord[] {
  try {
    return recordsAmong(names)
      .map((ordinal) => readRecord(directory, ordinal))
      .filter((record) => typeof record !== 'string')
  } catch {
    // What cannot be read proves nothing.
    return []
  }
}

/** Whether a repair has accounted for an older generation as it is now, so that what the log lacks of it is no loss. */
export async function isCovered(directory: string, names: readonly string[], older: string): Promise<boolean> {
  try {
    const { size } = fs.statSync(join(directory, older))
    for (const { covered, log } of usableRecords(directory, names)) {
      const isListed = covered.some((file) => file.name === older && file.size === size)
      if (isListed && (await isInPlace(directory, log))) return true
    }
  } catch {
    // A file is gone or cannot be read.
  }
  return false
}

/** A record is written before its log, so a run that was stopped may have left it alone. DSH may have appended since. */
async function isInPlace(directory: string, { name, sha256, size }: RepairRecord['log']): Promise<boolean> {
  const hash = loadCrypto().createHash('sha256')
  let left = size
  for await (const bytes of fileBytes(join(directory, name))) {
    hash.update(bytes.subarray(0, left))
    left = Math.max(0, left - bytes.length)
  }
  return hash.digest('hex') === sha256
}

/** No name may lead out of its directory. */
function isWellFormed({ log, source, replaced, setAside, cache, covered }: RepairRecord): boolean {
  const files = [log, source ?? log, replaced ?? log, cache ?? log, ...setAside]
  const names = [...files, ...covered].map(({ name }) => name).concat(setAside.flatMap(({ project }) => project ?? []))
  return (
    generationsAmong([log.name]).length > 0 &&
    files.every(({ sha256 }) => /^[\da-f]{64}$/.test(sha256)) &&
    names.every((name) => name.match(/^(?!\.\.?$)[^/\\\0]+$/))
  )
}

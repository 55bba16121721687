// Reads the stored log that is to be recorded, without the unfinished write that it may end in.

import type { JsonObject } from '../../formats/kernel/model.ts'
import { seqListFault } from '../../formats/seq-lists.ts'
import { DamagedLogError } from '../../logs/bytes/errors.ts'
import { compressionOf } from '../../logs/bytes/layout.ts'
import { resolveLimits } from '../../logs/bytes/limits.ts'
import { readHeaderLine, readLines } from '../../logs/bytes/reader.ts'
import { fileBytes, HEADER_CHUNK_BYTES } from '../../logs/bytes/source.ts'
import { isWholeRow } from '../../logs/open/tail.ts'
import { envelopeKeys, materializeHeader, RowMaterializer } from '../gate/fixtures/materialize.ts'
import { type FixtureReadOptions, parseObject } from '../gate/fixtures/read.ts'
import { type Spool, SpooledText } from './spool.ts'

/** Taken in one read, since a live session may grow. */
export interface SourceLog {
  header: JsonObject
  /** The rows as stored. */
  body: SpooledText
  /** Whether the log ends in an unfinished write, which was left out. */
  torn: boolean
  /** Whether its seqs count the events and its references are sound. If not, leaving out envelopes would hide it. */
  isWhole: boolean
  /** Whether a developer message may name the tools of a request header. */
  addsTools: boolean
}

/** May change the rows that it is given. */
export interface RowListener {
  onRow(row: JsonObject): void
  onEnd(): void
}

/** Rejects with a `LogError` or an errno. */
export async function readSourceLog(
  path: string,
  spool: Spool,
  listenerFor: (header: JsonObject) => RowListener,
  options: FixtureReadOptions,
): Promise<SourceLog> {
  const limits = resolveLimits(options.limits)
  const header = await readHeader(path, options)
  const log: SourceLog = { header, body: new SpooledText(spool), torn: false, isWhole: true, addsTools: false }
  const listener = listenerFor(header)
  const counter = new RowMaterializer()
  let blank: [text: string, line: number] | undefined

  function take(text: string, line: number): void {
    const row = parseObject(text, line, limits)
    const [seq] = envelopeKeys(row)
    const counted: JsonObject = { type: row.type, data: row.data }
    counter.complete(counted, line)
    const isInPlace = !(seq in row) || row[seq] === counted[seq]
    log.isWhole &&= isInPlace && hasSoundReferences(row, counted[seq], header)
    log.addsTools ||= row.type === 'developer/message'
    log.body.addLine(text)
    listener.onRow(row)
  }

  const end = await readLines(fileBytes(path), { ...options, compression: compressionOf(path) }, (text, line) => {
    // Blank lines at the end cost DSH no row. One before a row is a fault.
    if (text.trim() === '') blank ??= [text, line]
    else if (line > 1) take(...(blank ?? [text, line]))
  })
  if (end.torn?.hidden) {
    const message = `the Zstandard frame at byte ${end.torn.offset} is damaged, and looks like a torn tail although it hides rows`
    throw new DamagedLogError('damaged-frame', message, { line: end.torn.line })
  }
  // A row that lacks only its newline is no unfinished write, and the gate reads it.
  const { unterminated = '' } = end
  const isUnended = compressionOf(path) === 'none' && isWholeRow(unterminated)
  if (isUnended) take(...(blank ?? [unterminated, end.lines + 1]))
  listener.onEnd()
  return { ...log, torn: end.torn !== undefined && !isUnended }
}

function hasSoundReferences(row: JsonObject, seq: unknown, { version }: JsonObject): boolean {
  return !('sourceEventSeqs' in row && seqListFault({ ...row, seq }, Number(version) >= 2))
}

export async function readHeader(path: string, options: FixtureReadOptions): Promise<JsonObject> {
  const bytes = fileBytes(path, HEADER_CHUNK_BYTES)
  const text = await readHeaderLine(bytes, { ...options, compression: compressionOf(path) })
  const header = parseObject(text ?? '', 1, resolveLimits(options.limits))
  materializeHeader(header)
  return header
}

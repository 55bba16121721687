// A log read by its content, whatever its name and framing. Each departure from what DSH would read is a correction.

import { readFileSync } from 'node:fs'
import { originOf } from '../../formats/kernel/context.ts'
import { refusalOf } from '../../formats/kernel/errors.ts'
import { membersOf } from '../../formats/kernel/json.ts'
import type { Origin } from '../../formats/kernel/refusal.ts'
import { DamagedLogError } from '../../logs/bytes/errors.ts'
import { FRAME_MAGIC, walkFrames } from '../../logs/bytes/frames.ts'
import type { Limits } from '../../logs/bytes/limits.ts'
import { readLines } from '../../logs/bytes/reader.ts'
import { parseRow } from '../../logs/bytes/rows.ts'
import { startsWith } from '../../logs/bytes/sniff.ts'
import { type ByteSource, fileBytes } from '../../logs/bytes/source.ts'
import { refuseHeaderless } from '../../logs/open/header.ts'
import type { LogFile } from '../../logs/open/policy.ts'
import { isWholeRow } from '../../logs/open/tail.ts'
import { storeFinding } from '../audit/codes.ts'
import { type FileCorrectionCode, fileCorrection, type PlacedCorrection } from './file-corrections.ts'
import { Unrepairable } from './outcomes.ts'
import { RewindFilter } from './rewinds.ts'

export interface ContentOptions {
  limits: Limits
  signal?: AbortSignal
}

type OnRow = (row: unknown, line: number) => void
type Correct = (code: FileCorrectionCode, at?: Origin, row?: unknown) => void

const HEADER_LINE = { line: 1 }
const ENOUGH = Symbol('the header has been read')

export class LogContent {
  /** Those of the last read that reached the end. */
  corrections: PlacedCorrection[] = []
  readonly file: LogFile
  /** How a report names the file. */
  readonly id: string
  private readonly options: ContentOptions

  constructor(file: LogFile, id: string, options: ContentOptions) {
    this.file = file
    this.id = id
    this.options = options
  }

  /** The first row, whatever it is. */
  async header(): Promise<unknown> {
    let first: unknown
    const stop = (row: unknown) => {
      first = row
      throw ENOUGH
    }
    const isRead = await this.allRows(stop, () => {}).catch(
      (error: unknown) => error === ENOUGH || Promise.reject(error),
    )
    return isRead ? first : refuseHeaderless()
  }

  /** The rows after the header. Rejects for damage that has no correction, since rows would be lost with it. */
  async read(onRow: OnRow, pace?: (source: ByteSource) => ByteSource): Promise<void> {
    const corrections: PlacedCorrection[] = []
    const correct: Correct = (code, at, row) => void corrections.push(fileCorrection(code, this.id, at, row))
    const rewinds = new RewindFilter(onRow, (row, line) => correct('seq-rewind', originOf(row, line), row))
    let isHeader = true
    const accept: OnRow = (row, line) => {
      if (!isHeader) return rewinds.accept(row, line)
      isHeader = false
      if (membersOf(row).version !== this.file.version) correct('name-version-mismatch', { line })
    }
    await this.allRows(accept, correct, pace)
    rewinds.flush()
    this.corrections = corrections
  }

  private async allRows(onRow: OnRow, correct: Correct, pace = (source: ByteSource) => source): Promise<void> {
    const { path } = this.file
    const compression = (await startsWith(path, FRAME_MAGIC)) ? 'zstd' : 'none'
    if (compression !== this.file.compression) {
      correct(compression === 'zstd' ? 'invalid-json' : 'plain-text-named-zstd', HEADER_LINE)
    }
    const blanks: number[] = []
    const onLine = (stored: string, line: number) => {
      const text = stored.startsWith('\uFEFF') ? stored.slice(1) : stored
      if (!/\S/.test(text)) return void blanks.push(line)
      if (blanks.length > 0) for (const blank of blanks.splice(0)) correct('blank-line', { line: blank })
      if (text !== stored) correct('byte-order-mark', { line })
      onRow(parseRow(text, line, this.options.limits), line)
    }
    let midLine: DamagedLogError | undefined
    const onDamage = (damage: DamagedLogError) => {
      if (damage.code === 'first-frame-not-header') correct(damage.code, HEADER_LINE)
      else midLine = damage
    }
    const end = await readLines(pace(fileBytes(path)), { ...this.options, compression, onDamage }, onLine).catch(
      (error: unknown) => {
        const { code, line } = refusalOf(error) ?? {}
        if (code !== 'invalid-frame' || !endsInZeros(path)) throw error
        correct(code, { line })
      },
    )
    if (!end) return
    const { lines, torn, unterminated = '' } = end
    const line = lines + 1
    if (torn?.hidden) throw new Unrepairable([storeFinding('hidden-rows', { file: this.id, line: torn.line })])
    if (isWholeRow(unterminated) && (compression === 'none' || !torn)) {
      onLine(unterminated, line)
      return correct(midLine ? 'frame-ends-mid-line' : lines === 0 ? 'header-incomplete' : 'torn-tail', { line })
    }
    if (midLine) throw midLine
    if (blanks.length > 0) correct(compression === 'zstd' ? 'blank-line' : 'torn-tail', { line: blanks[0] })
    else if (torn) correct('torn-tail', { line })
  }
}

/** Whether whole frames are followed by nothing but zero bytes. */
function endsInZeros(path: string): boolean {
  const bytes = readFileSync(path)
  return bytes.subarray(walkFrames(bytes).at(-1)!.start).every((byte) => byte === 0)
}

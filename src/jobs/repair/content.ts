// A log read by its content, whatever its name and framing. Each departure from what DSH would read is a correction.

import { originOf } from '../../formats/kernel/context.ts'
import { refusalOf } from '../../formats/kernel/errors.ts'
import { membersOf } from '../../formats/kernel/json.ts'
import type { Origin } from '../../formats/kernel/refusal.ts'
import { DamagedLogError } from '../../logs/bytes/errors.ts'
import { FRAME_MAGIC } from '../../logs/bytes/frames.ts'
import type { Limits } from '../../logs/bytes/limits.ts'
import { readLines } from '../../logs/bytes/reader.ts'
import { parseRow } from '../../logs/bytes/rows.ts'
import { startsWith } from '../../logs/bytes/sniff.ts'
import { type ByteSource, fileBytes } from '../../logs/bytes/source.ts'
import { refuseHeaderless } from '../../logs/open/header.ts'
import type { LogFile } from '../../logs/open/policy.ts'
import { storeFinding } from '../audit/codes.ts'
import { type FileCorrectionCode, fileCorrection, type Loss, type PlacedCorrection } from './file-corrections.ts'
import { holdsWholeObject, sizeBeforeZeros, upTo, withoutZeroFill } from './file-ends.ts'
import { Unrepairable } from './outcomes.ts'
import { RewindFilter } from './rewinds.ts'

export interface ContentOptions {
  limits: Limits
  signal?: AbortSignal
}

type OnRow = (row: unknown, line: number) => void
type Pace = (source: ByteSource) => ByteSource
type Correct = (code: FileCorrectionCode, at?: Origin, loss?: Loss) => void

const HEADER_LINE = { line: 1 }
const TORN: Loss = { drops: 'the unreadable end of the file' }
const ENOUGH = Symbol('the header has been read')

export class LogContent {
  /** Those of the last read that reached the end. */
  corrections: PlacedCorrection[] = []
  readonly file: LogFile
  /** How a report names the file. */
  readonly id: string
  private readonly options: ContentOptions
  private size: Promise<number | undefined> | undefined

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
  async read(onRow: OnRow, pace?: Pace): Promise<void> {
    const corrections: PlacedCorrection[] = []
    const correct: Correct = (code, at, loss) => void corrections.push(fileCorrection(code, this.id, at, loss))
    const rewinds = new RewindFilter(onRow, (row, line) =>
      correct('seq-rewind', originOf(row, line), { dropped: [{ keyPath: [], value: row }] }),
    )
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

  private async allRows(onRow: OnRow, correct: Correct, pace: Pace = (source) => source): Promise<void> {
    const { path } = this.file
    const compression = (await startsWith(path, FRAME_MAGIC)) ? 'zstd' : 'none'
    if (compression !== this.file.compression) {
      correct(compression === 'zstd' ? 'invalid-json' : 'plain-text-named-zstd', HEADER_LINE)
    }
    const blanks: number[] = []
    // DSH takes lines that are no JSON for a torn write, if they end a plain log. Here no row may follow them.
    let unreadable: { line: number; error: unknown } | undefined
    let hasHeader = false
    const onLine = (stored: string, line: number) => {
      const text = stored.startsWith('\uFEFF') ? stored.slice(1) : stored
      if (!/\S/.test(text)) return void blanks.push(line)
      let row: unknown
      try {
        row = parseRow(text, line, this.options.limits)
      } catch (error) {
        if (!hasHeader || compression !== 'none' || !isCutShort(text, error)) throw unreadable?.error ?? error
        return void (unreadable ??= { line, error })
      }
      if (unreadable) throw unreadable.error
      hasHeader = true
      if (blanks.length > 0) for (const blank of blanks.splice(0)) correct('blank-line', { line: blank })
      if (text !== stored) correct('byte-order-mark', { line })
      onRow(row, line)
    }
    let midLine: DamagedLogError | undefined
    const onDamage = (damage: DamagedLogError) => {
      if (damage.code === 'first-frame-not-header') correct(damage.code, HEADER_LINE)
      else midLine = damage
    }
    const size = compression === 'zstd' ? await (this.size ??= sizeBeforeZeros(path)) : undefined
    const bytes = size === undefined ? fileBytes(path) : upTo(size, fileBytes(path))
    const end = await readLines(pace(bytes), { ...this.options, compression, onDamage }, onLine)
    const { lines, torn, unterminated = '' } = end
    const line = lines + 1
    if (torn?.hidden) throw new Unrepairable([storeFinding('hidden-rows', { file: this.id, line: torn.line })])
    if (size !== undefined) correct('invalid-frame', { line })
    const last = withoutZeroFill(unterminated)
    if (holdsWholeObject(last)) {
      // This throws unless the text is exactly one row.
      onLine(last, line)
      const code = midLine ? 'frame-ends-mid-line' : lines === 0 ? 'header-incomplete' : 'torn-tail'
      return correct(code, { line }, last === unterminated ? {} : TORN)
    }
    if (midLine) throw midLine
    if (blanks.length > 0 && compression === 'zstd') correct('blank-line', { line: blanks[0] })
    else if (blanks.length > 0 && !unreadable && !torn) correct('torn-tail', { line: blanks[0] })
    if (unreadable || torn) correct('torn-tail', { line: unreadable?.line ?? line }, TORN)
  }
}

/** A line that ends as a row does may be a whole one with a wrong byte, which its owner can still mend. */
function isCutShort(text: string, error: unknown): boolean {
  return refusalOf(error)?.code === 'invalid-json' && !text.trimEnd().endsWith('}') && !holdsWholeObject(text)
}

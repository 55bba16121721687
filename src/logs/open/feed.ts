// The one way from a log's bytes into a scan, with a provider's recovery: a bad row starts a tail that is dropped, unless
// a turn/end shows that it was committed.

import type { Scan, ScanOptions, ScanResult } from '../../formats/kernel/catalog-api.ts'
import { refusalOf, toError } from '../../formats/kernel/errors.ts'
import { membersOf } from '../../formats/kernel/json.ts'
import { MOST_FAULTS } from '../../formats/kernel/quota.ts'
import type { Refusal } from '../../formats/kernel/refusal.ts'
import { type LogEnd, readLines } from '../bytes/reader.ts'
import { mayBeObject, parseRow } from '../bytes/rows.ts'
import type { ByteSource } from '../bytes/source.ts'
import { decodeHeader, refuseHeaderless } from './header.ts'
import type { LogFile, OpenPolicy } from './policy.ts'

export type TailScan = Pick<Scan, 'decodeRow'>

export interface FeedOptions {
  createScan: (physical: unknown, file: LogFile, onRefusal: ScanOptions['onRefusal']) => Scan
  /**
   * Gives a scan that throws only for rows that must never be dropped. Without it, the scan does its own recovery and
   * whatever it throws is final.
   */
  createTailScan?: (physical: unknown) => TailScan
  /**
   * With it the feed reads on past faults, and believes the header rather than the file's name. The scan must then do
   * its own recovery, and is given a line that is no JSON as an unreadable row.
   */
  onRefusal?: (refusal: Refusal) => void
  onRow?: (row: unknown, line: number) => void
  signal?: AbortSignal
}

/** The first row that is not kept. */
export interface BadRow {
  refusal: Refusal
  line: number
  /** Where its line starts in the plaintext. */
  offset: number
  /** Whether it and all the lines after it are blank. */
  isBlankToEnd: boolean
}

export class LogFeed {
  badRow: BadRow | undefined
  private readonly policy: OpenPolicy
  private readonly file: LogFile
  private readonly options: FeedOptions
  private physical: unknown
  private scan: Scan | undefined
  private tailScan: TailScan | undefined
  /** By line. The scan only learns that such a line is no row. */
  private readonly unparsed = new Map<number | undefined, Refusal>()

  constructor(policy: OpenPolicy, file: LogFile, options: FeedOptions) {
    this.policy = policy
    this.file = file
    this.options = options
  }

  get hasHeader(): boolean {
    return this.scan !== undefined
  }

  async read(source: ByteSource): Promise<LogEnd> {
    const { signal, onRefusal } = this.options
    const onDamage = onRefusal && (({ refusal }: { refusal: Refusal }) => onRefusal(refusal))
    const reading = { compression: this.file.compression, limits: this.policy.limits, signal, onDamage }
    const end = await readLines(source, reading, (text, line, offset) => {
      if (this.scan) this.accept(this.scan, text, line, offset)
      else this.start(text)
    })
    return this.hasHeader ? end : refuseHeaderless()
  }

  /** Judges the rows that were kept, as a whole. */
  finish(): ScanResult {
    const { droppedTail, ...result } = this.scan!.finish()
    return { ...result, droppedTail: droppedTail ? this.explained(droppedTail) : this.badRow?.refusal }
  }

  private start(text: string): void {
    const { createScan, onRefusal } = this.options
    const { version } = membersOf(onRefusal && parseRow(text, 1, this.policy.limits))
    const file = typeof version === 'number' ? { ...this.file, version } : this.file
    this.physical = decodeHeader(this.policy, file, text).physical
    this.scan = createScan(this.physical, file, onRefusal && ((refusal) => onRefusal(this.explained(refusal))))
  }

  private accept(scan: Scan, text: string, line: number, offset: () => number): void {
    const { createTailScan, onRefusal, onRow } = this.options
    if (this.badRow?.isBlankToEnd) this.badRow.isBlankToEnd = isBlank(text)
    // In a dropped tail, or after more faults than are looked for, only an object can matter.
    const isFull = this.unparsed.size >= MOST_FAULTS
    if ((this.badRow || isFull) && !mayBeObject(text)) return
    let row: unknown
    try {
      row = parseRow(text, line, this.policy.limits)
      onRow?.(row, line)
      if (!this.badRow) return scan.decodeRow(row, line)
    } catch (error) {
      const refusal = refusalOf(error)
      if (!refusal || (row !== undefined && !createTailScan)) throw error
      if (isFull) return
      if (onRefusal) {
        this.unparsed.set(line, refusal)
        return scan.decodeRow(undefined, line)
      }
      this.badRow ??= { refusal, line, offset: offset(), isBlankToEnd: isBlank(text) }
    }
    if (membersOf(row).type === 'turn/end') throw toError(this.badRow.refusal)
    if (row !== undefined) (this.tailScan ??= createTailScan?.(this.physical))?.decodeRow(row, line)
  }

  private explained(refusal: Refusal): Refusal {
    return this.unparsed.get(refusal.line) ?? refusal
  }
}

function isBlank(text: string): boolean {
  return text.trim() === ''
}

// Which rows a provider keeps. A bad row starts a tail that is dropped, unless a turn/end shows that it was committed.

import type { Scan } from '../../formats/kernel/catalog-api.ts'
import { refusalOf, toError } from '../../formats/kernel/errors.ts'
import { membersOf } from '../../formats/kernel/json.ts'
import type { Refusal } from '../../formats/kernel/refusal.ts'
import type { Limits } from '../bytes/limits.ts'
import { mayBeObject, parseRow } from '../bytes/rows.ts'

/** The first row that is not kept, and where its line starts in the plaintext. */
interface BadRow {
  refusal: Refusal
  line: number
  offset: number
}

export type TailScan = Pick<Scan, 'decodeRow'>

export class RowFeed {
  badRow: BadRow | undefined
  readonly scan: Scan
  private readonly limits: Limits
  private readonly createTailScan: (() => TailScan) | undefined
  private tailScan: TailScan | undefined

  /**
   * `createTailScan` gives a scan that throws only for rows that must never be dropped. Without it, `scan` does its
   * own recovery and whatever it throws is final.
   */
  constructor(scan: Scan, limits: Limits, createTailScan?: () => TailScan) {
    this.scan = scan
    this.limits = limits
    this.createTailScan = createTailScan
  }

  accept(text: string, line: number, offset: () => number): void {
    // In a dropped tail only an object can matter.
    if (this.badRow && !mayBeObject(text)) return
    let row: unknown
    try {
      row = parseRow(text, line, this.limits)
      if (!this.badRow) return this.scan.decodeRow(row, line)
    } catch (error) {
      const refusal = refusalOf(error)
      if (!refusal || (row !== undefined && !this.createTailScan)) throw error
      this.badRow ??= { refusal, line, offset: offset() }
    }
    if (membersOf(row).type === 'turn/end') throw toError(this.badRow.refusal)
    if (row !== undefined) (this.tailScan ??= this.createTailScan?.())?.decodeRow(row, line)
  }
}

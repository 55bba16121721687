// Leaves out the rows with which a second writer closed a turn that the first went on with. Any other overlap is passed
// on, and the log is then refused for it.

import { isCount, membersOf } from '../../formats/kernel/json.ts'

/** In the order in which one writer adds them. */
const CLOSERS: unknown[] = ['step/end', 'turn/end', 'session/end-seed']

type OnRow = (row: unknown, line: number) => void

export class RewindFilter {
  private readonly keep: OnRow
  private readonly drop: OnRow
  /** The closers since the last other row. A later row may still take their seqs. */
  private held: { row: unknown; line: number; seq: number }[] = []
  private nextSeq = 0
  /** The closer before, if it came too late. Its writer may go on with the next. */
  private late: { seq: number; rank: number } | undefined

  constructor(keep: OnRow, drop: OnRow) {
    this.keep = keep
    this.drop = drop
  }

  accept(row: unknown, line: number): void {
    const { type, seq0, seq = seq0, data } = membersOf(row)
    if (!isCount(seq)) return this.pass(row, line)
    const rank = CLOSERS.indexOf(type)
    const isCloser = rank >= 0
    const goesOn = this.late?.seq === seq - 1 && this.late.rank < rank
    const overlapped = this.held.findIndex((closer) => closer.seq === seq)
    if (isCloser && (goesOn || (seq < this.nextSeq && overlapped < 0))) {
      this.late = { seq, rank }
      return this.drop(row, line)
    }
    if (overlapped >= 0) for (const closer of this.held.splice(overlapped)) this.drop(closer.row, closer.line)
    const { dt } = membersOf(seq0 === undefined ? undefined : data)
    this.nextSeq = seq + 1 + (Array.isArray(dt) ? dt.length : 0)
    this.late = undefined
    if (isCloser) this.held.push({ row, line, seq })
    else this.pass(row, line)
  }

  flush(): void {
    if (this.held.length > 0) for (const { row, line } of this.held.splice(0)) this.keep(row, line)
  }

  private pass(row: unknown, line: number): void {
    this.flush()
    this.keep(row, line)
  }
}

// Numbers the rows of a log, and decides what a bad one means. Shared by the codecs of every version.
//
// Under `recoverable`, a bad row in the last, unfinished turn is a torn tail: it is dropped in silence, with all that
// follows it. Those rows are held back until a `turn/end` proves that they were no tail, and are then judged after all.

import { formatFault } from './codes.ts'
import { isInteger, membersOf } from './kernel/json.ts'
import type { JsonObject, SessionEvent } from './kernel/model.ts'
import type { Context, PlacedFault, Recovery } from './kernel/parts.ts'
import type { Fault, Origin } from './kernel/refusal.ts'
import { describeKind } from './kernel/wording.ts'
import { faultsIn, type Rule } from './payload-rules/rule.ts'

export interface RowFormat {
  /** Why the row cannot be read, whatever its place. */
  faultOf(row: unknown): Fault | undefined
  /** The member that holds the stored seq of a sound row. */
  seqKey(row: JsonObject): 'seq' | 'seq0'
  /** Emits a sound row's events from `seq` on, and gives their number. */
  emit(row: JsonObject, seq: number, context: Context, origin: Origin): number
}

export class RowSequence {
  eventCount = 0
  droppedTail: PlacedFault | undefined
  private readonly format: RowFormat
  private readonly recovers: boolean
  private held: { row: unknown; origin: Origin }[] = []
  /** How far stored seqs are from the count. It leaves 0 only after a refusal that was collected. */
  private shift = 0
  /** Whether the last row was out of step or unreadable. A jump at the next one is then the same fault. */
  private unsettled = false

  constructor(format: RowFormat, recovery: Recovery) {
    this.format = format
    this.recovers = recovery === 'recoverable'
  }

  decodeRow(row: unknown, context: Context): void {
    const { origin } = context
    const unreadable = this.format.faultOf(row)
    if (this.recovers && !this.droppedTail) {
      const fault = unreadable ?? this.seqFault(row as JsonObject)
      if (fault) this.droppedTail = { fault, origin }
    }
    if (!this.droppedTail) return this.accept(row, unreadable, context, origin)
    this.held.push({ row, origin })
    if (!unreadable && (row as JsonObject).type === 'turn/end') this.release(context)
  }

  private release(context: Context): void {
    this.droppedTail = undefined
    for (const { row, origin } of this.held.splice(0)) this.accept(row, this.format.faultOf(row), context, origin)
  }

  private accept(row: unknown, unreadable: Fault | undefined, context: Context, origin: Origin): void {
    if (unreadable) {
      context.refuse(unreadable, origin)
      this.unsettled = true
      this.eventCount += this.format.emit(standInFor(row), this.eventCount, context, origin)
      return
    }
    const shift = this.shiftOf(row as JsonObject)
    const jumps = shift !== this.shift
    if (jumps && !this.unsettled) context.refuse(this.seqFault(row as JsonObject) as Fault, origin)
    this.unsettled = jumps
    this.shift = shift
    this.eventCount += this.format.emit(row as JsonObject, this.eventCount, context, origin)
  }

  private shiftOf(row: JsonObject): number {
    const seq = this.format.seqKey(row) === 'seq' ? row.seq : row.seq0
    return typeof seq === 'number' ? seq - this.eventCount : Number.NaN
  }

  private seqFault(row: JsonObject): Fault | undefined {
    const shift = this.shiftOf(row)
    if (shift === this.shift || this.unsettled) return undefined
    const key = this.format.seqKey(row)
    const message = `${key} must be ${this.eventCount + this.shift}, but is ${describeKind(row[key])}`
    return formatFault(shift < this.shift ? 'seq-rewind' : 'seq-gap', message, [key])
  }
}

/** What travels on in place of an unreadable row, with as much of it as later rules can use. */
function standInFor(row: unknown): JsonObject {
  const { type, time, data, surfaceOp } = membersOf(row)
  const event: Omit<SessionEvent, 'seq'> = {
    type: typeof type === 'string' && type.includes('/') ? type : 'unreadable/row',
    time: isInteger(time) ? time : 0,
    data: membersOf(data),
  }
  return surfaceOp === undefined ? event : { ...event, surfaceOp }
}

/** The first thing that `rule` finds wrong with a row, under the code that says the row cannot be read. */
export function unreadableRow(code: 'invalid-row' | 'invalid-packed-row', rule: Rule, row: unknown): Fault | undefined {
  const first = faultsIn(rule, row, 0)?.[0]
  return first && formatFault(code, first.message, first.keyPath)
}

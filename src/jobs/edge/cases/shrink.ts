// Makes a failing log as small as it can be while it stays sound and still fails.

import { itemsOf, membersOf } from '../../../formats/kernel/json.ts'
import type { JsonObject, SessionEvent } from '../../../formats/kernel/model.ts'
import type { Log } from '../../../formats/kernel/whole-log.ts'
import { mapReferences } from '../../../formats/renumber.ts'
import { toEvent } from '../../../formats/seq-lists.ts'

/** Rows that may be tried in all, which bounds the time spent on a long log. */
const ROW_BUDGET = 150_000
/** So many characters cost about as much as a row. */
const ROW_LENGTH = 1000
const LONGEST_SMALL_CUT = 12

export function shrink(failing: Log, stillFails: (log: Log) => boolean): Log {
  let smallest = failing
  let budget = ROW_BUDGET
  const weight = 1 + JSON.stringify(failing.rows).length / (failing.rows.length + 1) / ROW_LENGTH
  for (let before = Infinity; smallest.rows.length < before;) {
    before = smallest.rows.length
    for (let size = before; size > 0; size = size > LONGEST_SMALL_CUT ? Math.ceil(size / 2) : size - 1) {
      const stride = size > LONGEST_SMALL_CUT ? size : 1
      // From the end, since a log may stop anywhere but has to start properly.
      for (let start = smallest.rows.length - size; start >= 0 && budget > 0; start -= stride) {
        const candidate = without(smallest, start, size)
        budget -= (candidate.rows.length + 1) * weight
        if (!stillFails(candidate)) continue
        smallest = candidate
        start = Math.min(start, smallest.rows.length - size + stride)
      }
    }
  }
  return smallest
}

function isPacked(row: JsonObject): boolean {
  return row.seq0 !== undefined
}

function eventsIn(rows: readonly JsonObject[]): number {
  return rows.reduce((sum, row) => sum + (isPacked(row) ? itemsOf(membersOf(row.data).dt).length + 1 : 1), 0)
}

/** The log without some consecutive rows, and with all that follows them renumbered. */
function without({ header, rows }: Log, start: number, size: number): Log {
  const first = eventsIn(rows.slice(0, start))
  const removed = eventsIn(rows.slice(start, start + size))
  const isGone = (seq: number): boolean => seq >= first && seq < first + removed
  const moved = (seq: unknown): number =>
    isGone(seq as number) ? first : (seq as number) - ((seq as number) > first ? removed : 0)
  const later = rows.slice(start + size).map((row): JsonObject => {
    if (isPacked(row)) return { ...row, seq0: moved(row.seq0) }
    const event: SessionEvent = { ...toEvent(row, row.seq as number) }
    if (event.sourceEventSeqs) event.sourceEventSeqs = event.sourceEventSeqs.filter((seq) => !isGone(seq))
    return { ...mapReferences(event, moved), seq: moved(event.seq) }
  })
  const cut = header.seedLength !== undefined && { seedLength: moved(header.seedLength) }
  return { header: { ...header, ...cut }, rows: recounted([...rows.slice(0, start), ...later]) }
}

/** Numbers the turns and steps that are left from 1 again. */
function recounted(rows: JsonObject[]): JsonObject[] {
  const count = { turn: 0, step: 0 }
  return rows.map((row) => {
    if (row.type === 'turn/start') Object.assign(count, { turn: count.turn + 1, step: 0 })
    if (row.type === 'step/start') count.step++
    const data = membersOf(row.data)
    const numbers = Object.entries(count).filter(([key]) => typeof data[key] === 'number')
    return numbers.length > 0 ? { ...row, data: { ...data, ...Object.fromEntries(numbers) } } : row
  })
}

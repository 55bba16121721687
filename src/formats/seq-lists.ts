// `sourceEventSeqs` as stored, where a run of seqs may be written as an inclusive `[start, end]` pair.

import { formatFault } from './codes.ts'
import { isCount } from './kernel/json.ts'
import type { JsonObject, SessionEvent } from './kernel/model.ts'
import type { Fault } from './kernel/refusal.ts'
import { formatKeyPath } from './kernel/wording.ts'

type SeqOrRange = number | [start: number, end: number]

/**
 * Judges a row's list without expanding it. Before v2 only its length is bounded by the seq; with `onlyEarlier` each
 * member is, and none may repeat.
 */
export function seqListFault({ seq, sourceEventSeqs: entries }: JsonObject, onlyEarlier: boolean): Fault | undefined {
  if (entries === undefined) return undefined
  if (!isCount(seq)) return listFault('needs its row to have a seq that is a whole number from 0')
  if (!Array.isArray(entries)) return listFault('must be an array')
  let size = 0
  let last = -1
  let increases = true
  for (let index = 0; index < entries.length; index++) {
    const entry: unknown = entries[index]
    if (!isEntry(entry)) return listFault('must be a seq or a [start, end] pair that does not go backward', index)
    const start = typeof entry === 'number' ? entry : entry[0]
    const end = typeof entry === 'number' ? entry : entry[1]
    size += end - start + 1
    if (size > seq) return listFault('makes the list longer than the log before this event', index)
    if (onlyEarlier && end >= seq) return listFault('must name earlier events', index)
    increases &&= start > last
    last = end
  }
  if (increases) return undefined
  if (entries.some(Array.isArray)) return listFault('must increase throughout when it holds a range')
  return onlyEarlier && new Set(entries).size < size ? listFault('must not repeat a seq') : undefined
}

function isEntry(entry: unknown): entry is SeqOrRange {
  if (!Array.isArray(entry)) return isCount(entry)
  return entry.length === 2 && isCount(entry[0]) && isCount(entry[1]) && entry[0] <= entry[1]
}

function listFault(problem: string, ...index: number[]): Fault {
  const keyPath = ['sourceEventSeqs', ...index]
  return formatFault('invalid-seq-list', `${formatKeyPath(keyPath)} ${problem}`, keyPath)
}

/** The event of a sound row, numbered `seq`. The list never outgrows the log, even if the row claimed a later seq. */
export function toEvent(row: JsonObject, seq: number): SessionEvent {
  const event = (row.seq === seq ? row : { ...row, seq }) as unknown as SessionEvent
  const entries = row.sourceEventSeqs as unknown[] | undefined
  return entries?.some(Array.isArray) ? { ...event, sourceEventSeqs: expandSeqList(entries, seq) } : event
}

/** Spells out the ranges of a sound list, up to `most` seqs. */
export function expandSeqList(entries: readonly unknown[], most = Infinity): number[] {
  let size = 0
  for (const entry of entries as SeqOrRange[]) size += typeof entry === 'number' ? 1 : entry[1] - entry[0] + 1
  // Most seqs of an old log pass through here, and a list that grows is copied again and again.
  const seqs = Array<number>(Math.min(size, most + entries.length))
  let count = 0
  for (const entry of entries as SeqOrRange[]) {
    if (typeof entry === 'number') seqs[count++] = entry
    else for (let member = entry[0]; member <= entry[1] && count < most; member++) seqs[count++] = member
  }
  seqs.length = count
  return seqs
}

/** The row of an event. In an increasing list, each run of three or more becomes a pair. */
export function toRow(event: SessionEvent): JsonObject {
  const row = event as unknown as JsonObject
  const seqs = event.sourceEventSeqs
  if (seqs === undefined) return row
  if (seqs.some((seq, index) => seq <= (seqs[index - 1] as number))) return { ...row, sourceEventSeqs: [...seqs] }
  const entries: SeqOrRange[] = []
  let runStart = 0
  for (const [index, seq] of seqs.entries()) {
    if (seqs[index + 1] === seq + 1) continue
    if (index - runStart >= 2) entries.push([seqs[runStart] as number, seq])
    else entries.push(...seqs.slice(runStart, index + 1))
    runStart = index + 1
  }
  return { ...row, sourceEventSeqs: entries }
}

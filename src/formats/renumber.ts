// Where a payload holds the seqs of other events, for the edges that renumber a log.

import { itemsOf, membersOf } from './kernel/json.ts'
import type { SessionEvent } from './kernel/model.ts'
import type { KeyPath } from './kernel/refusal.ts'

/** Gives the new seq of the event that had the old one. `keyPath` is where the reference stands. */
export type Renumber = (seq: unknown, keyPath: KeyPath) => number

export function renumberList(seqs: unknown, keyPath: KeyPath, renumber: Renumber): number[] {
  return itemsOf(seqs).map((seq) => renumber(seq, keyPath))
}

/** The event's payload with its references renumbered, or the payload itself where it has none. */
export function renumberPayload({ type, data }: SessionEvent, renumber: Renumber): unknown {
  const members = membersOf(data)
  switch (type) {
    case 'command/done':
      if (members.sourceEventSeq === undefined) return data
      return { ...members, sourceEventSeq: renumber(members.sourceEventSeq, ['data', 'sourceEventSeq']) }
    case 'compaction/prune':
    case 'compaction/summary': {
      const range = membersOf(members.shadowedRange)
      const start = renumber(range.start, ['data', 'shadowedRange'])
      const end = renumber(range.end, ['data', 'shadowedRange'])
      const shadowedSeqs = renumberList(members.shadowedSeqs, ['data', 'shadowedSeqs'], renumber)
      return { ...members, shadowedRange: { ...range, start, end }, shadowedSeqs }
    }
    case 'image/offload': {
      const targets = itemsOf(members.targets).map(membersOf)
      const moved = targets.map((target) => ({ ...target, seq: renumber(target.seq, ['data', 'targets']) }))
      return { ...members, targets: moved }
    }
    case 'session/title':
    case 'session/title-llm-request':
      return { ...members, messageSeqs: renumberList(members.messageSeqs, ['data', 'messageSeqs'], renumber) }
    default:
      return data
  }
}

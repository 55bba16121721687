// Every place where an event of a released format holds the seq of another.

import { membersOf } from './kernel/json.ts'
import type { SessionEvent } from './kernel/model.ts'
import type { KeyPath } from './kernel/refusal.ts'
import { type Renumber, renumberList, renumberPayload } from './renumber.ts'

interface SeqReference {
  /** The same for a reference before and after any released edge. */
  role: string
  keyPath: KeyPath
  seq: unknown
}

const PAYLOAD_KEYS = ['sourceEventSeq', 'shadowedRange', 'messageSeqs', 'targets']
const SPAN_KEYS = ['start', 'startSeq', 'end', 'endSeq']

/** A copy of the event, with each reference replaced. */
export function mapReferences(event: SessionEvent, renumber: Renumber): SessionEvent {
  const { sourceEventSeqs, surfaceOp } = event
  const mapped = { ...event, data: mapPayload(event, renumber) }
  if (sourceEventSeqs) mapped.sourceEventSeqs = renumberList(sourceEventSeqs, ['sourceEventSeqs'], renumber)
  for (const key of SPAN_KEYS.filter((name) => name in membersOf(surfaceOp))) {
    mapped.surfaceOp = { ...membersOf(mapped.surfaceOp), [key]: renumber(membersOf(surfaceOp)[key], ['surfaceOp']) }
  }
  return mapped
}

export function referencesOf(event: SessionEvent): SeqReference[] {
  const references: SeqReference[] = []
  mapReferences(event, (seq, keyPath) => {
    if (seq !== undefined) references.push({ role: keyPath.join('.'), keyPath, seq })
    return 0
  })
  return references
}

function mapPayload(event: SessionEvent, renumber: Renumber): unknown {
  const data = membersOf(event.data)
  if (event.type === 'developer/message' && data.headerSeq !== undefined) {
    return { ...data, headerSeq: renumber(data.headerSeq, ['data', 'headerSeq']) }
  }
  // An edge may have given the payload another shape, which must not gain the old members.
  if (!PAYLOAD_KEYS.some((key) => key in data)) return event.data
  return renumberPayload(event, renumber)
}

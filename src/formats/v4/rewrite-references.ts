// Once the edge has inserted an event, every later one moves, and so do its references. Only then are they checked.

import { isObject } from '../kernel/json.ts'
import type { SessionEvent } from '../kernel/model.ts'
import type { RuleContext } from '../kernel/refusal.ts'
import { faultsIn, refuseAll, type Rule } from '../payload-rules/rule.ts'
import { earlier } from '../payload-rules/scalars.ts'
import { list, open } from '../payload-rules/shapes.ts'
import { renumberList, renumberPayload } from '../renumber.ts'

const seqs = list(earlier)
const shadowing = open({ shadowedRange: open({ start: earlier, end: earlier }), shadowedSeqs: seqs })
const citing = open({ messageSeqs: seqs })

const PAYLOADS = new Map<string, Rule>([
  ['command/done', open({ 'sourceEventSeq?': earlier })],
  ['compaction/prune', shadowing],
  ['compaction/summary', shadowing],
  ['image/offload', open({ targets: list(open({ seq: earlier })) })],
  ['session/title', citing],
  ['session/title-llm-request', citing],
])

const span = open({ startSeq: earlier, endSeq: earlier })
const envelope = open({
  'sourceEventSeqs?': seqs,
  'surfaceOp?': (value, seq) => (value === 'append' ? undefined : span(value, seq)),
})

/** `newSeqs` is indexed by source seq. */
export function moveEvent(
  event: SessionEvent,
  seq: number,
  newSeqs: readonly number[],
  context: RuleContext,
): SessionEvent {
  const payload = PAYLOADS.get(event.type)
  const faults = (payload && faultsIn(payload, event.data, event.seq, ['data'])) ?? faultsIn(envelope, event, event.seq)
  if (refuseAll(faults, context)) return { ...event, seq }
  const renumber = (old: unknown): number => newSeqs[old as number] as number
  const { sourceEventSeqs, surfaceOp } = event
  const moved = { ...event, seq, data: renumberPayload(event, renumber) }
  if (sourceEventSeqs) moved.sourceEventSeqs = renumberList(sourceEventSeqs, [], renumber)
  if (isObject(surfaceOp)) {
    moved.surfaceOp = { ...surfaceOp, startSeq: renumber(surfaceOp.startSeq), endSeq: renumber(surfaceOp.endSeq) }
  }
  return moved
}

// Every place where an event holds the seq of another, and numbering a log anew so that each keeps its meaning.
// `init edge` copies this file into a new edge, so it imports nothing but the type of an event.

import type { SessionEvent } from './kernel/model.ts'

type Path = readonly (string | number)[]

const fieldsOf = (value: unknown): Record<string, unknown> => Object(value) as Record<string, unknown>
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : [])

/** Gives the new seq of the event that had the old one. `keyPath` is where the reference stands. */
export type Renumber = (seq: unknown, keyPath: Path) => number

export function renumberList(seqs: unknown, keyPath: Path, renumber: Renumber): number[] {
  return listOf(seqs).map((seq) => renumber(seq, keyPath))
}

/** The event's payload with its references renumbered, or the payload itself where it has none. */
export function renumberPayload({ type, data }: SessionEvent, renumber: Renumber): unknown {
  const members = fieldsOf(data)
  switch (type) {
    case 'command/done':
      if (members.sourceEventSeq === undefined) return data
      return { ...members, sourceEventSeq: renumber(members.sourceEventSeq, ['data', 'sourceEventSeq']) }
    case 'compaction/prune':
    case 'compaction/summary': {
      const range = fieldsOf(members.shadowedRange)
      const start = renumber(range.start, ['data', 'shadowedRange'])
      const end = renumber(range.end, ['data', 'shadowedRange'])
      const shadowedSeqs = renumberList(members.shadowedSeqs, ['data', 'shadowedSeqs'], renumber)
      return { ...members, shadowedRange: { ...range, start, end }, shadowedSeqs }
    }
    case 'developer/message':
      if (members.headerSeq === undefined) return data
      return { ...members, headerSeq: renumber(members.headerSeq, ['data', 'headerSeq']) }
    case 'image/offload': {
      const targets = listOf(members.targets).map(fieldsOf)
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

const PAYLOAD_KEYS = ['sourceEventSeq', 'shadowedRange', 'headerSeq', 'targets', 'messageSeqs']
const SPAN_KEYS = ['start', 'startSeq', 'end', 'endSeq']

/** A copy of the event, with each reference replaced. A payload that has another shape by now is left as it is. */
export function mapReferences(event: SessionEvent, renumber: Renumber): SessionEvent {
  const { sourceEventSeqs, surfaceOp, data } = event
  const mapped = { ...event }
  if (PAYLOAD_KEYS.some((key) => key in fieldsOf(data))) mapped.data = renumberPayload(event, renumber) as typeof data
  if (sourceEventSeqs) mapped.sourceEventSeqs = renumberList(sourceEventSeqs, ['sourceEventSeqs'], renumber)
  const span = SPAN_KEYS.filter((key) => key in fieldsOf(surfaceOp))
  const bounds = span.map((key) => [key, renumber(fieldsOf(surfaceOp)[key], ['surfaceOp'])])
  if (span.length > 0) mapped.surfaceOp = { ...fieldsOf(surfaceOp), ...Object.fromEntries(bounds) }
  return mapped
}

/** The result that a fork writes for a call that never started has the seq of that result in its id. */
export function withForkResultId(event: SessionEvent, seqOf: LogRenumbering['seqOf']): SessionEvent {
  const message = fieldsOf(fieldsOf(event.data).message)
  const [, prefix, seq] = /^(forked-tool-result-.*-)(\d+)$/s.exec(String(message.id)) ?? []
  if (event.type !== 'tool/result' || prefix === undefined) return event
  const data = { ...fieldsOf(event.data), message: { ...message, id: `${prefix}${seqOf(Number(seq))}` } }
  return { ...event, data: data as SessionEvent['data'] }
}

export interface LogRenumbering {
  /**
   * Gives the events that take the place of `source`, with their new seqs and references. Call it once for each source
   * event, in order, with `[]` to drop it. Later references to it will name the heir that has a `surfaceOp`, or else
   * the first of its type, or else the first.
   */
  replace(source: SessionEvent, heirs: readonly SessionEvent[]): SessionEvent[]
  /** The new seq of a source event. Throws for one that was dropped, or that has not come yet. */
  seqOf(sourceSeq: unknown): number
}

/**
 * Heirs hold their references in the old numbering. A dropped event leaves `sourceEventSeqs`, and any other reference
 * to it throws. `mapOwn` renumbers the references that no released format has.
 */
export function renumbering(
  mapOwn: (event: SessionEvent, seqOf: LogRenumbering['seqOf']) => SessionEvent = (event) => event,
): LogRenumbering {
  const seqs = new Map<unknown, number>()
  let next = 0
  let hasMoved = false
  function seqOf(sourceSeq: unknown): number {
    const seq = seqs.get(sourceSeq)
    if (seq === undefined) throw new RangeError('a reference names an event that was dropped, or that is not earlier')
    return seq
  }
  /** The references of a renamed event are where its old type has them. */
  function moved(heir: SessionEvent, type: string): SessionEvent {
    const event = { ...heir, type }
    if (heir.sourceEventSeqs)
      event.sourceEventSeqs = listOf(heir.sourceEventSeqs).filter((seq) => seqs.has(seq)) as number[]
    return mapOwn({ ...withForkResultId(mapReferences(event, seqOf), seqOf), type: heir.type }, seqOf)
  }
  return {
    seqOf,
    replace(source, heirs) {
      const main =
        heirs.find(({ surfaceOp }) => surfaceOp) ?? heirs.find(({ type }) => type === source.type) ?? heirs[0]
      if (main) seqs.set(source.seq, next + heirs.indexOf(main))
      hasMoved ||= seqs.get(source.seq) !== source.seq
      const placed = heirs.map((heir, at) => ({
        ...(hasMoved ? moved(heir, heir === main ? source.type : heir.type) : heir),
        seq: next + at,
      }))
      next += heirs.length
      return placed
    },
  }
}

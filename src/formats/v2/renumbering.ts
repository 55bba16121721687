// The output of the fold into v2: numbers events from 0, rewrites their references, and marks the inherited cut.

import { formatFault } from '../codes.ts'
import { isObject } from '../kernel/json.ts'
import type { SessionEvent } from '../kernel/model.ts'
import type { Context } from '../kernel/parts.ts'
import type { Origin } from '../kernel/refusal.ts'
import { describeKind, formatKeyPath } from '../kernel/wording.ts'
import { faultsIn, refuseAll } from '../payload-rules/rule.ts'
import { oneOf } from '../payload-rules/scalars.ts'
import { type Renumber, renumberList, renumberPayload } from '../renumber.ts'
import { SeqMap } from '../seq-map.ts'

export class Renumbering {
  /** In v1's numbering. Nothing for a log that is not seeded. */
  private readonly sourceCut: number | undefined
  private readonly newSeqs = new SeqMap<number>()
  private nextSeq = 0
  private cut: number | undefined

  constructor(sourceCut: number | undefined) {
    this.sourceCut = sourceCut
  }

  /** Emits an event of the source log, which later events may then refer to. */
  emitStored(event: SessionEvent, context: Context, origin: Origin): void {
    const isMarker = event.seq === this.sourceCut && event.type === 'session/end-seed'
    if (isMarker) this.cut ??= this.nextSeq
    else this.markCutBefore(event, context, origin)
    this.newSeqs.set(event.seq, this.nextSeq)
    const renumbered = this.renumber(isMarker ? { ...event, data: { inherited: true } } : event, context, origin)
    context.emitEvent(renumbered, origin)
  }

  /** Emits an event that the fold made. Its `seq` is that of the source event that caused it. */
  emitMade(event: SessionEvent, context: Context, origin: Origin): void {
    this.markCutBefore(event, context, origin)
    context.emitEvent({ ...event, seq: this.nextSeq++ }, origin)
  }

  /** Gives the new cut. A fork with no event of its own gets its marker now, at `lastTime`. */
  finish(lastTime: number, context: Context, origin: Origin): number {
    this.markCutBefore({ seq: Infinity, time: lastTime }, context, origin)
    return this.cut ?? 0
  }

  private markCutBefore({ seq, time }: Pick<SessionEvent, 'seq' | 'time'>, context: Context, origin: Origin): void {
    if (this.sourceCut === undefined || this.cut !== undefined || seq < this.sourceCut) return
    this.cut = this.nextSeq++
    context.emitEvent({ type: 'session/end-seed', seq: this.cut, time, data: { inherited: true } }, origin)
  }

  private renumber(event: SessionEvent, context: Context, origin: Origin): SessionEvent {
    const lookUp: Renumber = (seq, keyPath) => {
      const found = this.newSeqs.get(seq)
      if (found !== undefined) return found
      const message = `${formatKeyPath(keyPath)} must name an earlier event other than a stream chunk, but holds ${describeKind(seq)}`
      context.refuse(formatFault('dangling-reference', message, keyPath), origin)
      return 0
    }
    const seq = this.nextSeq++
    if (event.sourceEventSeqs === undefined && event.surfaceOp === undefined) {
      return { ...event, seq, data: renumberPayload(event, lookUp) }
    }
    // DSH writes these two last.
    const { sourceEventSeqs, surfaceOp, ...rest } = event
    const result: SessionEvent = rest
    result.seq = seq
    if (sourceEventSeqs !== undefined)
      result.sourceEventSeqs = renumberList(sourceEventSeqs, ['sourceEventSeqs'], lookUp)
    if (surfaceOp !== undefined) result.surfaceOp = renumberSurfaceOp(surfaceOp, lookUp, context, origin)
    result.data = renumberPayload(event, lookUp)
    return result
  }
}

const append = oneOf('append')

/** Any object is rebuilt as a replacement, whatever its `op` said. */
function renumberSurfaceOp(surfaceOp: unknown, lookUp: Renumber, context: Context, origin: Origin): unknown {
  if (isObject(surfaceOp)) {
    return { op: 'replace', start: lookUp(surfaceOp.start, ['surfaceOp']), end: lookUp(surfaceOp.end, ['surfaceOp']) }
  }
  refuseAll(faultsIn(append, surfaceOp, 0, ['surfaceOp']), context, origin)
  return 'append'
}

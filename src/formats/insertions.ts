// The numbering of an edge that only inserts events, into a log whose inherited cut is a marker event.

import { formatFault } from './codes.ts'
import { deliveryFault } from './delivery.ts'
import { kernelFault } from './kernel/codes.ts'
import { membersOf } from './kernel/json.ts'
import type { SessionEvent } from './kernel/model.ts'
import type { Context, StageInput } from './kernel/parts.ts'
import type { Origin } from './kernel/refusal.ts'
import { describeKind } from './kernel/wording.ts'
import { missingMarkerFault, unexpectedMarkerFault } from './seed-marker.ts'

export class Insertions {
  /** Known before the body only when the log is not seeded. */
  readonly announcedCut: number | undefined
  /** Indexed by source seq. */
  readonly newSeqs: number[] = []
  nextSeq = 0
  private readonly input: StageInput
  private readonly foreignDeliveries: { event: SessionEvent; origin: Origin }[] = []
  private cut: { source: number; target: number } | undefined

  constructor(input: StageInput) {
    this.input = input
    if (!input.sourceHeader.isSeeded) this.cut = { source: 0, target: 0 }
    this.announcedCut = this.cut?.target
  }

  checkDense({ seq }: SessionEvent, context: Context): void {
    const expected = this.newSeqs.length
    if (seq === expected) return
    context.refuse(formatFault('seq-gap', `seq must be ${expected}, but is ${describeKind(seq)}`, ['seq']))
  }

  /** Gives the seq of a new event. */
  insert(): number {
    return this.nextSeq++
  }

  /** Gives the new seq of the next source event. */
  place(): number {
    this.newSeqs.push(this.nextSeq)
    return this.nextSeq++
  }

  /** Call it before the marker is placed. The last one counts. */
  observeMarker({ seq }: SessionEvent, context: Context): void {
    if (this.input.sourceHeader.isSeeded) this.cut = { source: seq, target: this.nextSeq }
    else context.refuse(unexpectedMarkerFault())
  }

  /** Only the cut tells whether a marker of the source's generation may name another session. */
  observeDelivery(event: SessionEvent, context: Context): void {
    const { sourceHeader } = this.input
    const { sessionFormatVersion } = membersOf(event.data)
    const target = sourceHeader.version + 1
    if (sessionFormatVersion === target) {
      const message = `data.sessionFormatVersion is ${target} in a log that is not yet v${target}`
      context.refuse(formatFault('delivery-claims-target', message, ['data', 'sessionFormatVersion']))
    } else if (sessionFormatVersion === sourceHeader.version && deliveryFault(event, sourceHeader, 0)) {
      this.foreignDeliveries.push({ event, origin: context.origin })
    }
  }

  /** Gives the cut in the new numbering. */
  finish(context: Context): number {
    const { sourceHeader, sourceInheritedEventCount: announced } = this.input
    if (!this.cut) {
      context.refuse(missingMarkerFault())
      return 0
    }
    if (announced !== undefined && announced !== this.cut.source) {
      const message = `the inherited cut was announced as ${announced}, but the log's is ${this.cut.source}`
      context.refuse(kernelFault('broken-contract', message))
    }
    for (const { event, origin } of this.foreignDeliveries) {
      const fault = deliveryFault(event, sourceHeader, this.cut.source)
      if (fault) context.refuse(fault, origin)
    }
    return this.cut.target
  }
}

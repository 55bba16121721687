// The framing of v2, which every later format keeps: one event a row, and a marker event for the inherited cut.

import { HeaderCodec, type HeaderFormat } from '../header.ts'
import { originOf, portableDecoder } from '../kernel/context.ts'
import { raise } from '../kernel/errors.ts'
import { isObject } from '../kernel/json.ts'
import type { JsonObject, SessionEvent, SessionHeader } from '../kernel/model.ts'
import type { Codec, Context, Decoder, Encoder, PlacedFault, Recovery } from '../kernel/parts.ts'
import type { Fault, Origin } from '../kernel/refusal.ts'
import { faultsIn, refuseAll } from '../payload-rules/rule.ts'
import { anything, integer, object, oneOf, string } from '../payload-rules/scalars.ts'
import { compile } from '../payload-rules/shapes.ts'
import { RowSequence, unreadableRow } from '../row-sequence.ts'
import { isSeedMarker, missingMarkerFault, unexpectedMarkerFault } from '../seed-marker.ts'
import { seqListFault, toEvent, toRow } from '../seq-lists.ts'

/** What a format adds to the framing. */
interface FramedFormat extends HeaderFormat {
  /** Tried on each stored object before anything else. Recovery never excuses these, even in a tail that it drops. */
  rowFaults?: (row: JsonObject, origin: Origin) => Fault[] | undefined
  /** Tried on each well-framed event. Recovery treats these as it does bad framing. */
  eventFaults?: (event: SessionEvent) => Fault[] | undefined
  /** Tried on an event that is being encoded. Defaults to `rowFaults`. */
  encodeFaults?: (event: SessionEvent) => Fault[] | undefined
}

export const envelope = compile({
  type: string,
  seq: anything,
  time: integer,
  data: anything,
  'ignorable?': oneOf(true),
  'sourceEventSeqs?': anything,
  'surfaceOp?': anything,
})

export function createFramedCodec(format: FramedFormat): Codec & Encoder {
  const headers = new HeaderCodec(format)
  const stage = `v${format.version}`
  return {
    version: format.version,
    decodeHeader: (physical) => headers.decode(physical),
    createDecoder: (physical, recovery) =>
      portableDecoder(stage, new FramedDecoder(format, headers.decode(physical), recovery)),
    encodeHeader: (header, cut) => headers.encode(header, cut),
    encodeEvent(event) {
      const faults = format.encodeFaults
        ? format.encodeFaults(event)
        : format.rowFaults?.(event as unknown as JsonObject, {})
      return faults?.[0] ? raise(faults[0], { stage }, originOf(event)) : toRow(event)
    },
  }
}

class FramedDecoder implements Decoder<Context> {
  readonly header: SessionHeader
  private readonly format: FramedFormat
  private readonly recovers: boolean
  private readonly rows: RowSequence
  /** The events from one with `eventFaults` onward, until a `turn/end` proves that they were no torn tail. */
  private readonly held: { event: SessionEvent; faults: Fault[] | undefined; origin: Origin }[] = []
  private lastMarker: { seq: number; origin: Origin } | undefined

  constructor(format: FramedFormat, header: SessionHeader, recovery: Recovery) {
    this.header = header
    this.format = format
    this.recovers = recovery === 'recoverable'
    this.rows = new RowSequence(
      {
        faultOf: (row) => unreadableRow('invalid-row', envelope, row) ?? seqListFault(row as JsonObject, true),
        seqKey: () => 'seq',
        emit: (row, seq, context, origin) => {
          this.acceptFramed(toEvent(row, seq), context, origin)
          return 1
        },
      },
      recovery,
    )
  }

  droppedTail(): PlacedFault | undefined {
    const [first] = this.held
    return first ? { fault: first.faults?.[0] as Fault, origin: first.origin } : this.rows.droppedTail
  }

  decodeRow(row: unknown, context: Context): void {
    if (isObject(row)) refuseAll(this.format.rowFaults?.(row, context.origin), context)
    this.rows.decodeRow(row, context)
  }

  finish(context: Context): number {
    const { header, lastMarker } = this
    if (header.isSeeded && !lastMarker) context.refuse(missingMarkerFault())
    if (!header.isSeeded && lastMarker) context.refuse(unexpectedMarkerFault(), lastMarker.origin)
    return header.isSeeded ? (lastMarker?.seq ?? 0) : 0
  }

  private acceptFramed(event: SessionEvent, context: Context, origin: Origin): void {
    if (event.type === 'session/end-seed') refuseAll(faultsIn(object, event.data, event.seq, ['data']), context, origin)
    const faults = this.format.eventFaults?.(event)
    if (!this.recovers || (!faults && this.held.length === 0)) return this.emit(event, faults, context, origin)
    this.held.push({ event, faults, origin })
    if (event.type !== 'turn/end') return
    for (const held of this.held.splice(0)) this.emit(held.event, held.faults, context, held.origin)
  }

  private emit(event: SessionEvent, faults: Fault[] | undefined, context: Context, origin: Origin): void {
    refuseAll(faults, context, origin)
    if (isSeedMarker(event)) this.lastMarker = { seq: event.seq, origin }
    context.emitEvent(event, origin)
  }
}

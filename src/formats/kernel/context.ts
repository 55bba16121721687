// Lets our decoders and stages, which refuse to their context, run under DSH's kernel too, whose context only receives.

import { type Layer, raise } from './errors.ts'
import { membersOf } from './json.ts'
import type { EventSink } from './model.ts'
import type { Context, Decoder, Stage } from './parts.ts'
import type { Origin } from './refusal.ts'

/** What a stored row says about its own place. Nothing in it has been checked yet. */
export function originOf(row: unknown, line?: number): Origin {
  const { type, seq, seq0 } = membersOf(row)
  const first = seq ?? seq0
  return {
    line,
    seq: typeof first === 'number' ? first : undefined,
    eventType: typeof type === 'string' ? type : undefined,
  }
}

/** `name` stands in the refusals that are thrown when the caller's context cannot take them. */
export function portableStage(name: string, stage: Stage<Context>): Stage {
  const { headerInheritedEventCount } = stage
  const layer = { stage: name }
  return {
    headerInheritedEventCount,
    transformEvent: (event, sink) => stage.transformEvent(event, contextOf(sink, layer, event)),
    transformRun: (run, sink) => stage.transformRun(run, contextOf(sink, layer, { seq: run.firstSeq })),
    finish: (sink) => stage.finish(contextOf(sink, layer)),
  }
}

export function portableDecoder(name: string, decoder: Decoder<Context>): Decoder {
  const { header, headerInheritedEventCount } = decoder
  const layer = { stage: name }
  return {
    header,
    headerInheritedEventCount,
    droppedTail: () => decoder.droppedTail?.(),
    decodeRow: (row, sink) => decoder.decodeRow(row, contextOf(sink, layer, row)),
    finish: (sink) => decoder.finish(contextOf(sink, layer)),
  }
}

function contextOf(sink: EventSink | Context, layer: Layer, inHand?: unknown): Context {
  return 'refuse' in sink ? sink : throwingContext(sink, layer, originOf(inHand))
}

function throwingContext(sink: EventSink, layer: Layer, origin: Origin): Context {
  return {
    origin,
    emitEvent: (event) => sink.emitEvent(event),
    emitRun: (run) => sink.emitRun(run),
    refuse: (fault, blamed = origin) => raise(fault, layer, blamed),
  }
}

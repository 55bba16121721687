// The edge from v2 to v3: audits each source event in full, and inserts system messages. It drops and reorders nothing.

import { kernelFault } from '../../format/codes.ts'
import { membersOf } from '../../format/json.ts'
import type { EventRun, SessionEvent } from '../../format/model.ts'
import type { Context, Migration, Stage, StageInput } from '../../format/parts.ts'
import type { Origin } from '../../format/refusal.ts'
import { describeKind } from '../../format/wording.ts'
import { releaseFault } from '../codes.ts'
import { DELIVERY, deliveryFault, releasedEdge, unknownTypeFault } from '../edge.ts'
import type { Renumber } from '../references.ts'
import { faultsIn, refuseAll, type Rule } from '../rules/rule.ts'
import { compile } from '../rules/shapes.ts'
import type { Descriptors } from '../v0/descriptors.ts'
import { isSeedMarker, missingMarkerFault, unexpectedMarkerFault } from '../v2/codec.ts'
import { envelopeOf, LOG_ONLY } from '../v2/envelopes.ts'
import { V2_SURFACE_TYPES, v2Payloads } from '../v2/vocabulary.ts'
import { messagesIn, renamedPreset, rewriteEvent } from './rewrite.ts'
import { SystemPrompt } from './system-prompt.ts'

export function createV2ToV3(descriptors: Descriptors): Migration {
  const audits = new Map<unknown, Rule>()
  for (const [type, data] of Object.entries(v2Payloads(descriptors))) {
    audits.set(type, compile({ ...(V2_SURFACE_TYPES.has(type) ? envelopeOf(type, 'start', 'end') : LOG_ONLY), data }))
  }
  return releasedEdge({
    fromVersion: 2,
    headerChanges: renamedPreset,
    createStage: (input) => new V2ToV3Stage(input, audits),
  })
}

class V2ToV3Stage implements Stage<Context> {
  readonly headerInheritedEventCount: number | undefined
  private readonly input: StageInput
  private readonly audits: ReadonlyMap<unknown, Rule>
  private readonly prompt: SystemPrompt
  /** Indexed by source seq. */
  private readonly newSeqs: number[] = []
  private readonly renumber: Renumber = (seq) => (typeof seq === 'number' && this.newSeqs[seq]) || 0
  /** Only the cut, which comes later, tells whether these are allowed. */
  private readonly foreignDeliveries: { event: SessionEvent; origin: Origin }[] = []
  private nextSeq = 0
  private cut: { source: number; target: number } | undefined

  constructor(input: StageInput, audits: ReadonlyMap<unknown, Rule>) {
    this.input = input
    this.audits = audits
    this.prompt = new SystemPrompt(input.sourceHeader.id)
    if (!input.sourceHeader.isSeeded) this.cut = { source: 0, target: 0 }
    this.headerInheritedEventCount = this.cut?.target
  }

  transformEvent(event: SessionEvent, context: Context): void {
    this.audit(event, context)
    if (event.type === 'request/header') this.insert(this.prompt.beforeRequest(event, this.nextSeq, context), context)
    else if (V2_SURFACE_TYPES.has(event.type)) this.prompt.checkSurfaceEvent(event, context)
    else if (event.type === DELIVERY) this.observeDelivery(event, context)
    else if (isSeedMarker(event)) this.observeMarker(event, context)
    this.newSeqs.push(this.nextSeq)
    context.emitEvent(rewriteEvent(event, this.nextSeq++, this.renumber))
    this.insert(this.prompt.afterEvent(event, this.nextSeq, context), context)
  }

  transformRun(run: EventRun, context: Context): void {
    for (const event of run.expand()) this.transformEvent(event, context)
  }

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

  private audit(event: SessionEvent, context: Context): void {
    if (event.seq !== this.newSeqs.length) {
      context.refuse(
        releaseFault('seq-gap', `seq must be ${this.newSeqs.length}, but is ${describeKind(event.seq)}`, ['seq']),
      )
    }
    const rule = this.audits.get(event.type)
    refuseAll(rule ? faultsIn(rule, event, event.seq) : [unknownTypeFault(event.type, 2)], context)
    for (const message of messagesIn(event)) this.prompt.checkStoredId(membersOf(message).id, context)
  }

  private insert(message: SessionEvent | undefined, context: Context): void {
    if (!message) return
    this.nextSeq++
    context.emitEvent(message)
  }

  private observeMarker({ seq }: SessionEvent, context: Context): void {
    if (this.input.sourceHeader.isSeeded) this.cut = { source: seq, target: this.nextSeq }
    else context.refuse(unexpectedMarkerFault())
  }

  private observeDelivery(event: SessionEvent, context: Context): void {
    const { sessionFormatVersion, sessionId } = membersOf(event.data)
    if (sessionFormatVersion === 3) {
      const message = 'data.sessionFormatVersion is 3 in a log that is not yet v3'
      context.refuse(releaseFault('delivery-claims-target', message, ['data', 'sessionFormatVersion']))
    }
    if (sessionFormatVersion === 2 && sessionId !== this.input.sourceHeader.id) {
      this.foreignDeliveries.push({ event, origin: context.origin })
    }
  }
}

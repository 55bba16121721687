// The edge from v2 to v3: checks each source event in full, and inserts system messages. It drops and reorders nothing.

import { DELIVERY } from '../delivery.ts'
import { releasedEdge, unknownTypeFault } from '../edge.ts'
import { Insertions } from '../insertions.ts'
import { isCount, membersOf } from '../kernel/json.ts'
import type { EventRun, SessionEvent } from '../kernel/model.ts'
import type { Context, Migration, Stage, StageInput } from '../kernel/parts.ts'
import { faultsIn, refuseAll } from '../payload-rules/rule.ts'
import type { Renumber } from '../renumber.ts'
import { isSeedMarker } from '../seed-marker.ts'
import type { Descriptors } from '../v0/descriptors.ts'
import { type RuleOf, rulesOf } from '../v0/vocabulary.ts'
import { envelopeOf, LOG_ONLY } from '../v2/envelopes.ts'
import { V2_SURFACE_TYPES, v2Payloads } from '../v2/vocabulary.ts'
import { messagesIn, renamedPreset, rewriteEvent } from './rewrite.ts'
import { SystemPrompt } from './system-prompt.ts'

export function createV2ToV3(descriptors: Descriptors): Migration {
  const eventRule = rulesOf(v2Payloads(descriptors), (data, type) => ({
    ...(V2_SURFACE_TYPES.has(type) ? envelopeOf(type, 'start', 'end') : LOG_ONLY),
    data,
  }))
  return releasedEdge({
    fromVersion: 2,
    headerChanges: renamedPreset,
    createStage: (input) => new V2ToV3Stage(input, eventRule),
  })
}

class V2ToV3Stage implements Stage<Context> {
  readonly headerInheritedEventCount: number | undefined
  private readonly eventRule: RuleOf
  private readonly prompt: SystemPrompt
  private readonly seqs: Insertions
  // `check` has refused any reference that is not found.
  private readonly renumber: Renumber = (seq) => (isCount(seq) && this.seqs.newSeqs[seq]) || 0

  constructor(input: StageInput, eventRule: RuleOf) {
    this.eventRule = eventRule
    this.prompt = new SystemPrompt(input.sourceHeader.id)
    this.seqs = new Insertions(input)
    this.headerInheritedEventCount = this.seqs.announcedCut
  }

  transformEvent(event: SessionEvent, context: Context): void {
    const { prompt, seqs } = this
    this.check(event, context)
    if (event.type === 'request/header') this.insert(prompt.beforeRequest(event, seqs.nextSeq, context), context)
    else if (V2_SURFACE_TYPES.has(event.type)) prompt.checkSurfaceEvent(event, context)
    else if (event.type === DELIVERY) seqs.observeDelivery(event, context)
    else if (isSeedMarker(event)) seqs.observeMarker(event, context)
    context.emitEvent(rewriteEvent(event, seqs.place(), this.renumber))
    this.insert(prompt.afterEvent(event, seqs.nextSeq, context), context)
  }

  transformRun(run: EventRun, context: Context): void {
    for (const event of run.expand()) this.transformEvent(event, context)
  }

  finish(context: Context): number {
    return this.seqs.finish(context)
  }

  private check(event: SessionEvent, context: Context): void {
    this.seqs.checkDense(event, context)
    const rule = this.eventRule(event.type)
    refuseAll(rule ? faultsIn(rule, event, event.seq) : [unknownTypeFault(event.type, 2)], context)
    for (const message of messagesIn(event)) this.prompt.checkStoredId(membersOf(message).id, context)
  }

  private insert(message: SessionEvent | undefined, context: Context): void {
    if (!message) return
    this.seqs.insert()
    context.emitEvent(message)
  }
}

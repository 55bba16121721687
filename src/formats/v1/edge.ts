// The edge from v0 to v1: one event out for each that comes in, normalized and then held to v0's payload rules.

import { DELIVERY, deliveryFault } from '../delivery.ts'
import { announcedCut, releasedEdge, unknownTypeFault, withStringType } from '../edge.ts'
import { isObject } from '../kernel/json.ts'
import type { EventRun, SessionEvent, SessionHeader } from '../kernel/model.ts'
import type { Context, Migration, Stage, StageInput } from '../kernel/parts.ts'
import type { Fault } from '../kernel/refusal.ts'
import { faultsIn, refuseAll } from '../payload-rules/rule.ts'
import type { Descriptors } from '../v0/descriptors.ts'
import { isChunkRun } from '../v0/packed-rows.ts'
import { type RuleOf, rulesOf, v0Payloads } from '../v0/vocabulary.ts'
import { Normalizer } from './normalizer.ts'

const DATA = ['data']

export function createV0ToV1(descriptors: Descriptors): Migration {
  const payloadRule = rulesOf(v0Payloads(descriptors))
  return releasedEdge({ fromVersion: 0, createStage: (input) => new V0ToV1Stage(input, payloadRule) })
}

/**
 * Most events are these, and nothing applies to them.
 * With a `message`, even a chunk could lend its id to a replacement.
 */
function isPlainChunk({ type, data }: SessionEvent): boolean {
  return type === 'assistant/chunk' && isObject(data) && data.message === undefined
}

class V0ToV1Stage implements Stage<Context> {
  readonly headerInheritedEventCount: number
  private readonly header: SessionHeader
  private readonly payloadRule: RuleOf
  private readonly normalizer: Normalizer

  constructor(input: StageInput, payloadRule: RuleOf) {
    this.headerInheritedEventCount = announcedCut(input)
    this.header = input.sourceHeader
    this.payloadRule = payloadRule
    this.normalizer = new Normalizer(input.sourceHeader.id)
  }

  transformEvent(stored: SessionEvent, context: Context): void {
    if (isPlainChunk(stored)) return context.emitEvent(stored)
    const event = this.normalizer.normalize(stored)
    refuseAll(this.normalizer.faults ?? this.faultsOf(event), context)
    context.emitEvent(withStringType(event))
  }

  transformRun(run: EventRun, context: Context): void {
    if (isChunkRun(run)) context.emitRun(run)
    else for (const event of run.expand()) this.transformEvent(event, context)
  }

  finish(): number {
    return this.headerInheritedEventCount
  }

  private faultsOf(event: SessionEvent): Fault[] | undefined {
    const rule = this.payloadRule(event.type)
    if (!rule) return [unknownTypeFault(event.type, 0)]
    const faults = faultsIn(rule, event.data, event.seq, DATA)
    if (faults || event.type !== DELIVERY) return faults
    const fault = deliveryFault(event, this.header, this.headerInheritedEventCount)
    return fault && [fault]
  }
}

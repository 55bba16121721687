// The edge from v3 to v4. It checks nothing that it does not rewrite: its output is left to the rules of v4.

import { DELIVERY, deliveryPayload } from '../delivery.ts'
import { releasedEdge, unknownTypeFault } from '../edge.ts'
import { Insertions } from '../insertions.ts'
import { raise } from '../kernel/errors.ts'
import { isObject } from '../kernel/json.ts'
import type { ChildFact, EventRun, SessionEvent } from '../kernel/model.ts'
import type { Context, Migration, Stage, StageInput } from '../kernel/parts.ts'
import { faultsIn, refuseAll } from '../payload-rules/rule.ts'
import { isSeedMarker } from '../seed-marker.ts'
import { V3_EVENT_TYPES } from '../v3/events.ts'
import { completeEntries, type StoredEntry } from './child-completion.ts'
import { isChildFact } from './child-facts.ts'
import { v4Fault } from './codes.ts'
import type { V4Dialect } from './dialect.ts'
import { NumberedTurn } from './open-turn.ts'
import { namespaceContent } from './rewrite-content.ts'
import { moveEvent } from './rewrite-references.ts'
import { liftResult } from './rewrite-results.ts'
import { rewriteSource } from './rewrite-sources.ts'
import { mapMessages, missingMessageFault } from './slots.ts'

const delivery = deliveryPayload(3)

/** Stands for any event outside the vocabulary: it comes between others, and means nothing. */
const OPAQUE: SessionEvent = { type: 'plugin:', seq: 0, time: 0, data: null }

/** Without `children` it translates headers only: that a session has none must be said, with `[]`. */
export function createV3ToV4(children: readonly ChildFact[] | undefined, { origins }: V4Dialect): Migration {
  return releasedEdge({ fromVersion: 3, origins, createStage: (input) => new V3ToV4Stage(input, checked(children)) })
}

function checked(children: readonly ChildFact[] | undefined): readonly ChildFact[] {
  const layer = { stage: 'v3-to-v4' }
  if (!children)
    return raise(v4Fault('child-facts-required', 'migrating to v4 requires explicit historical child facts'), layer)
  const index = children.findIndex((fact) => !isChildFact(fact))
  if (index < 0) return children
  const message = `child fact ${index} must have childId, childCreatedAt, descriptorCount and descriptor`
  return raise(v4Fault('invalid-child-fact', message), layer)
}

class V3ToV4Stage implements Stage<Context> {
  readonly headerInheritedEventCount: number | undefined
  private readonly seqs: Insertions
  private readonly children: readonly ChildFact[]
  private readonly turn = new NumberedTurn()
  private ownEntries: StoredEntry[] = []
  private lastTime: number

  constructor(input: StageInput, children: readonly ChildFact[]) {
    this.seqs = new Insertions(input)
    this.children = children
    this.lastTime = input.sourceHeader.createdAt
    this.headerInheritedEventCount = this.seqs.announcedCut
  }

  transformEvent(event: SessionEvent, context: Context): void {
    this.seqs.checkDense(event, context)
    const impliedEnd = event.type === 'turn/start' && this.turn.impliedEnd(event)
    if (impliedEnd) context.emitEvent({ ...impliedEnd, seq: this.seqs.insert() })
    this.observe(event, context)
    context.emitEvent(this.rewrite(event, this.seqs.place(), context))
  }

  transformRun(run: EventRun, context: Context): void {
    for (const event of run.expand()) this.transformEvent(event, context)
  }

  finish(context: Context): number {
    const cut = this.seqs.finish(context)
    for (const data of completeEntries(this.ownEntries, this.children, context)) {
      context.emitEvent({ type: 'subagent/catalog', seq: this.seqs.insert(), time: this.lastTime, data })
    }
    return cut
  }

  private observe(event: SessionEvent, context: Context): void {
    this.turn.observe(V3_EVENT_TYPES.has(event.type) ? event : OPAQUE)
    this.lastTime = event.time
    if (event.type === 'subagent/catalog') this.ownEntries.push({ data: event.data, origin: context.origin })
    else if (event.type === DELIVERY) this.observeDelivery(event, context)
    else if (isSeedMarker(event)) {
      this.ownEntries = []
      this.seqs.observeMarker(event, context)
    }
  }

  private observeDelivery(event: SessionEvent, context: Context): void {
    if (refuseAll(faultsIn(delivery, event.data, event.seq, ['data']), context)) return
    this.seqs.observeDelivery(event, context)
  }

  private rewrite(source: SessionEvent, seq: number, context: Context): SessionEvent {
    const { type } = source
    if (!V3_EVENT_TYPES.has(type)) {
      if (source.ignorable === true) return { ...source, type: `plugin:${type}`, seq }
      context.refuse(unknownTypeFault(type, 3))
      return { ...source, seq }
    }
    const event = seq === source.seq ? source : moveEvent(source, seq, this.seqs.newSeqs, context)
    if (!isObject(event.data)) return event
    const missing = missingMessageFault(type, event.data)
    if (missing) context.refuse(missing)
    const attributed = mapMessages(type, event.data, (message, keyPath) => rewriteSource(message, keyPath, context))
    const data = namespaceContent(type, type === 'tool/result' ? liftResult(attributed, context) : attributed, context)
    return data === event.data ? event : { ...event, data }
  }
}

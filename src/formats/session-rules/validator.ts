// What DSH's Session asks of a log before it resumes it. It checks no vocabulary, nesting or tool pairing.

import { isObject, itemsOf, membersOf } from '../kernel/json.ts'
import type { SessionEvent } from '../kernel/model.ts'
import type { Fault, Origin, RuleContext } from '../kernel/refusal.ts'
import type { CreateLogValidator, LogValidator } from '../kernel/validator.ts'
import { Ledger } from '../log-rules/ledger.ts'
import { relationshipFault } from '../log-rules/relationships/codes.ts'
import { firstOf, Latch } from '../log-rules/relationships/latch.ts'
import { Surface } from '../log-rules/relationships/surface.ts'
import { firstFault, invalidMember } from '../payload-rules/faults.ts'
import type { Rule } from '../payload-rules/rule.ts'
import { array, count, name, oneOf } from '../payload-rules/scalars.ts'
import { agree, ALSO, open } from '../payload-rules/shapes.ts'
import { member, sameJson } from '../unchecked.ts'
import { shapeFault } from './adoption.ts'
import { sessionFault } from './codes.ts'
import { type Era, eraOf } from './eras.ts'
import { offloadImages, type VisibleMessage } from './image-offload.ts'

/** The name of the layer that holds a log to the rules of DSH's `Session`. */
export const SESSION_STAGE = 'session'

const SEQ = ['seq']
const DATA = ['data']

/** One of each is kept for all messages of which no more is asked. */
const SYSTEM_MESSAGE: VisibleMessage = { type: 'system/message' }
const OTHER_MESSAGE: VisibleMessage = { type: 'other' }
const NO_IMAGES: boolean[] = []

const settlement = open({ turn: count, step: count, stream: array })

/** What a Session asks beyond adoption. */
const PAYLOADS = new Map<string, Rule>([
  ['assistant/attempt', settlement],
  ['assistant/message', settlement],
  [
    'request/header',
    open({
      header: open({
        config: open({ provider: name, model: name, 'reasoningEffort?': name }),
        'adapterDefaults?': { 'reasoningEffort?': oneOf(true), 'maxTokens?': oneOf(true) },
        [ALSO]: [
          agree('adapterDefaults', 'must name only settings that config has', ({ config, adapterDefaults }) =>
            Object.keys(membersOf(adapterDefaults)).every((key) => member(config, key) !== undefined),
          ),
        ],
      }),
      reason: oneOf('initial', 'resume', 'change', 'series'),
      'startsSeries?': oneOf(true),
    }),
  ],
])

/** Takes events that a codec has framed. At v4 it relies on the format's own rules for the tools that messages add. */
export function sessionValidator(version: 3 | 4, knownTypes: ReadonlySet<string>): CreateLogValidator {
  return () => new SessionRules(version, knownTypes)
}

class SessionRules implements LogValidator {
  private readonly knownTypes: ReadonlySet<string>
  private readonly era: Era
  private readonly ledger = new Ledger()
  private readonly pass = this.ledger.openPasses(['events']).events
  private readonly surface = new Surface<VisibleMessage>()
  private readonly headLatch = new Latch()
  private readonly headersWithNullTool = new Set<unknown>()

  constructor(version: 3 | 4, knownTypes: ReadonlySet<string>) {
    this.knownTypes = knownTypes
    this.era = eraOf(version) as Era
  }

  acceptEvent(event: SessionEvent, origin: Origin): void {
    const { type, seq, data } = event
    this.ledger.take(origin)
    this.pass.note(
      firstFault(count, seq, seq, SEQ) ??
        shapeFault(event, this.era, this.knownTypes, origin) ??
        firstFault(PAYLOADS.get(type), data, seq, DATA),
    )
    if (type === 'image/offload') this.pass.note(offloadImages(data, this.surface))
    else if (type === 'request/header') this.readHeader(event)
    else if (this.era.events.has(type)) this.pass.note(firstOf(this.additionFault(event), this.place(event)))
  }

  finish(inheritedEventCount: number, context: RuleContext): void {
    this.ledger.report(inheritedEventCount, context)
  }

  private readHeader({ seq, data }: SessionEvent): void {
    if (itemsOf(member(member(data, 'header'), 'tools')).includes(null)) this.headersWithNullTool.add(seq)
  }

  /** The format passes over a null among the blocks or the tools of an addition. A Session fails on it. */
  private additionFault({ type, data }: SessionEvent): Fault | undefined {
    const { headerSeq, message } = membersOf(data)
    if (type !== 'developer/message' || headerSeq === undefined) return undefined
    const index = itemsOf(member(message, 'content')).indexOf(null)
    if (index >= 0) return invalidMember(['data', 'message', 'content', index], 'an object', null)
    if (!this.headersWithNullTool.has(headerSeq)) return undefined
    return relationshipFault('tool-addition-undefined', 'the cited header has a tool that is null', [
      'data',
      'headerSeq',
    ])
  }

  private place(event: SessionEvent): Fault | undefined {
    const { seq, surfaceOp, sourceEventSeqs } = event
    const message = this.summarize(event)
    if (!isObject(surfaceOp)) {
      this.surface.append(seq, message)
      return undefined
    }
    const { startSeq, endSeq } = surfaceOp
    const forbidden = this.replacementFault(message, startSeq, endSeq)
    return firstOf(this.surface.replace(seq, message, startSeq, endSeq, sourceEventSeqs), forbidden)
  }

  /** Keeps of a message only what a later event is compared with. */
  private summarize({ type, data }: SessionEvent): VisibleMessage {
    if (type !== 'user/message' && type !== 'tool/result')
      return type === 'system/message' ? SYSTEM_MESSAGE : OTHER_MESSAGE
    const message = type === 'user/message' ? data : membersOf(data).message
    const images = this.era.imagesOf(message)
    const offloaded = images.length > 0 ? images.map((image) => image?.offloaded === true) : NO_IMAGES
    const fixed = type === 'tool/result' && { ...membersOf(data), message: this.era.withoutOutput(message) }
    return { type, offloaded, hasNullBlock: images.includes(null), fixed }
  }

  private replacementFault(message: VisibleMessage, start: unknown, end: unknown): Fault | undefined {
    const first = this.surface.contentOf(start)
    if (!first) return undefined
    const replacesItsLike = start === end && first.type === message.type
    if (message.type === 'tool/result' && !(replacesItsLike && sameJson(first.fixed, message.fixed))) {
      const problem = replacesItsLike ? 'may change only its content' : 'may replace only one other tool result'
      return sessionFault('tool-result-rewrite', `a replacing tool result ${problem}`, ['surfaceOp'])
    }
    if (this.surface.rankOf(start) !== 0 || first.type !== 'system/message' || replacesItsLike) return undefined
    const text = 'the span includes the first system message'
    return this.headLatch.pass(relationshipFault('system-head-shadowed', text, ['surfaceOp']))
  }
}

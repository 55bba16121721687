// Rewrites the shapes that the earliest releases stored into the ones that v1 defines.
// A shape that matches only in part is left alone, for the payload rules to refuse.

import { formatFault } from '../codes.ts'
import { isObject, membersOf } from '../kernel/json.ts'
import type { JsonObject, SessionEvent } from '../kernel/model.ts'
import type { Fault } from '../kernel/refusal.ts'
import { describeKind, quoteName } from '../kernel/wording.ts'
import { faultsIn, type Rule } from '../payload-rules/rule.ts'
import { anything, array, count, name, object, positive } from '../payload-rules/scalars.ts'
import { compile, open } from '../payload-rules/shapes.ts'
import { SeqMap } from '../seq-map.ts'
import { failure } from '../v0/values.ts'

const RENAMED = new Map(['start', 'summary', 'end', 'prune'].map((part) => [`compact/${part}`, `compaction/${part}`]))

/** What each early `data` must look like to be rewritten. */
const EARLY = {
  turnStart: compile({ turn: positive, trigger: open({ kind: name }) }),
  turnEnd: open({ turn: positive }),
  bareReason: open({ reason: { kind: anything } }),
  failureReason: open({ reason: { kind: anything, step: count, failure } }),
  messageReason: open({ reason: { kind: anything, step: count, message: name, 'code?': name } }),
  requestHeader: open({ header: open({ messagePrefix: array }) }),
  wrappedSteering: compile({ turn: count, message: object }),
  flatSteering: compile({ turn: count, content: anything, source: anything }),
  assistantMessage: open({ provenance: object }),
}

export class Normalizer {
  /** What was wrong with the early shape of the event last normalized. */
  faults: Fault[] | undefined
  private readonly sessionId: string
  private readonly messageIds = new SeqMap<string>()
  private readonly retryIds = new Map<string, unknown>()
  private compactionId: unknown

  constructor(sessionId: string) {
    this.sessionId = sessionId
  }

  /** Gives the event itself where nothing changes, and never modifies it. */
  normalize(event: SessionEvent): SessionEvent {
    this.faults = undefined
    if (event.type === 'request/header-delta' || event.type === 'mode/set') {
      const message = `the event type ${quoteName(event.type)} was withdrawn before v1`
      this.faults = [formatFault('retired-event-type', message, ['type'])]
    }
    const renamed = RENAMED.get(event.type) ?? event.type
    const type = renamed === 'steering/message' ? 'user/message' : renamed
    const data = isObject(event.data) ? this.normalizeData(renamed, event.data, event) : event.data
    const { id } = membersOf(type === 'user/message' ? data : membersOf(data).message)
    if (typeof id === 'string') this.messageIds.set(event.seq, id)
    return type === event.type && data === event.data ? event : { ...event, type, data }
  }

  private normalizeData(type: string, data: JsonObject, event: SessionEvent): JsonObject {
    switch (type) {
      case 'turn/start':
        return Object.hasOwn(data, 'trigger') ? { turn: this.expect(EARLY.turnStart, data).turn } : data
      case 'turn/end':
        return this.turnEnd(this.expect(EARLY.turnEnd, data))
      case 'request/header':
        return this.requestHeader(data)
      case 'llm/retry':
        return this.retry(data, event.seq)
      case 'compaction/start':
      case 'compaction/summary':
      case 'compaction/end':
      case 'session/end-seed':
        return this.compaction(type, data, event.seq)
      case 'steering/message':
        return this.userMessage(this.unwrapSteering(data, event.seq), event.seq)
      case 'user/message':
        return this.userMessage(data, event.seq)
      case 'assistant/message':
        return this.assistantMessage(data, event.seq)
      case 'tool/result':
        return this.toolResult(data, event)
      default:
        return data
    }
  }

  private expect(rule: Rule, data: JsonObject): JsonObject {
    this.faults ??= faultsIn(rule, data, 0, ['data'])
    return data
  }

  private derivedId(kind: 'message' | 'retry' | 'compaction', seq: number): string {
    return `legacy-${kind}:${this.sessionId}:${seq}`
  }

  private turnEnd(data: JsonObject): JsonObject {
    const reason = membersOf(data.reason)
    if (reason.kind === 'disposed' || (reason.kind === 'aborted' && !Object.hasOwn(reason, 'reason'))) {
      const cause = { kind: reason.kind === 'disposed' ? 'disposed' : 'legacy' }
      return { ...this.expect(EARLY.bareReason, data), reason: { kind: 'aborted', reason: cause } }
    }
    if (reason.kind !== 'error' || Object.hasOwn(reason, 'error')) return data
    this.expect(reason.failure === undefined ? EARLY.messageReason : EARLY.failureReason, data)
    const error = reason.failure ?? { message: reason.message, code: reason.code ?? 'UNKNOWN' }
    return { ...data, reason: { kind: 'error', error } }
  }

  private requestHeader(data: JsonObject): JsonObject {
    if (data.reason === 'fallback') {
      const message = 'data.reason is "fallback", which was withdrawn before v1'
      this.faults = [formatFault('retired-member', message, ['data', 'reason'])]
    }
    if (!Object.hasOwn(membersOf(data.header), 'messagePrefix')) return data
    const { messagePrefix: _dropped, ...header } = data.header as JsonObject
    return { ...this.expect(EARLY.requestHeader, data), header }
  }

  /** Retries with the same turn, step, provider and policy form a chain, which keeps one id. */
  private retry(data: JsonObject, seq: number): JsonObject {
    const chain = JSON.stringify([data.turn, data.step, data.provider, data.policyKey])
    const identified = withDefault(data, 'retryId', this.retryIds.get(chain) ?? this.derivedId('retry', seq))
    this.retryIds.set(chain, identified.retryId)
    return identified
  }

  private compaction(type: string, data: JsonObject, seq: number): JsonObject {
    if (type === 'compaction/start') this.compactionId = data.compactionId ?? this.derivedId('compaction', seq)
    const identified = type === 'session/end-seed' ? data : withDefault(data, 'compactionId', this.compactionId)
    if (type === 'compaction/end' || type === 'session/end-seed') this.compactionId = undefined
    return identified
  }

  private unwrapSteering(data: JsonObject, seq: number): JsonObject {
    if (data.message !== undefined) return membersOf(this.expect(EARLY.wrappedSteering, data).message)
    const { turn: _dropped, ...message } = this.expect(EARLY.flatSteering, data)
    return { ...message, id: this.derivedId('message', seq), role: 'user' }
  }

  private userMessage(stored: JsonObject, seq: number): JsonObject {
    const source = membersOf(stored.source)
    const isCheckpoint = source.kind === 'plugin' && source.plugin === 'compact'
    const data = isCheckpoint ? { ...stored, source: withDefault(source, 'compactionId', this.compactionId) } : stored
    const isEarly =
      hasAll(data, 'content', 'source') && !['id', 'role', 'message'].some((key) => Object.hasOwn(data, key))
    return isEarly ? { ...data, id: this.derivedId('message', seq), role: 'user' } : data
  }

  private assistantMessage(data: JsonObject, seq: number): JsonObject {
    if (Object.hasOwn(data, 'message') || !hasAll(data, 'content', 'provenance')) return data
    const { content, provenance, ...rest } = this.expect(EARLY.assistantMessage, data)
    const source = { ...membersOf(provenance), kind: 'model' }
    return { ...rest, message: { id: this.derivedId('message', seq), role: 'assistant', content, source } }
  }

  private toolResult(data: JsonObject, event: SessionEvent): JsonObject {
    if (Object.hasOwn(data, 'message')) return data
    const { callId, content, isError, ...rest } = data
    if (typeof callId !== 'string' || typeof isError !== 'boolean' || content === undefined) return data
    const block = { type: 'tool-result', toolCallId: callId, content, isError }
    return {
      ...rest,
      message: { id: this.resultId(event), role: 'user', content: [block], source: { kind: 'tool', callId } },
    }
  }

  /** A result that replaces a message takes over its id. */
  private resultId({ seq, surfaceOp }: SessionEvent): string | undefined {
    const { op, start } = membersOf(surfaceOp)
    if (op !== 'replace' || start === undefined) return this.derivedId('message', seq)
    if (this.messageIds.get(start) === undefined) {
      const message = `surfaceOp.start is ${describeKind(start)}, which names no event with a message id`
      this.faults = [formatFault('replacement-without-identity', message, ['surfaceOp', 'start'])]
    }
    return this.messageIds.get(start)
  }
}

function hasAll(data: JsonObject, ...keys: string[]): boolean {
  return keys.every((key) => Object.hasOwn(data, key))
}

function withDefault(data: JsonObject, key: string, value: unknown): JsonObject {
  return value === undefined || Object.hasOwn(data, key) ? data : { ...data, [key]: value }
}

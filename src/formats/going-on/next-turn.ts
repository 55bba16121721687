// The events that DSH appends when it resumes a session and takes an ordinary turn.

import { isCount, itemsOf, membersOf } from '../kernel/json.ts'
import type { JsonObject, SessionEvent } from '../kernel/model.ts'
import type { KeyPath, Origin } from '../kernel/refusal.ts'
import { REPAIR_TEXT } from '../log-rules/relationships/dialect.ts'
import { isText, member } from '../unchecked.ts'
import type { Inbox } from './inbox.ts'
import type { Blame } from './obstacles.ts'

export interface ComingEvent {
  event: SessionEvent
  /** The stored event that it follows from. DSH's own events are never blamed. */
  blame: Blame
  /** Where that event holds this one's message. */
  keyPath?: KeyPath
}

interface OpenCall {
  block: unknown
  step: unknown
  origin: Origin
  startedAt?: number
}

const APPEND = { surfaceOp: 'append' }
const ROUTE = { provider: 'deepseek-official', model: 'deepseek-flash' }
const PROMPT_SOURCE = { 3: { kind: 'plugin', plugin: '@deepseek-ai/dsh-system-prompt' }, 4: { kind: 'system-prompt' } }
const NOT_STARTED = { name: 'ToolNotStartedError', code: 'TOOL_NOT_STARTED' }
const OUTCOME_UNKNOWN = { name: 'ToolOutcomeUnknownError', code: 'TOOL_OUTCOME_UNKNOWN' }
/** DSH has other words for this, which no rule reads. */
const NO_OUTCOME = 'This tool call started, but no result was recorded. Its outcome is not known.'

const said = (text: string): JsonObject[] => [{ type: 'text', text }]

/** Follows a log as DSH's agent loop does, which is less exact than the rules that will judge what it writes. */
export class NextTurn {
  isInTurn = false
  openStep: unknown
  /** Those of the open step that have no result, by id. */
  readonly calls = new Map<unknown, OpenCall>()
  private readonly version: 3 | 4
  private lastTurn: unknown
  private hasRequest = false
  private last: SessionEvent | undefined
  private lastOrigin: Origin = { line: 1 }
  /** The last replacing result that DSH takes for the answer to a call that is still open. */
  private falseAnswer: Origin | undefined

  constructor(version: 3 | 4) {
    this.version = version
  }

  acceptEvent(event: SessionEvent, origin: Origin): void {
    const data = membersOf(event.data)
    this.last = event
    this.lastOrigin = origin
    switch (event.type) {
      case 'turn/start':
        this.lastTurn = data.turn
        this.isInTurn = true
        return this.leaveStep()
      case 'turn/end':
        this.isInTurn = false
        return this.leaveStep()
      case 'step/start':
        this.openStep = data.step
        return
      case 'step/end':
        return this.leaveStep()
      case 'request/header':
        this.hasRequest = true
        return
      case 'assistant/message':
        for (const block of itemsOf(member(data.message, 'content'))) {
          if (member(block, 'type') === 'tool-call')
            this.calls.set(member(block, 'id'), { block, step: data.step, origin })
        }
        return
      case 'tool/call': {
        const call = this.calls.get(data.callId)
        if (call) call.startedAt = event.seq
        return
      }
      case 'tool/result': {
        const wasOpen = this.calls.delete(member(member(data.message, 'source'), 'callId'))
        if (wasOpen && event.surfaceOp !== 'append') this.falseAnswer = origin
      }
    }
  }

  /** What ends the open turn, from `firstSeq` on: a result for each open call, the end of the step, and of the turn. */
  closers(firstSeq: number): ComingEvent[] {
    if (!this.isInTurn) return []
    const { lastTurn: turn, openStep } = this
    const coming: ComingEvent[] = []
    const add = (type: string, data: unknown, more?: object, blame = this.falseAnswer ?? this.lastOrigin): void => {
      coming.push({ event: { type, seq: firstSeq + coming.length, time: this.last!.time, data, ...more }, blame })
    }
    for (const [callId, { step, origin, startedAt }] of this.calls) {
      const isStarted = startedAt !== undefined
      const message = this.closingResult(callId, firstSeq + coming.length, isStarted ? NO_OUTCOME : REPAIR_TEXT)
      const data = { turn, step, message, error: isStarted ? OUTCOME_UNKNOWN : NOT_STARTED }
      add('tool/result', data, { ...APPEND, ...(isStarted && { sourceEventSeqs: [startedAt] }) }, origin)
    }
    if (openStep !== undefined) add('step/end', { turn, step: openStep })
    add('turn/end', { turn, reason: { kind: 'interrupted' } })
    return coming
  }

  /**
   * DSH takes the messages that wait for a turn one by one, each in a turn of its own. Here one turn takes them all,
   * which meets the same rules. The prompt has changed, as it may at any time.
   */
  events(inbox: Inbox): ComingEvent[] {
    const { seq: lastSeq = -1, time = 0 } = this.last ?? {}
    const coming = this.closers(lastSeq + 1)
    const nextSeq = () => lastSeq + 1 + coming.length
    const add = (type: string, data: unknown, more?: object, cause?: Omit<ComingEvent, 'event'>): void => {
      const event = { type, seq: nextSeq(), time, data, ...more }
      coming.push({ event, blame: cause?.blame ?? this.falseAnswer ?? this.lastOrigin, keyPath: cause?.keyPath })
    }
    const message = (role: string, content: JsonObject[], source: JsonObject) => ({
      id: `next-turn-${nextSeq()}`,
      role,
      content,
      source,
    })

    if (this.isInTurn || this.last?.type !== 'session/end-seed') add('session/end-seed', {})

    const turn = isCount(this.lastTurn) ? this.lastTurn + 1 : 1
    const inStep = { turn, step: 1 }
    const typed = message('user', said('Go on.'), { kind: 'user' })
    const queued = inbox.queues.get('next-turn')!.length
    add('agent/inbox/spliced', { target: 'next-turn', start: queued, inserted: [typed] })
    add('turn/start', { turn })
    for (const [target, queue] of inbox.queues) {
      const removedCount = queue.length + (target === 'next-turn' ? 1 : 0)
      if (removedCount > 0) add('agent/inbox/spliced', { target, start: 0, removedCount, inserted: [] })
    }
    add('step/start', inStep)
    const prompt = message('system', said('A prompt.'), PROMPT_SOURCE[this.version])
    add('system/message', { ...inStep, message: prompt }, APPEND)
    for (const queue of inbox.queues.values())
      for (const entry of queue) add('user/message', entry.message, APPEND, entry)
    add('user/message', typed, APPEND)
    add('request/header', { header: { config: ROUTE }, reason: this.hasRequest ? 'resume' : 'initial' })
    add('request/context', ROUTE)
    const reply = message('assistant', said('Done.'), { kind: 'model', ...ROUTE })
    const stream = [{ type: 'text-chunks', time0: time, index: 0, dt: [], texts: ['Done.'] }]
    add('assistant/message', { ...inStep, message: reply, stream }, APPEND)
    add('step/end', inStep)
    add('turn/end', { turn, reason: { kind: 'completed' } })
    return coming
  }

  private leaveStep(): void {
    this.openStep = this.falseAnswer = undefined
    if (this.calls.size > 0) this.calls.clear()
  }

  private closingResult(callId: unknown, seq: number, text: string): JsonObject {
    const common = {
      id: `interrupted-tool-result-${isText(callId) ? callId : ''}-${seq}`,
      source: { kind: 'tool', callId },
    }
    const result = { toolCallId: callId, isError: true, content: said(text) }
    return this.version === 3
      ? { ...common, role: 'user', content: [{ type: 'tool-result', ...result }] }
      : { ...common, role: 'tool', ...result }
  }
}

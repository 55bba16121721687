// Turns the system prompt, which v2 repeats in each request header, into the system messages of v3.

import { loadCrypto } from '../../base/builtins.ts'
import { formatFault } from '../codes.ts'
import { membersOf } from '../kernel/json.ts'
import type { SessionEvent } from '../kernel/model.ts'
import type { Context } from '../kernel/parts.ts'
import type { Origin } from '../kernel/refusal.ts'
import { quoteName } from '../kernel/wording.ts'
import { faultsIn, refuseAll } from '../payload-rules/rule.ts'
import { positive } from '../payload-rules/scalars.ts'
import { open } from '../payload-rules/shapes.ts'

const ID_PREFIX = 'v2-to-v3-system-'

const numberedFromOne = open({ turn: positive, step: positive })

/** The id that the edge derives for the system message that it writes at `anchor`. */
export function systemMessageId(sessionId: string, anchor: { seq: unknown; type: unknown }): string {
  const identity = JSON.stringify(['session-format-v2-to-v3', sessionId, anchor.seq, anchor.type])
  return ID_PREFIX + loadCrypto().hash('sha256', identity)
}

export class SystemPrompt {
  private readonly sessionId: string
  /** Stored and derived ids alike, as far as they could collide. */
  private readonly ids = new Map<string, { isDerived: boolean; origin: Origin }>()
  private openStep: { data: unknown; origin: Origin } | undefined
  private text = ''
  /** The v3 seq of the latest system message. */
  private head: number | undefined
  /** Set once it is refused that the log can have a head. It then gets no system message, which v3 allows. */
  private isHeadless = false

  constructor(sessionId: string) {
    this.sessionId = sessionId
  }

  /** The message that goes before a request header, at `seq`, if the header changes the prompt. */
  beforeRequest(request: SessionEvent, seq: number, context: Context): SessionEvent | undefined {
    const { system } = membersOf(membersOf(request.data).header)
    const text = typeof system === 'string' ? system : ''
    if (text === this.text) return undefined
    this.text = text
    if (this.openStep) return this.createMessage(request, seq, context)
    const message = 'data.header.system changes the system prompt while no step is open'
    context.refuse(formatFault('prompt-outside-step', message, ['data', 'header', 'system']))
    return undefined
  }

  /** The empty message that goes after the log's first `step/start`, at `seq`. */
  afterEvent(event: SessionEvent, seq: number, context: Context): SessionEvent | undefined {
    if (event.type === 'step/end' || event.type === 'turn/end') this.openStep = undefined
    if (event.type !== 'step/start') return undefined
    this.openStep = { data: event.data, origin: context.origin }
    return this.head === undefined ? this.createMessage(event, seq, context) : undefined
  }

  checkSurfaceEvent({ type }: SessionEvent, context: Context): void {
    if (this.head !== undefined || this.isHeadless) return
    this.isHeadless = true
    const message = `${type} comes before the first step/start, where v3 puts the system prompt`
    context.refuse(formatFault('surface-before-first-step', message))
  }

  checkStoredId(id: unknown, context: Context): void {
    if (typeof id === 'string' && id.startsWith(ID_PREFIX)) this.claimId(id, false, context)
  }

  private claimId(id: string, isDerived: boolean, context: Context): void {
    const other = this.ids.get(id)
    if (other && other.isDerived !== isDerived) {
      const message = `the message id ${quoteName(id)} is the one that v3 derives for a system message`
      context.refuse(formatFault('system-id-collision', message), isDerived ? other.origin : context.origin)
    }
    if (!other) this.ids.set(id, { isDerived, origin: context.origin })
  }

  private createMessage(anchor: SessionEvent, seq: number, context: Context): SessionEvent | undefined {
    const { data, origin } = this.openStep as { data: unknown; origin: Origin }
    if (this.isHeadless || refuseAll(faultsIn(numberedFromOne, data, 0, ['data']), context, origin)) {
      this.isHeadless ||= this.head === undefined
      return undefined
    }
    const id = systemMessageId(this.sessionId, anchor)
    this.claimId(id, true, context)
    const { turn, step } = membersOf(data)
    const { head, text } = this
    const source = { kind: 'plugin', plugin: '@deepseek-ai/dsh-system-prompt' }
    const message = { id, role: 'system', source, content: text === '' ? [] : [{ type: 'text', text }] }
    const placement =
      head === undefined
        ? { surfaceOp: 'append' }
        : { surfaceOp: { op: 'replace', startSeq: head, endSeq: head }, sourceEventSeqs: [head] }
    this.head = seq
    return { type: 'system/message', seq, time: anchor.time, data: { turn, step, message }, ...placement }
  }
}

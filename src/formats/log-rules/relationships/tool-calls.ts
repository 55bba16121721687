// The life of a tool call within its step: announced by an assistant message, started, and given a result.

import { isObject } from '../../kernel/json.ts'
import type { JsonObject, SessionEvent } from '../../kernel/model.ts'
import type { Fault } from '../../kernel/refusal.ts'
import { identify } from '../../kernel/wording.ts'
import { invalidMember } from '../../payload-rules/faults.ts'
import { member } from '../../unchecked.ts'
import { relationshipFault as fault } from './codes.ts'
import type { Dialect } from './dialect.ts'
import { Latch } from './latch.ts'

interface PendingCall {
  name: unknown
  arguments: unknown
  started: boolean
}

export class ToolCalls {
  private readonly dialect: Dialect
  private readonly pending = new Map<unknown, PendingCall>()
  private readonly latch = new Latch()

  constructor(dialect: Dialect) {
    this.dialect = dialect
  }

  announce({ message }: JsonObject): Fault | undefined {
    const content = member(message, 'content')
    const blocks = this.dialect.strictness.itemsOf(content)
    if (!blocks) return this.latch.pass(invalidMember(['data', 'message', 'content'], 'an array', content))
    for (let index = 0; index < blocks.length; index++) {
      const found = this.announceBlock(blocks[index], index)
      if (found) return this.latch.pass(found)
    }
    return undefined
  }

  start(data: JsonObject): Fault | undefined {
    const call = this.pending.get(data.callId)
    if (!call) return this.unannounced(data.callId, ['data', 'callId'])
    if (call.started) {
      const message = `${identify('call', data.callId)} has already started`
      return this.latch.pass(fault('tool-call-repeated', message, ['data', 'callId']))
    }
    call.started = true
    if (call.name === data.name && call.arguments === data.arguments) return undefined
    const key = call.name === data.name ? 'arguments' : 'name'
    return fault('tool-call-mismatch', `${identify('call', data.callId)} was announced with another "${key}"`, [
      'data',
      key,
    ])
  }

  settle(event: SessionEvent, { message, error }: JsonObject): Fault | undefined {
    const source = member(message, 'source')
    if (!isObject(source)) return this.latch.pass(invalidMember(['data', 'message', 'source'], 'an object', source))
    const { callId } = source
    const call = this.pending.get(callId)
    if (!call) return this.unannounced(callId, ['data', 'message', 'source', 'callId'])
    this.pending.delete(callId)
    if (!this.dialect.isToolError(error)) return invalidMember(['data', 'error'], 'an object', error)
    if (call.started || (isNotStarted(event, error) && this.dialect.isRepair(message, String(callId), event.seq))) {
      return undefined
    }
    const text = `${identify('call', callId)} never started, and this result is not the TOOL_NOT_STARTED repair`
    return this.latch.pass(fault('tool-result-unstarted', text))
  }

  /** Call it at each boundary of a step or turn. */
  close(): Fault | undefined {
    const id: unknown = this.pending.keys().next().value
    const found =
      id === undefined
        ? undefined
        : this.latch.pass(fault('tool-call-unresolved', `${identify('call', id)} has no result`))
    // Clearing makes a new table, even for an empty map.
    if (this.pending.size > 0) this.pending.clear()
    this.latch.reset()
    return found
  }

  private announceBlock(block: unknown, index: number): Fault | undefined {
    const { isRecord, isId } = this.dialect.strictness
    if (!isRecord(block)) return invalidMember(['data', 'message', 'content', index], 'an object', block)
    const { type, id, name, arguments: input } = block as JsonObject
    if (type !== 'tool-call') return undefined
    const keyPath = ['data', 'message', 'content', index, 'id']
    if (!isId(id)) return invalidMember(keyPath, 'a non-empty string', id)
    if (this.pending.has(id)) return fault('tool-call-repeated', `${identify('call', id)} is already pending`, keyPath)
    this.pending.set(id, { name, arguments: input, started: false })
    return undefined
  }

  private unannounced(id: unknown, keyPath: string[]): Fault | undefined {
    const message = `${identify('call', id)} is not pending from an assistant message of this step`
    return this.latch.pass(fault('tool-call-unannounced', message, keyPath))
  }
}

function isNotStarted({ sourceEventSeqs }: SessionEvent, error: unknown): boolean {
  return (
    member(error, 'name') === 'ToolNotStartedError' &&
    member(error, 'code') === 'TOOL_NOT_STARTED' &&
    sourceEventSeqs === undefined
  )
}

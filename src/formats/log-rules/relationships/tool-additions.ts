// A developer message that adds a tool points at the request header that defines it.

import { isObject, itemsOf, membersOf } from '../../kernel/json.ts'
import type { JsonObject } from '../../kernel/model.ts'
import type { Fault } from '../../kernel/refusal.ts'
import { describeValue } from '../../kernel/wording.ts'
import { member } from '../../unchecked.ts'
import { relationshipFault as fault } from './codes.ts'

export class ToolAdditions {
  /** For each request header, its tool names and whether each is defined once and in full. */
  private readonly headers = new Map<unknown, Map<unknown, boolean>>()
  private last = new Map<unknown, boolean>()

  readHeader(seq: number, { header }: JsonObject): void {
    const tools = new Map<unknown, boolean>()
    for (const tool of itemsOf(member(header, 'tools'))) {
      const { name, description, parameters } = membersOf(tool)
      tools.set(name, !tools.has(name) && typeof description === 'string' && isObject(parameters))
    }
    // Most headers repeat the tools of the one before.
    const { last } = this
    if (last.size !== tools.size || [...tools].some(([name, isDefined]) => last.get(name) !== isDefined))
      this.last = tools
    this.headers.set(seq, this.last)
  }

  check({ headerSeq, message }: JsonObject): Fault | undefined {
    if (headerSeq === undefined) return undefined
    const tools = this.headers.get(headerSeq)
    if (!tools) {
      const text = `headerSeq is ${describeValue(headerSeq)}, which names no earlier request/header`
      return fault('tool-addition-undefined', text, ['data', 'headerSeq'])
    }
    const blocks = itemsOf(member(message, 'content')).map(membersOf)
    const index = blocks.findIndex(({ type, toolName }) => type === 'tool-addition' && !tools.get(toolName))
    if (index < 0) return undefined
    const text = `the cited header lacks one full definition of ${describeValue(member(blocks[index], 'toolName'))}`
    return fault('tool-addition-undefined', text, ['data', 'message', 'content', index, 'toolName'])
  }
}

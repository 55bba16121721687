// In v3 a tool result is a user message around one `tool-result` block. In v4 it is a message of the role `tool`.

import { isObject } from '../kernel/json.ts'
import type { JsonObject } from '../kernel/model.ts'
import type { RuleContext } from '../kernel/refusal.ts'
import { faultsIn, refuseAll } from '../payload-rules/rule.ts'
import { array, boolean, name, oneOf } from '../payload-rules/scalars.ts'
import { agree, ALSO, list, open, single } from '../payload-rules/shapes.ts'
import { v4Fault } from './codes.ts'
import { toolSource } from './messages.ts'
import { findTag } from './slots.ts'

interface WrappedResult extends JsonObject {
  source: JsonObject
  content: [JsonObject]
}

const MESSAGE = ['data', 'message']
const WRAPPER = new Set(['tool-result'])

const wrappedResult = open({
  id: name,
  source: toolSource,
  content: list(open({ type: oneOf('tool-result'), 'isError?': boolean, content: array }), single),
  [ALSO]: [
    agree<WrappedResult>(
      'content',
      'must hold the result of the call that source.callId names',
      ({ source, content }) => content[0].toolCallId === source.callId,
    ),
  ],
})

/** A message of another role passes as it is, for v4's own rules to judge. */
export function liftResult(data: JsonObject, context: RuleContext): JsonObject {
  const { message } = data
  if (!isObject(message) || message.role !== 'user') return data
  if (refuseAll(faultsIn(wrappedResult, message, 0, MESSAGE), context)) return data
  const { id, role: _role, source, content: blocks, ...messageExtras } = message as WrappedResult
  const { type: _type, toolCallId, content, isError, ...resultExtras } = blocks[0]
  const nested = findTag({ value: blocks[0], keyPath: [...MESSAGE, 'content', 0] }, 'content', WRAPPER)
  if (nested) context.refuse(v4Fault('nested-tool-result', 'the result holds another tool-result block', nested))
  const lifted: JsonObject = {
    role: 'tool',
    source,
    toolCallId,
    content,
    ...(isError !== undefined && { isError }),
    id,
  }
  for (const [key, value] of Object.entries(messageExtras)) lifted[`plugin:message:${key}`] = value
  for (const [key, value] of Object.entries(resultExtras)) lifted[`plugin:result:${key}`] = value
  return { ...data, message: lifted }
}

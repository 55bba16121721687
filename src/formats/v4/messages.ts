// The three kinds of message whose members v4 checks itself. Each may have further members.

import { itemsOf, membersOf } from '../kernel/json.ts'
import type { JsonObject } from '../kernel/model.ts'
import { flaw, type Rule } from '../payload-rules/rule.ts'
import { anything, array, boolean, count, name, oneOf, positive, string } from '../payload-rules/scalars.ts'
import { agree, ALSO, list, open } from '../payload-rules/shapes.ts'
import { member } from '../unchecked.ts'
import { imageAttachment } from '../v0/messages.ts'

/** A block of a type that is not listed needs only to satisfy `otherwise`. */
function blockRule(shapes: Record<string, Rule>, otherwise: Rule): Rule {
  const rules = new Map<unknown, Rule>(Object.entries(shapes))
  return (block, seq) => (rules.get(membersOf(block).type) ?? otherwise)(block, seq)
}

const systemBlock = blockRule(
  {
    text: open({ text: string }),
    reasoning: open({ text: string }),
    'tool-call': open({ id: name, name, arguments: string }),
    image: open({ attachment: imageAttachment(open) }),
  },
  open({ type: name }),
)

export const systemPayload = open({
  turn: positive,
  step: positive,
  message: open({ id: name, role: oneOf('system'), content: list(systemBlock) }),
})

const noInlineTool: Rule = () => flaw('unexpected-member', 'must be left to the request header that headerSeq names')

export const developerContent = list(
  blockRule(
    { 'tool-addition': open({ toolName: name, 'tool?': noInlineTool }), 'tool-removal': open({ toolName: name }) },
    anything,
  ),
)

const citesHeader = open({ headerSeq: count })

export const headerSeqForAdditions: Rule<JsonObject> = (data, seq) => {
  const adds = itemsOf(member(data.message, 'content')).some((block) => member(block, 'type') === 'tool-addition')
  if (adds) return citesHeader(data, seq)
  return data.headerSeq === undefined
    ? undefined
    : flaw('unexpected-member', 'needs a tool-addition block', 'headerSeq')
}

export const developerPayload = open({
  turn: positive,
  step: positive,
  message: open({ id: name, role: oneOf('developer'), content: developerContent, source: open({ kind: name }) }),
  [ALSO]: [headerSeqForAdditions],
})

export const errorIsMarked: Rule<JsonObject> = ({ error, message }) =>
  error === undefined || member(message, 'isError') === true
    ? undefined
    : flaw('error-on-successful-result', 'needs the message to have isError true', 'error')

export const toolSource = open({ kind: oneOf('tool'), callId: name })

export const toolMessage = open({
  role: oneOf('tool'),
  id: name,
  source: toolSource,
  content: array,
  [ALSO]: [agree('toolCallId', 'must equal source.callId', (it) => it.toolCallId === member(it.source, 'callId'))],
})

const markedMessage = open({ 'isError?': boolean })

export const toolPayload = open({
  message: (message, seq) => toolMessage(message, seq) ?? markedMessage(message, seq),
  [ALSO]: [errorIsMarked],
})

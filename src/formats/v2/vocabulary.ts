// The payloads of v2 as the edge to v3 admits them: v1's with embedded streams, and with blocks and sources closed.

import { DELIVERY } from '../delivery.ts'
import { membersOf } from '../kernel/json.ts'
import type { JsonObject } from '../kernel/model.ts'
import { describeValue } from '../kernel/wording.ts'
import { flaw, type Rule } from '../payload-rules/rule.ts'
import { anything, count, name, object, oneOf, positive, string } from '../payload-rules/scalars.ts'
import { ALSO, list, open, type Shape, variants } from '../payload-rules/shapes.ts'
import { repairSeq } from '../repair-ids.ts'
import { soleItem } from '../unchecked.ts'
import { type Descriptors, descriptorRule } from '../v0/descriptors.ts'
import { contentRules, messageRules, V0_SOURCES } from '../v0/messages.ts'
import { type Payloads, payloadsWith, V0_EVENT_TYPES } from '../v0/vocabulary.ts'
import { deliveryOf, sourcesOf } from '../v1/vocabulary.ts'

export const V2_EVENT_TYPES: ReadonlySet<string> = new Set(
  [...V0_EVENT_TYPES].map((type) => (type === 'assistant/chunk' ? 'assistant/attempt' : type)),
)

export const V2_SURFACE_TYPES: ReadonlySet<string> = new Set(['user/message', 'assistant/message', 'tool/result'])

const BLOCK_TYPES = new Set<unknown>(['text', 'reasoning', 'image', 'file', 'tool-call', 'tool-result'])

const blockType: Rule = (type) =>
  BLOCK_TYPES.has(type)
    ? undefined
    : flaw('unknown-content-kind', `is ${describeValue(type)}, which is no known block type`)

const { block, content } = contentRules(blockType, {
  file: { attachment: { attachmentId: name, name: string, bytes: count } },
})

const source = variants('kind', { ...sourcesOf(2), 'agent-message': V0_SOURCES.coordinator }, (kind) =>
  flaw('unknown-source-kind', `is ${describeValue(kind)}, which is no known source kind`),
)

const CHUNKS = new Map<unknown, Rule>([
  ['block-start', open({ blockType })],
  ['block-end', open({ block })],
])
const rawRecord = open({ chunk: (chunk, seq) => (CHUNKS.get(membersOf(chunk).type) ?? object)(chunk, seq) })

/** Of a stream, only the types and blocks that raw chunks announce are looked at. */
const attempt: Shape = {
  turn: positive,
  step: positive,
  stream: list((record, seq) => (membersOf(record).type === 'chunk' ? rawRecord : object)(record, seq)),
}

const repairId: Rule<JsonObject> = ({ error, message }) => {
  const { id, source: from } = message as { id: string; source: { callId: string } }
  if (membersOf(error).code !== 'TOOL_NOT_STARTED' || repairSeq(id, from.callId) !== undefined) return undefined
  return flaw(
    'invalid-repair-id',
    'must be interrupted-tool-result-<callId>-<seq> for TOOL_NOT_STARTED',
    'message',
    'id',
  )
}

/** From v3 on, a result that carries `error` must say so in its block. */
export const errorIsMarkedInBlock: Rule<JsonObject> = ({ error, message }) => {
  const only = membersOf(soleItem(membersOf(message).content))
  if (error === undefined || (only.type === 'tool-result' && only.isError === true)) return undefined
  return flaw('error-on-successful-result', 'needs the content to be one tool-result block with isError true', 'error')
}

export function v2Payloads(descriptors: Descriptors): Payloads {
  const { 'assistant/chunk': _folded, ...kept } = payloadsWith(
    messageRules(content, source),
    descriptorRule(descriptors),
    anything,
  )
  return {
    ...kept,
    'assistant/attempt': attempt,
    'assistant/message': { ...(kept['assistant/message'] as Shape), ...attempt },
    'session/end-seed': { 'inherited?': oneOf(true) },
    'tool/result': { ...(kept['tool/result'] as Shape), [ALSO]: [repairId, errorIsMarkedInBlock] },
    [DELIVERY]: deliveryOf(2),
    // Late v2 releases wrote these two, although v2's own restorer does not know them.
    'feedback/message-delete': { sessionId: string, messageId: string },
    'feedback/message-put': {
      sessionId: string,
      item: {
        messageId: string,
        rating: oneOf('positive', 'negative'),
        version: string,
        createdAt: count,
        updatedAt: count,
        'note?': string,
      },
    },
  }
}

// Rewrites v0 rows as the earliest releases stored them: no message ids, flat results, other names.

import type { JsonObject } from '../formats/kernel/model.ts'

type Rewrite = (data: JsonObject) => JsonObject

function without(object: unknown, ...keys: string[]): JsonObject {
  return Object.fromEntries(Object.entries(object as JsonObject).filter(([key]) => !keys.includes(key)))
}

const anonymousCompaction: Rewrite = (data) => without(data, 'compactionId')

const rewrites: Record<string, Rewrite> = {
  'turn/start': (data) => ({ ...data, trigger: { kind: 'message' } }),
  'turn/end': ({ turn, reason }) => {
    const { kind, error } = reason as JsonObject
    return { turn, reason: kind === 'error' ? { kind, step: 1, failure: error } : { kind } }
  },
  'request/header': (data) => ({ ...data, header: { ...(data.header as JsonObject), messagePrefix: [] } }),
  'user/message': ({ content, source }) => ({ content, source: without(source, 'compactionId') }),
  'assistant/message': ({ message, ...data }) => {
    const { content, source } = message as JsonObject
    return { ...data, content, provenance: without(source, 'kind') }
  },
  'tool/result': ({ message, ...data }) => {
    const [block] = (message as { content: [JsonObject] }).content
    return { ...data, callId: block.toolCallId, content: block.content, isError: block.isError }
  },
  'compaction/start': anonymousCompaction,
  'compaction/summary': anonymousCompaction,
  'compaction/end': anonymousCompaction,
}

export function inEarlyShape(row: JsonObject): JsonObject {
  const type = row.type as string
  const data = rewrites[type]?.(row.data as JsonObject) ?? row.data
  return { ...row, type: type.replace('compaction/', 'compact/'), data }
}

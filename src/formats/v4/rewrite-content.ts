// Block tags that v3 did not define get the prefix `plugin:`, so that none gains a meaning in v4.

import { isObject, itemsOf, membersOf } from '../kernel/json.ts'
import type { JsonObject } from '../kernel/model.ts'
import type { KeyPath, RuleContext } from '../kernel/refusal.ts'
import { invalidMember } from '../payload-rules/faults.ts'
import { member } from '../unchecked.ts'
import { v4Fault } from './codes.ts'
import { hasStream, mapMessages } from './slots.ts'

const V3_TAGS = new Set<unknown>(['text', 'reasoning', 'image', 'file', 'tool-call', 'tool-result'])
const DATA = ['data']

/** Each function here gives back the very object that it was given unless something in it changed. */
export function namespaceContent(type: string, source: JsonObject, context: RuleContext): JsonObject {
  const data = mapMessages(type, source, (message, keyPath) => namespaceList(message, 'content', keyPath, context))
  if (hasStream(type)) return namespaceStream(data, context)
  switch (type) {
    case 'compaction/summary': {
      const summarized = namespaceList(data, 'summary', DATA, context)
      return data.rawOutput === undefined ? summarized : namespaceList(summarized, 'rawOutput', DATA, context)
    }
    case 'tool/ptc-dispatch':
      return namespaceList(data, 'content', DATA, context)
    case 'team/message/queued':
      if (!isObject(data.message)) return data
      return withMember(data, 'message', namespaceList(data.message, 'content', ['data', 'message'], context))
    case 'request/header':
      refuseDeferredTools(data, context)
      return data
    default:
      return data
  }
}

function namespaceList(holder: JsonObject, key: string, keyPath: KeyPath, context: RuleContext): JsonObject {
  const blocks = holder[key]
  if (!Array.isArray(blocks)) context.refuse(invalidMember([...keyPath, key], 'an array', blocks))
  if (itemsOf(blocks).every((block) => V3_TAGS.has(member(block, 'type')))) return holder
  const namespaced = itemsOf(blocks).map((block, index) =>
    namespaceTag(block, 'type', [...keyPath, key, index], context),
  )
  return { ...holder, [key]: namespaced }
}

function namespaceStream(data: JsonObject, context: RuleContext): JsonObject {
  let stream: unknown[] | undefined
  const records = itemsOf(data.stream)
  for (let index = 0; index < records.length; index++) {
    const record = membersOf(records[index])
    const { chunk } = record
    if (record.type !== 'chunk' || !isObject(chunk)) continue
    const namespaced = namespaceChunk(chunk, ['data', 'stream', index, 'chunk'], context)
    if (namespaced === chunk) continue
    stream ??= [...records]
    stream[index] = { ...record, chunk: namespaced }
  }
  return stream ? { ...data, stream } : data
}

function namespaceChunk(chunk: JsonObject, keyPath: KeyPath, context: RuleContext): unknown {
  if (chunk.type === 'block-start') return namespaceTag(chunk, 'blockType', keyPath, context)
  if (chunk.type !== 'block-end') return chunk
  return withMember(chunk, 'block', namespaceTag(chunk.block, 'type', [...keyPath, 'block'], context))
}

function namespaceTag(holder: unknown, key: string, keyPath: KeyPath, context: RuleContext): unknown {
  const tag = member(holder, key)
  if (V3_TAGS.has(tag)) return holder
  if (typeof tag === 'string') return { ...(holder as JsonObject), [key]: `plugin:${tag}` }
  context.refuse(invalidMember([...keyPath, key], 'a string', tag))
  return holder
}

function refuseDeferredTools({ header }: JsonObject, context: RuleContext): void {
  const index = itemsOf(member(header, 'tools')).findIndex((tool) => member(tool, 'deferLoading') !== undefined)
  if (index < 0) return
  const keyPath = ['data', 'header', 'tools', index, 'deferLoading']
  context.refuse(v4Fault('premature-defer-loading', `tool ${index} has deferLoading, which only v4 defines`, keyPath))
}

function withMember(holder: JsonObject, key: string, value: unknown): JsonObject {
  return holder[key] === value ? holder : { ...holder, [key]: value }
}

// Where v4 looks for messages and content blocks. Nothing is searched recursively.

import { isObject, itemsOf, membersOf } from '../kernel/json.ts'
import type { JsonObject } from '../kernel/model.ts'
import type { Fault, KeyPath } from '../kernel/refusal.ts'
import { invalidMember } from '../payload-rules/faults.ts'
import { MESSAGE_LISTS } from '../v3/rewrite.ts'

/** A value in a row. It may have any shape. */
export interface RowSlot {
  value: unknown
  keyPath: KeyPath
}

const SINGLE_MESSAGE = new Set(['system/message', 'developer/message', 'assistant/message', 'tool/result'])
const IN_DATA = ['data']
const IN_MESSAGE = ['data', 'message']
const NONE: readonly RowSlot[] = []

/** A queued team message is not among these. */
export function messageSlots(type: string, data: JsonObject): readonly RowSlot[] {
  if (type === 'user/message') return [{ value: data, keyPath: IN_DATA }]
  if (SINGLE_MESSAGE.has(type)) return [{ value: data.message, keyPath: IN_MESSAGE }]
  const key = MESSAGE_LISTS.get(type)
  return key ? itemsOf(data[key]).map((value, index) => ({ value, keyPath: ['data', key, index] })) : NONE
}

/** The fault of a payload whose messages are not where its type has them. */
export function missingMessageFault(
  type: string,
  data: JsonObject,
  slots = messageSlots(type, data),
): Fault | undefined {
  const key = MESSAGE_LISTS.get(type)
  if (key && !Array.isArray(data[key])) return invalidMember(['data', key], 'an array', data[key])
  const slot = slots.find(({ value }) => !isObject(value))
  return slot && invalidMember(slot.keyPath, 'an object', slot.value)
}

/** The payload with each message rewritten. It is the same object if none changed. */
export function mapMessages(
  type: string,
  data: JsonObject,
  rewrite: (message: JsonObject, keyPath: KeyPath) => JsonObject,
): JsonObject {
  const slots = messageSlots(type, data)
  const messages = slots.map(({ value, keyPath }) => (isObject(value) ? rewrite(value, keyPath) : value))
  if (slots.every(({ value }, index) => value === messages[index])) return data
  if (type === 'user/message') return messages[0] as JsonObject
  const key = MESSAGE_LISTS.get(type)
  return key ? { ...data, [key]: messages } : { ...data, message: messages[0] }
}

export function hasStream(type: string): boolean {
  return type === 'assistant/message' || type === 'assistant/attempt'
}

/** Where a chunk that opens or closes a block keeps the block's tag. */
export function findStreamTag(data: JsonObject, tags: ReadonlySet<unknown>): KeyPath | undefined {
  const stream = itemsOf(data.stream)
  for (let index = 0; index < stream.length; index++) {
    const record = membersOf(stream[index])
    if (record.type !== 'chunk') continue
    const { type, blockType, block } = membersOf(record.chunk)
    if (blockType !== undefined && tags.has(blockType) && type === 'block-start')
      return ['data', 'stream', index, 'chunk', 'blockType']
    if (block !== undefined && tags.has(membersOf(block).type) && type === 'block-end') {
      return ['data', 'stream', index, 'chunk', 'block', 'type']
    }
  }
  return undefined
}

/** The first block with one of these tags in the list that `holder` has under `key`. */
export function findTag({ value, keyPath }: RowSlot, key: string, tags: ReadonlySet<unknown>): KeyPath | undefined {
  const blocks = itemsOf(membersOf(value)[key])
  for (let index = 0; index < blocks.length; index++) {
    if (tags.has(membersOf(blocks[index]).type)) return [...keyPath, key, index, 'type']
  }
  return undefined
}

// Lists every string of a log's rows, with the pieces of a streamed block joined into one.

import { isObject } from '../../formats/kernel/json.ts'
import type { JsonObject } from '../../formats/kernel/model.ts'
import type { Span } from './patterns.ts'

/** A place that holds a string. */
export interface StringSlot {
  holder: JsonObject
  key: string | number
}

export interface LogString {
  /** The member's name, or for an item of a list the list's. */
  name: string
  /** The object that has that member. */
  owner: JsonObject
  rowType: unknown
  /** Several for a streamed block, where a path or an id may be cut anywhere. */
  slots: StringSlot[]
}

type Pieces = Pick<LogString, 'slots'>

/** The members that hold pieces of a block, by the `type` of their object, and what the whole block calls them. */
const PIECES = new Map([
  ['text-delta.text', 'text'],
  ['text-chunks.texts', 'text'],
  ['reasoning-delta.text', 'text'],
  ['reasoning-chunks.texts', 'text'],
  ['tool-call-delta.argumentsDelta', 'arguments'],
  ['tool-call-chunks.args', 'arguments'],
])

/** After one of these, a block index names another block. */
const STREAM_ENDS = new Set<unknown>(['finish', 'step/start', 'llm/retry', 'assistant/message', 'assistant/attempt'])

/** In the order of the log. `onObject` sees each object before its members are listed. */
export function stringsOf(rows: readonly JsonObject[], onObject: (object: JsonObject) => void): LogString[] {
  const strings: LogString[] = []
  const blocks = new Map<string, LogString>()
  let rowType: unknown

  function visitObject(owner: JsonObject, type: unknown): void {
    onObject(owner)
    if (STREAM_ENDS.has(type)) blocks.clear()
    for (const name of Object.keys(owner)) visit({ holder: owner, key: name }, name, owner, type)
  }

  function visit(slot: StringSlot, name: string, owner: JsonObject, type: unknown): void {
    const value = slot.holder[slot.key]
    if (typeof value === 'string') return add(slot, name, owner, type)
    // A packed row keeps its type outside its `data`.
    if (isObject(value)) return visitObject(value, value.type ?? (name === 'data' ? type : undefined))
    if (!Array.isArray(value)) return
    for (const key of value.keys()) visit({ holder: value as never, key }, name, owner, type)
  }

  function add(slot: StringSlot, name: string, owner: JsonObject, type: unknown): void {
    const blockName = typeof type === 'string' && typeof owner.index === 'number' && PIECES.get(`${type}.${name}`)
    const block = blockName && `${owner.index as number} ${blockName}`
    const earlier = block && blocks.get(block)
    if (earlier) return void earlier.slots.push(slot)
    const string = { name: blockName || name, owner, rowType, slots: [slot] }
    if (block) blocks.set(block, string)
    strings.push(string)
  }

  for (const row of rows) visitObject(row, (rowType = row.type))
  return strings
}

export function textOf({ slots }: Pieces): string {
  return slots.map(({ holder, key }) => holder[key]).join('')
}

/** Applies replacements, given in order, to the joined text. Each lands in the piece where it starts. */
export function rewrite(string: Pieces, replacements: readonly Span[]): void {
  if (replacements.length === 0) return
  const whole = textOf(string)
  let pieceEnd = 0
  let copied = 0
  let next = 0
  for (const { holder, key } of string.slots) {
    pieceEnd += (holder[key] as string).length
    let piece = ''
    for (let each = replacements[next]; each && each.start < pieceEnd; each = replacements[++next]) {
      piece += whole.slice(copied, each.start) + each.text
      copied = each.end
    }
    holder[key] = piece + whole.slice(copied, pieceEnd)
    copied = Math.max(copied, pieceEnd)
  }
}

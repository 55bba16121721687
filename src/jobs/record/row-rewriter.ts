// Goes through the rows of one log, and hands each value and key that is not a word of the formats to a replacer.

import { isObject } from '../../formats/kernel/json.ts'
import type { JsonObject } from '../../formats/kernel/model.ts'
import { parseRow } from '../../logs/bytes/rows.ts'
import { isOddNumber } from './exact-line.ts'
import { joined, spreadOver } from './spans.ts'
import { FRAGMENTS, OpenBlocks } from './streams.ts'
import { isDescribed, isFormatKey, isFormatNumber, isFormatValue, ROW_TYPES, TAG_KEYS } from './vocabulary.ts'

export interface ValuePlace {
  /** The member's name, or for an item of a list the list's. Empty for a key. */
  name: string
  /** What the value is, as its token would say. */
  kind: string
  isId?: boolean
}

export interface Replacer {
  /** One string, or the fragments of a streamed one. Gives as many back. */
  text(pieces: string[], place: ValuePlace): string[]
  number(value: number, name: string): number
}

export const KEY_PLACE: ValuePlace = { name: '', kind: 'key' }

const ID_NAME = /^(?:id|parentSession|blockedBy)$|(?:Id|Ids|_id)$/
const ID_KINDS: [kind: string, names: RegExp][] = [
  ['session', /^(?:parentSession|childId)$|[sS]essionIds?$/],
  ['message', /[mM]essageIds?$/],
  ['command', /[cC]ommandId$/],
  ['workflow', /^runId$/],
  ['rpc', /^rpcId$/],
  ['retry', /^retryId$/],
]
const NAME_NAME = /^(?:type|blockType|kind|plugin|name|toolName|tools|provider|model|code)$/

/** Texts that DSH writes around JSON made from other members, and later compares with them. */
const FRAMES = [
  ['<goal_state>', '</goal_state>'],
  ['Generate the session title from this JSON array of human messages:\n', ''],
] as const

export class RowRewriter {
  readonly blocks = new OpenBlocks((pieces, name) => this.text(pieces, { name, kind: name }))
  hasMetOddNumber = false
  private readonly replacer: Replacer
  private rowType: unknown

  constructor(replacer: Replacer) {
    this.replacer = replacer
  }

  /** Changes a header or row in place, unless a key of it changes. Its fragments are replaced once `blocks` is settled. */
  rewrite(row: JsonObject): JsonObject {
    this.rowType = row.type
    const isLast = this.blocks.enterRow(row)
    const rewritten = this.object(row, 'row', undefined, ROW_TYPES.has(row.type) ? '' : 'data')
    if (isLast) this.blocks.settle()
    return rewritten
  }

  /**
   * `holder` names the `owner`, as `isFormatNumber` takes it, if the formats describe this place. Elsewhere a plugin, a
   * tool or a user chose what is there. `type` is the owner's, as it was stored.
   */
  private value(value: unknown, name: string, owner: JsonObject, type?: unknown, holder?: string): unknown {
    if (typeof value === 'number') {
      if (isOddNumber(value)) this.hasMetOddNumber = true
      return holder && isFormatNumber(holder, name) ? value : this.replacer.number(value, name)
    }
    if (typeof value === 'string') {
      return holder && isFormatValue(name, value) ? value : this.text([value], this.placeOf(name, owner))[0]
    }
    if (Array.isArray(value)) {
      // A stream's times and a message's sources are most of the values in a log.
      if (holder && isFormatNumber(holder, name) && value.every(isPlainNumber)) return value
      for (let index = 0; index < value.length; index++)
        value[index] = this.value(value[index], name, owner, type, holder)
      return value
    }
    if (!isObject(value)) return value
    const tag = TAG_KEYS.get(name)
    const isForeign = tag !== undefined && typeof value[tag] === 'string' && !isFormatValue(tag, value[tag])
    // A packed row keeps its type outside its `data`.
    const streamType = name === 'data' ? type : (name === 'chunk' || name === 'stream') && value.type
    const own = holder === 'row' && name === 'data' ? String(type) : name
    return this.object(value, holder && !isForeign ? own : undefined, holder && streamType)
  }

  private object(object: JsonObject, holder: string | undefined, streamType: unknown, foreignKey = ''): JsonObject {
    const fragments = FRAGMENTS.get(streamType)
    const { type, index } = object
    const keys = Object.keys(object)
    const target: JsonObject = keys.every(isFormatKey) ? object : Object.create(null)
    for (const key of keys) {
      const value = object[key]
      if (key === fragments?.[0]) {
        target[key] = value
        const name = fragments[1]
        if (!Array.isArray(value)) this.fragment(target, key, index, name, object)
        else for (let at = 0; at < value.length; at++) this.fragment(value, at, index, name, object)
      } else {
        const newKey = target === object || isFormatKey(key) ? key : this.text([key], KEY_PLACE)[0]!
        target[newKey] = this.value(
          value,
          key,
          object,
          type,
          key !== foreignKey && isDescribed(key) ? holder : undefined,
        )
      }
    }
    return target
  }

  private fragment(container: object, key: string | number, index: unknown, name: string, owner: JsonObject): void {
    const slots = container as JsonObject
    if (typeof slots[key] === 'string') this.blocks.add(index, name, slots, key)
    else slots[key] = this.value(slots[key], name, owner)
  }

  private text(pieces: string[], place: ValuePlace): string[] {
    const whole = joined(pieces)
    const frame = FRAMES.find(([start, end]) => whole.startsWith(start) && whole.endsWith(end))
    const framed = frame && compactJson(whole.slice(frame[0].length, whole.length - frame[1].length))
    if (!framed) return this.replacer.text(pieces, place)
    const data = new RowRewriter(this.replacer).value(framed, 'framed', {}, undefined, 'framed')
    return spreadOver(pieces, frame[0] + JSON.stringify(data) + frame[1])
  }

  private placeOf(name: string, owner: JsonObject): ValuePlace {
    if (ID_NAME.test(name)) return { name, kind: this.idKind(name, owner), isId: true }
    if (name === 'arguments') return { name, kind: name }
    const isRequest = this.rowType === 'request/header' || this.rowType === 'session/title-llm-request'
    if (name === 'system' ? isRequest : name === 'text' && this.rowType === 'system/message') {
      return { name, kind: 'system' }
    }
    return { name, kind: NAME_NAME.test(name) ? 'name' : 'text' }
  }

  private idKind(name: string, owner: JsonObject): string {
    if (name === 'id' && 'role' in owner) return 'message'
    if (name === 'id' && this.rowType === 'approval/asked') return 'approval'
    return ID_KINDS.find(([, names]) => names.test(name))?.[0] ?? 'id'
  }
}

function isPlainNumber(value: unknown): boolean {
  return typeof value === 'number' && !isOddNumber(value)
}

/** The object or list, if it is spelled as DSH would spell it. */
function compactJson(text: string): unknown {
  try {
    const value = parseRow(text, 1)
    return typeof value === 'object' && JSON.stringify(value) === text && value
  } catch {
    // A LogError: it only looks like a frame.
    return undefined
  }
}

// Joins the fragments of each streamed block, so that it is replaced as the one text that its message holds.

import { membersOf } from '../../formats/kernel/json.ts'
import type { JsonObject } from '../../formats/kernel/model.ts'
import { PACKED_TYPES } from './vocabulary.ts'

/** By the `type` of an object, its member that holds fragments, and what the whole block calls them. */
export const FRAGMENTS: ReadonlyMap<unknown, readonly [key: string, name: string]> = new Map([
  ['text-delta', ['text', 'text']],
  ['text-chunks', ['texts', 'text']],
  ['reasoning-delta', ['text', 'text']],
  ['reasoning-chunks', ['texts', 'text']],
  ['tool-call-delta', ['argumentsDelta', 'arguments']],
  ['tool-call-chunks', ['args', 'arguments']],
])

const CHUNK_ROWS = new Set<unknown>(['assistant/chunk', ...PACKED_TYPES])
const STREAM_ROWS = new Set<unknown>(['assistant/message', 'assistant/attempt'])
/** Up to v1 a stream is many rows, with others in between. After one of these, an index names another block. */
const STREAM_ENDS = new Set([...STREAM_ROWS, 'turn/start', 'turn/end', 'step/end', 'llm/retry', 'llm/retry-started'])

interface StreamedBlock {
  index: unknown
  name: string
  pieces: string[]
  /** Where each piece came from. */
  containers: JsonObject[]
  keys: (string | number)[]
}

export class OpenBlocks {
  private readonly blocks = new Map<string, StreamedBlock>()
  private readonly replace: (pieces: string[], name: string) => string[]
  private last: StreamedBlock | undefined
  private turn: unknown
  private step: unknown

  constructor(replace: (pieces: string[], name: string) => string[]) {
    this.replace = replace
  }

  /** While it is false, some rows still hold fragments as they were stored. */
  get isSettled(): boolean {
    return this.blocks.size === 0
  }

  /** The fragment at `key` is replaced there when its block is settled. */
  add(index: unknown, name: string, container: JsonObject, key: string | number): void {
    const { last } = this
    const block = last && last.index === index && last.name === name ? last : (this.last = this.blockAt(index, name))
    block.pieces.push(container[key] as string)
    block.containers.push(container)
    block.keys.push(key)
  }

  /** Settles the blocks that end before the row, and tells whether those that are then open end with it. */
  enterRow({ type, data }: JsonObject): boolean {
    const { turn, step, chunk } = membersOf(data)
    const isChunk = CHUNK_ROWS.has(type)
    if (isChunk ? turn !== this.turn || step !== this.step : STREAM_ENDS.has(type)) this.settle()
    if (!isChunk) return STREAM_ROWS.has(type)
    this.turn = turn
    this.step = step
    return membersOf(chunk).type === 'finish'
  }

  settle(): void {
    if (this.isSettled) return
    for (const { name, pieces, containers, keys } of this.blocks.values()) {
      this.replace(pieces, name).forEach((piece, at) => (containers[at]![keys[at]!] = piece))
    }
    this.blocks.clear()
    this.last = undefined
  }

  private blockAt(index: unknown, name: string): StreamedBlock {
    const key = `${name} ${JSON.stringify(index)}`
    const block = this.blocks.get(key) ?? { index, name, pieces: [], containers: [], keys: [] }
    this.blocks.set(key, block)
    return block
  }
}

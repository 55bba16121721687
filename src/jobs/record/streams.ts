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
  name: string
  pieces: string[]
  /** Each puts a piece back where it came from. */
  setters: ((piece: string) => void)[]
}

export class OpenBlocks {
  private readonly blocks = new Map<string, StreamedBlock>()
  private readonly replace: (pieces: string[], name: string) => string[]
  private step: JsonObject = {}

  constructor(replace: (pieces: string[], name: string) => string[]) {
    this.replace = replace
  }

  /** While it is false, some rows still hold fragments as they were stored. */
  get isSettled(): boolean {
    return this.blocks.size === 0
  }

  add(index: unknown, name: string, piece: string, set: (piece: string) => void): void {
    const key = `${name} ${JSON.stringify(index)}`
    const block = this.blocks.get(key) ?? { name, pieces: [], setters: [] }
    this.blocks.set(key, block)
    block.pieces.push(piece)
    block.setters.push(set)
  }

  /** Calls `visit`, which adds the row's fragments, and settles the blocks that end before or with the row. */
  inRow<Visited>({ type, data }: JsonObject, visit: () => Visited): Visited {
    const { turn, step, chunk } = membersOf(data)
    const isChunk = CHUNK_ROWS.has(type)
    const isLast = isChunk ? membersOf(chunk).type === 'finish' : STREAM_ROWS.has(type)
    if (isChunk ? turn !== this.step.turn || step !== this.step.step : STREAM_ENDS.has(type)) this.settle()
    if (isChunk) this.step = { turn, step }
    const visited = visit()
    if (isLast) this.settle()
    return visited
  }

  settle(): void {
    for (const { name, pieces, setters } of this.blocks.values()) {
      for (const [index, piece] of this.replace(pieces, name).entries()) setters[index]!(piece)
    }
    this.blocks.clear()
  }
}

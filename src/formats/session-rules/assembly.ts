// Puts the blocks of a reply together from the chunks of its stream, as DSH's agent loop did when it recorded both.

import type { JsonObject } from '../kernel/model.ts'
import { describeKind } from '../kernel/wording.ts'
import { member } from '../unchecked.ts'

interface OpenBlock {
  type: unknown
  text: string
  id?: unknown
  name?: unknown
  arguments: string
  /** Given by the first `block-end`, and final. */
  closed?: unknown
}

/** DSH does not check the fragment of a raw delta. It matters only in a block that is never closed. */
const fragment = (value: unknown): string => (typeof value === 'string' ? value : describeKind(value))

export class Assembly {
  usage: unknown
  private finish: JsonObject = {}
  private readonly blocks = new Map<unknown, OpenBlock>()

  /** False for a chunk that DSH cannot take. */
  push(chunk: JsonObject): boolean {
    const { type, index } = chunk
    if (type === 'text-delta') this.at(index, 'text').text += fragment(chunk.text)
    else if (type === 'reasoning-delta') this.at(index, 'reasoning').text += fragment(chunk.text)
    else if (type === 'tool-call-delta') this.extendCall(chunk)
    else if (type === 'block-start') this.at(index, chunk.blockType)
    else if (type === 'block-end') return this.close(chunk)
    else if (type === 'usage') this.usage = chunk.usage
    else if (type === 'finish') this.finish = chunk
    else return false
    return true
  }

  /** Nothing if a block of a type that has no deltas was never closed. */
  reply(): { content: unknown[]; replayState: unknown } | undefined {
    const all = Array.from(this.blocks, ([index, block]) => complete(block, index))
    if (all.includes(undefined)) return undefined
    const truncated = member(this.finish.reason, 'kind') === 'max-tokens'
    const isKept = (_: unknown, position: number): boolean =>
      !truncated || member(all[position], 'type') !== 'tool-call'
    const content = all.filter(isKept)
    const { replayState } = this.finish
    const perBlock = member(replayState, 'blocks')
    if (perBlock === undefined) return { content, replayState }
    if (!Array.isArray(perBlock) || perBlock.length !== all.length) return { content, replayState: undefined }
    if (content.length === all.length) return { content, replayState }
    return { content, replayState: { response: member(replayState, 'response'), blocks: perBlock.filter(isKept) } }
  }

  private at(index: unknown, type: unknown): OpenBlock {
    let block = this.blocks.get(index)
    if (!block) this.blocks.set(index, (block = { type, text: '', arguments: '' }))
    return block
  }

  private extendCall({ index, id, name, argumentsDelta }: JsonObject): void {
    const block = this.at(index, 'tool-call')
    block.id = id
    block.name = name || block.name
    block.arguments += fragment(argumentsDelta)
  }

  private close({ index, block }: JsonObject): boolean {
    this.at(index, member(block, 'type')).closed ||= block
    return block !== undefined && block !== null
  }
}

function complete({ type, text, id, name, arguments: input, closed }: OpenBlock, index: unknown): unknown {
  if (closed) return closed
  if (type === 'text' || type === 'reasoning') return { type, text }
  return type === 'tool-call'
    ? { type, id: id ?? `call-${fragment(index)}`, name: name ?? '', arguments: input }
    : undefined
}

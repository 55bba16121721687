// A model's reply as a stream: chunk events and packed rows up to v1, records inside the message from v2.

import type { JsonObject } from '../formats/kernel/model.ts'
import { assistantMessage, route } from './messages.ts'
import type { StoryLog } from './story-log.ts'
import type { Step } from './story.ts'

export type StreamedBlock =
  | { type: 'text' | 'reasoning'; fragments: string[] }
  | { type: 'tool-call'; id: string; name: string; fragments: string[] }

/** How many deltas each stored row takes, in turn. A live writer packs whatever arrived since its last write. */
const GROUP_SIZES: Record<Step['packing'], number[]> = { rows: [Infinity], events: [1], mixed: [1, 2, 9, 1, 14, 6] }

function* inGroups(fragments: string[], sizes: number[]): Generator<string[]> {
  for (let [start, turn] = [0, 0]; start < fragments.length; turn++) {
    yield fragments.slice(start, (start += sizes[turn % sizes.length]!))
  }
}

function assembled({ fragments, ...block }: StreamedBlock): JsonObject {
  return { ...block, [block.type === 'tool-call' ? 'arguments' : 'text']: fragments.join('') }
}

/** One attempt at a reply. */
class StreamedReply {
  private readonly log: StoryLog
  private readonly packing: Step['packing']
  private readonly firstSeq: number
  readonly records: JsonObject[] = []

  constructor(log: StoryLog, packing: Step['packing']) {
    this.log = log
    this.packing = packing
    this.firstSeq = log.nextSeq
  }

  get chunkSeqs(): number[] {
    return Array.from({ length: this.log.nextSeq - this.firstSeq }, (_, offset) => this.firstSeq + offset)
  }

  chunk(chunk: JsonObject): void {
    if (this.log.version < 2) this.log.event('assistant/chunk', { ...this.log.position, chunk })
    else this.records.push({ type: 'chunk', time: this.log.now(), chunk })
  }

  block(block: StreamedBlock, index: number): void {
    this.chunk({ type: 'block-start', index, blockType: block.type })
    const call = block.type === 'tool-call' && { id: block.id, name: block.name }
    const packing = this.log.version < 2 ? this.packing : 'rows'
    for (const group of inGroups(block.fragments, GROUP_SIZES[packing])) {
      if (packing === 'rows' || group.length > 1) {
        this.pack(block.type, index, group, call ? { ...call, args: group } : { texts: group })
      } else {
        const delta = call ? { ...call, argumentsDelta: group[0] } : { text: group[0] }
        this.chunk({ type: `${block.type}-delta`, index, ...delta })
      }
    }
  }

  private pack(blockType: string, index: number, fragments: string[], members: JsonObject): void {
    const log = this.log
    const type = `${blockType}-chunks`
    const time0 = log.now()
    const data = { index, dt: fragments.slice(1).map(() => log.tick()), ...members }
    if (log.version < 2) log.packedRow(type, time0, { ...log.position, ...data }, fragments.length)
    else this.records.push({ type, time0, ...data })
  }
}

export function writeFailedAttempt(log: StoryLog, fragments: string[], step: Step, failure: JsonObject): void {
  const attempt = new StreamedReply(log, step.packing)
  attempt.block({ type: 'text', fragments }, 0)
  attempt.chunk({ type: 'finish', reason: { kind: 'error', failure } })
  if (log.version >= 2) log.event('assistant/attempt', { ...log.position, stream: attempt.records })
}

export function writeReply(log: StoryLog, blocks: StreamedBlock[], step: Step): void {
  const attempt = new StreamedReply(log, step.packing)
  for (const [index, block] of blocks.entries()) {
    attempt.block(block, index)
    if (!step.interrupted) attempt.chunk({ type: 'block-end', index, block: assembled(block) })
  }
  const usage = { inputTokens: 20 + log.nextSeq, outputTokens: blocks.length, cacheReadTokens: 0 }
  if (!step.interrupted) {
    attempt.chunk({ type: 'usage', usage })
    attempt.chunk({ type: 'finish', reason: { kind: step.calls.length > 0 ? 'tool-calls' : 'stop' } })
  }
  const kept = blocks.filter((block) => !step.interrupted || survivesInterruption(block))
  const message = assistantMessage(log.newId('message'), kept.map(assembled), route)
  const data = { ...log.position, message, ...(step.interrupted ? { interrupted: true } : { usage }) }
  if (log.version < 2) log.appendMessage('assistant/message', data, attempt.chunkSeqs)
  else log.appendMessage('assistant/message', { ...data, stream: attempt.records })
}

function survivesInterruption(block: StreamedBlock): boolean {
  return block.type !== 'tool-call' && block.fragments.join('').trim() !== ''
}

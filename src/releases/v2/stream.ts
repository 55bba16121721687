// Builds the stream that v2 embeds in a message or attempt: deltas packed into records, and other chunks kept whole.

import { membersOf } from '../../format/json.ts'
import type { JsonObject } from '../../format/model.ts'
import type { Flaws, Rule } from '../rules/rule.ts'
import { anything, count, mustBe, oneOf, opaque, string } from '../rules/scalars.ts'
import { compile, open, type Shape } from '../rules/shapes.ts'
import { fragmentsOf, type PackedRecord, toolCallRecord } from '../v0/packed-rows.ts'

export type StreamRecord = PackedRecord | { type: 'chunk'; time: number; chunk: JsonObject }

interface Delta {
  index: number
  text: string
  id: string
  name?: string
  argumentsDelta: string
}

export class StreamAccumulator {
  readonly records: StreamRecord[] = []
  /** The last record while it is a packed one, with arrays that are ours to extend. */
  private open: PackedRecord | undefined
  private lastTime = 0

  /** Takes a chunk that `chunkEvent` has passed. */
  addChunk(time: number, chunk: JsonObject): void {
    const { index, text, id, name, argumentsDelta } = chunk as unknown as Delta
    if (chunk.type === 'text-delta' || chunk.type === 'reasoning-delta') {
      const type = chunk.type === 'text-delta' ? 'text-chunks' : 'reasoning-chunks'
      this.addRecord({ type, time0: time, index, dt: [], texts: [text] }, time)
    } else if (chunk.type === 'tool-call-delta' && id !== '' && name !== '') {
      this.addRecord(toolCallRecord(time, index, [], { id, name }, [argumentsDelta]), time)
    } else {
      this.records.push({ type: 'chunk', time, chunk })
      this.open = undefined
    }
  }

  /** Never modifies `record`. */
  addRecord(record: PackedRecord, lastTime: number): void {
    const gap = record.time0 - this.lastTime
    this.lastTime = lastTime
    if (!this.open || !continues(this.open, record) || !Number.isSafeInteger(gap)) {
      this.open = copyOf(record)
      this.records.push(this.open)
      return
    }
    const [dt, fragments] = [this.open.dt, fragmentsOf(this.open)]
    dt.push(gap)
    for (const each of record.dt) dt.push(each)
    for (const each of fragmentsOf(record)) fragments.push(each)
  }
}

function continues(last: PackedRecord, next: PackedRecord): boolean {
  const [one, other] = [last as Partial<Delta>, next as Partial<Delta>]
  return last.type === next.type && last.index === next.index && one.id === other.id && one.name === other.name
}

function copyOf(record: PackedRecord): PackedRecord {
  const { time0, index } = record
  if (record.type === 'tool-call-chunks')
    return toolCallRecord(time0, index, record.dt.slice(), record, record.args.slice())
  return { type: record.type, time0, index, dt: record.dt.slice(), texts: record.texts.slice() }
}

/** A delta may have other members, which are dropped. Nearly all have none, and so skip the walk for lossless JSON. */
function delta(members: Shape): Rule {
  const shape = { type: string, index: count, ...members }
  const [exact, loose] = [compile(shape), open(shape)]
  return (chunk, seq): Flaws => exact(chunk, seq) && (loose(chunk, seq) ?? opaque(chunk, seq))
}

const CHUNKS = new Map<unknown, Rule>([
  ['text-delta', delta({ text: string })],
  ['reasoning-delta', delta({ text: string })],
  ['tool-call-delta', delta({ id: string, 'name?': string, argumentsDelta: string })],
  ['block-start', opaque],
  ['block-end', opaque],
  ['usage', opaque],
  ['finish', opaque],
])
const otherChunk = open({ type: oneOf(...(CHUNKS.keys() as Iterable<string>)) })

/** All that the fold asks of an `assistant/chunk` event. Its turn and step are compared, never checked. */
export const chunkEvent = compile({
  type: anything,
  seq: anything,
  time: (time) => (Number.isSafeInteger(time) ? undefined : mustBe('a safe integer', time)),
  data: open({ chunk: (chunk, seq) => (CHUNKS.get(membersOf(chunk).type) ?? otherChunk)(chunk, seq) }),
  'ignorable?': oneOf(true),
  'sourceEventSeqs?': anything,
  'surfaceOp?': anything,
})

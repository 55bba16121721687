// Builds the stream that v2 embeds in a message or attempt: deltas packed into records, and other chunks kept whole.

import { countMembers, isCount, membersOf } from '../kernel/json.ts'
import type { JsonObject, SessionEvent } from '../kernel/model.ts'
import type { Fault } from '../kernel/refusal.ts'
import { faultsIn, type Flaws, type Rule } from '../payload-rules/rule.ts'
import { anything, count, mustBe, oneOf, opaque, string } from '../payload-rules/scalars.ts'
import { compile, open, type Shape } from '../payload-rules/shapes.ts'
import { fragmentsOf, type PackedRecord, toolCallRecord } from '../v0/packed-rows.ts'

type StreamRecord = PackedRecord | { type: 'chunk'; time: number; chunk: JsonObject }

interface Delta {
  type: string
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

  /** Takes a chunk that `chunkFaults` has passed. */
  addChunk(time: number, chunk: JsonObject): void {
    const delta = chunk as unknown as Delta
    const { type, index } = delta
    if (type === 'text-delta' || type === 'reasoning-delta') {
      const packed = type === 'text-delta' ? 'text-chunks' : 'reasoning-chunks'
      if (this.join(packed, delta, time)) this.fragments.push(delta.text)
      else this.start({ type: packed, time0: time, index, dt: [], texts: [delta.text] })
    } else if (type === 'tool-call-delta' && delta.id !== '' && delta.name !== '') {
      if (this.join('tool-call-chunks', delta, time)) this.fragments.push(delta.argumentsDelta)
      else this.start(toolCallRecord(time, index, [], delta, [delta.argumentsDelta]))
    } else {
      this.records.push({ type: 'chunk', time, chunk })
      this.open = undefined
    }
    this.lastTime = time
  }

  /** Never modifies `record`. */
  addRecord(record: PackedRecord, lastTime: number): void {
    if (this.join(record.type, record, record.time0)) {
      // A spread would overflow the stack on a long run, and a shared loop would mix the engine's kinds of list.
      const { dt } = this.open as PackedRecord
      for (let index = 0; index < record.dt.length; index++) dt.push(record.dt[index]!)
      const { fragments } = this
      const more = fragmentsOf(record)
      for (let index = 0; index < more.length; index++) fragments.push(more[index]!)
    } else this.start(copyOf(record))
    this.lastTime = lastTime
  }

  private get fragments(): string[] {
    return fragmentsOf(this.open as PackedRecord)
  }

  private start(record: PackedRecord): void {
    this.records.push(record)
    this.open = record
  }

  /** Adds the gap up to `time` to the open record, if what comes then continues it. */
  private join(type: PackedRecord['type'], next: { index: number; id?: string; name?: string }, time: number): boolean {
    const last = this.open
    const gap = time - this.lastTime
    if (last?.type !== type || last.index !== next.index || !Number.isSafeInteger(gap)) return false
    if (last.type === 'tool-call-chunks' && (last.id !== next.id || last.name !== next.name)) return false
    // The difference of two times is a float to the engine, and one float would convert the whole list.
    last.dt.push((gap | 0) === gap ? gap | 0 : gap)
    return true
  }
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
  const exact = compile(shape)
  const loose = open(shape)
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

const chunkEvent = compile({
  type: anything,
  seq: anything,
  time: (time) => (Number.isSafeInteger(time) ? undefined : mustBe('a safe integer', time)),
  data: open({ chunk: (chunk, seq) => (CHUNKS.get(membersOf(chunk).type) ?? otherChunk)(chunk, seq) }),
  'ignorable?': oneOf(true),
  'sourceEventSeqs?': anything,
  'surfaceOp?': anything,
})

/** All that the fold asks of an `assistant/chunk` event. Its turn and step are compared, never checked. */
export function chunkFaults(event: SessionEvent): Fault[] | undefined {
  return isBareTextDelta(event) ? undefined : faultsIn(chunkEvent, event, event.seq)
}

/** A short cut for the commonest event of all. */
function isBareTextDelta(event: SessionEvent): boolean {
  const chunk = membersOf(membersOf(event.data).chunk)
  return (
    (chunk.type === 'text-delta' || chunk.type === 'reasoning-delta') &&
    isCount(chunk.index) &&
    typeof chunk.text === 'string' &&
    countMembers(chunk) === 3 &&
    event.seq !== undefined &&
    Number.isSafeInteger(event.time) &&
    countMembers(event) === 4
  )
}

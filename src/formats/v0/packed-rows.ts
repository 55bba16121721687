// The packed rows of v0 and v1: consecutive stream deltas stored as one row, and passed on as one run.

import { countMembers, isCount, isInteger, isObject } from '../kernel/json.ts'
import type { EventRun, JsonObject, SessionEvent } from '../kernel/model.ts'
import { addFlaws, flaw, type Rule } from '../payload-rules/rule.ts'
import { anything, array, count, integer, mustBe, name, string } from '../payload-rules/scalars.ts'
import { ALSO, compile, type Shape } from '../payload-rules/shapes.ts'

/** Consecutive deltas of one block. `dt` holds the time from each to the next. */
export type PackedRecord = { time0: number; index: number; dt: number[] } & (
  | { type: 'text-chunks' | 'reasoning-chunks'; texts: string[] }
  | { type: 'tool-call-chunks'; id: string; name?: string; args: string[] }
)

/** DSH's own edges read these members, so they are part of the contract. */
interface ChunkRun extends EventRun {
  runType: typeof CHUNK_RUN
  turn: number
  step: number
  lastSeq: number
  lastTime: number
  stream: PackedRecord
}

const CHUNK_RUN = 'released-assistant-chunks'

export function isChunkRun(run: EventRun): run is ChunkRun {
  return run.runType === CHUNK_RUN
}

export function fragmentsOf(record: PackedRecord): string[] {
  return record.type === 'tool-call-chunks' ? record.args : record.texts
}

interface PackedRow {
  type: PackedRecord['type']
  time0: number
  data: {
    turn: number
    step: number
    index: number
    dt: number[]
    texts: string[]
    args: string[]
    id: string
    name?: string
  }
}

// Most of a log's bytes pass through these two loops, so they are written out rather than built from `list`.
const fragments: Rule = (value, seq) => {
  if (!Array.isArray(value) || value.length === 0) return mustBe('a non-empty array', value)
  for (let index = 0; index < value.length; index++) {
    if (typeof value[index] !== 'string') return addFlaws(undefined, index, string(value[index], seq) as [])
  }
  return undefined
}

const times: Rule<JsonObject> = (row) => {
  const { time0, data } = row as unknown as PackedRow
  const { dt } = data
  const gaps = (data.texts ?? data.args).length - 1
  if (dt.length !== gaps)
    return flaw('inconsistent-members', `must have ${gaps} items, but has ${dt.length}`, 'data', 'dt')
  let time = time0
  for (let index = 0; index < gaps; index++) {
    const gap = dt[index]
    if (!isInteger(gap) || !Number.isSafeInteger((time += gap))) {
      return flaw('invalid-value', 'must be a whole number that keeps the time a safe integer', 'data', 'dt', index)
    }
  }
  return undefined
}

function packedRow(members: Shape): Rule {
  const data = { turn: count, step: count, index: count, dt: array, ...members }
  return compile({ type: anything, seq0: count, time0: integer, data, [ALSO]: [times] })
}

const anyTextRow = packedRow({ texts: fragments })
const textRow: Rule = (row, seq) => (hasTextMembers(row) ? times(row as JsonObject, seq) : anyTextRow(row, seq))
const toolCallRow = packedRow({ id: name, 'name?': string, args: fragments })

/** A short cut for the commonest row of all. It accepts nothing that the shape refuses. */
function hasTextMembers(value: unknown): boolean {
  const row = value as PackedRow & JsonObject
  const { data } = row
  return (
    isCount(row.seq0) &&
    isInteger(row.time0) &&
    isObject(data) &&
    isCount(data.turn) &&
    isCount(data.step) &&
    isCount(data.index) &&
    Array.isArray(data.dt) &&
    !fragments(data.texts, 0) &&
    countMembers(row) === 4 &&
    countMembers(data) === 5
  )
}

/** Nothing for a row of any other type. */
export function packedRowRule(type: unknown): Rule | undefined {
  if (type === 'text-chunks' || type === 'reasoning-chunks') return textRow
  return type === 'tool-call-chunks' ? toolCallRow : undefined
}

/** The run of a sound packed row. It shares the row's arrays. */
export function toRun(row: JsonObject, firstSeq: number): ChunkRun {
  const { type, time0, data } = row as unknown as PackedRow
  const { turn, step, index, dt } = data
  const stream: PackedRecord =
    type === 'tool-call-chunks'
      ? toolCallRecord(time0, index, dt, data, data.args)
      : { type, time0, index, dt, texts: data.texts }
  let lastTime = time0
  for (let at = 0; at < dt.length; at++) lastTime += dt[at]!
  const eventCount = dt.length + 1
  const lastSeq = firstSeq + dt.length
  const run: ChunkRun = {
    runType: CHUNK_RUN,
    firstSeq,
    eventCount,
    turn,
    step,
    lastSeq,
    lastTime,
    stream,
    expand: () => expand(run),
  }
  return run
}

export function toolCallRecord(
  time0: number,
  index: number,
  dt: number[],
  call: { id: string; name?: string },
  args: string[],
): PackedRecord {
  const type = 'tool-call-chunks'
  return call.name === undefined
    ? { type, time0, index, dt, id: call.id, args }
    : { type, time0, index, dt, id: call.id, name: call.name, args }
}

function* expand({ firstSeq, turn, step, stream }: ChunkRun): Generator<SessionEvent> {
  let time = stream.time0
  for (const [offset, fragment] of fragmentsOf(stream).entries()) {
    if (offset > 0) time += stream.dt[offset - 1] as number
    yield {
      type: 'assistant/chunk',
      seq: firstSeq + offset,
      time,
      data: { turn, step, chunk: deltaOf(stream, fragment) },
    }
  }
}

function deltaOf(record: PackedRecord, fragment: string): JsonObject {
  const { type, index } = record
  if (type !== 'tool-call-chunks') {
    return { type: type === 'text-chunks' ? 'text-delta' : 'reasoning-delta', index, text: fragment }
  }
  const named = record.name !== undefined && { name: record.name }
  return { type: 'tool-call-delta', index, id: record.id, ...named, argumentsDelta: fragment }
}

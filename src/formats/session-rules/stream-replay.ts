// Before DSH publishes a successor it replays every embedded stream, and holds each message to the result.

import { isCount, isObject, membersOf } from '../kernel/json.ts'
import type { JsonObject, SessionEvent } from '../kernel/model.ts'
import type { Fault, KeyPath } from '../kernel/refusal.ts'
import { formatKeyPath } from '../kernel/wording.ts'
import { isText, member, sameJson } from '../unchecked.ts'
import { Assembly } from './assembly.ts'
import { sessionFault as fault } from './codes.ts'

const STREAM = ['data', 'stream']

/** Judges one event of a log in format v2 or later. Needs nothing of the events around it. */
export function streamReplayFault({ type, data }: SessionEvent): Fault | undefined {
  if (type !== 'assistant/message' && type !== 'assistant/attempt') return undefined
  const stream = member(data, 'stream')
  if (!Array.isArray(stream)) return fault('invalid-stream', 'data.stream must be an array', STREAM)
  const assembly = new Assembly()
  const bad = stream.findIndex((record) => {
    const chunk = isObject(record) && chunkOf(record)
    return !chunk || !assembly.push(chunk)
  })
  if (bad >= 0) return fault('invalid-stream', `data.stream[${bad}] is not a valid stream record`, [...STREAM, bad])
  return type === 'assistant/attempt' || stream.length === 0 ? undefined : compare(membersOf(data), assembly)
}

/** A packed record is replayed as one delta, which assembles to the same block as its members would. */
function chunkOf(record: JsonObject): JsonObject | undefined {
  const { type, index, id, name, chunk } = record
  const memberCount = Object.keys(record).length
  if (type === 'chunk') {
    return memberCount === 3 && Number.isSafeInteger(record.time) && isObject(chunk) ? chunk : undefined
  }
  if (type === 'tool-call-chunks') {
    const isNamed = isText(id) && (name === undefined ? memberCount === 6 : isText(name) && memberCount === 7)
    const { args } = record
    if (!isNamed || !isRun(record, args)) return undefined
    return { type: 'tool-call-delta', index, id, name, argumentsDelta: args.join('') }
  }
  const { texts } = record
  if ((type !== 'text-chunks' && type !== 'reasoning-chunks') || memberCount !== 5 || !isRun(record, texts)) {
    return undefined
  }
  return { type: type === 'text-chunks' ? 'text-delta' : 'reasoning-delta', index, text: texts.join('') }
}

function isRun({ time0, index, dt }: JsonObject, fragments: unknown): fragments is string[] {
  if (!Array.isArray(fragments) || !Array.isArray(dt) || dt.length !== fragments.length - 1) return false
  let time = time0 as number
  return (
    isCount(index) &&
    Number.isSafeInteger(time) &&
    fragments.every((fragment) => typeof fragment === 'string') &&
    dt.every((gap: number) => Number.isSafeInteger(gap) && Number.isSafeInteger((time += gap)))
  )
}

function compare({ message, usage, interrupted }: JsonObject, assembly: Assembly): Fault | undefined {
  const reply = assembly.reply()
  if (!reply) return fault('invalid-stream', 'the stream opens a block that it never completes', STREAM)
  const content = interrupted === true ? reply.content.filter(survivesInterruption) : reply.content
  const replayState = member(member(message, 'source'), 'replayState')
  return (
    disagreement(['data', 'message', 'content'], member(message, 'content'), content) ??
    disagreement(['data', 'usage'], usage, assembly.usage) ??
    disagreement(['data', 'message', 'source', 'replayState'], replayState, reply.replayState)
  )
}

function survivesInterruption(block: unknown): boolean {
  const { type, text } = membersOf(block)
  return (type === 'text' || type === 'reasoning') && (typeof text !== 'string' || text.trim() !== '')
}

function disagreement(keyPath: KeyPath, stored: unknown, replayed: unknown): Fault | undefined {
  if (sameJson(stored, replayed)) return undefined
  return fault('stream-disagrees', `${formatKeyPath(keyPath)} is not what the stream gives when replayed`, keyPath)
}

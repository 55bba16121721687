// Event sequences that are valid in each released format, written as that format's own writer would.

import type { JsonObject, SessionEvent } from '../../src/formats/kernel/model.ts'
import * as messages from '../../src/generators/messages.ts'

const ROUTE = { provider: 'p', model: 'm' }

/** An event that has no place in a log yet. */
export type EventDraft = Omit<SessionEvent, 'seq' | 'time'>

/** A story in the terms of one format. */
export type Sample = (version: number) => EventDraft[]

/** Gives drafts, or events from elsewhere, their places after `firstSeq` earlier events. */
export function numbered(drafts: readonly EventDraft[], firstSeq = 0): SessionEvent[] {
  return drafts.map(({ type, data, ...envelope }, index) => {
    const seq = firstSeq + index
    const place = { seq, time: 1_700_000_000_000 + seq }
    return Object.assign({ type, ...place, data }, envelope, place)
  })
}

/** A complete turn. With no `body` it is the shortest that every format accepts. */
export function turn(turn: number, ...body: EventDraft[]): EventDraft[] {
  return [
    { type: 'turn/start', data: { turn } },
    ...body,
    { type: 'turn/end', data: { turn, reason: { kind: 'completed' } } },
  ]
}

export function step(turn: number, ...body: EventDraft[]): EventDraft[] {
  return [{ type: 'step/start', data: { turn, step: 1 } }, ...body, { type: 'step/end', data: { turn, step: 1 } }]
}

/** Goes inside a step. */
export function userMessage(text: string, id = 'question'): EventDraft {
  return { type: 'user/message', data: messages.userMessage(id, [messages.textBlock(text)]), surfaceOp: 'append' }
}

/** Goes inside a turn. */
export function requestHeader(members: JsonObject = {}, reason = 'initial'): EventDraft {
  return { type: 'request/header', data: { header: { config: { ...ROUTE }, ...members }, reason } }
}

/** An event of a type that no DSH release knows. Marked `ignorable`, it can carry any JSON. */
export function foreignEvent(data: unknown, envelope: Partial<EventDraft> = { ignorable: true }): EventDraft {
  return { type: 'conformance/probe', data, ...envelope }
}

/** The event that ends a fork's inherited prefix. */
export function endOfSeed(version: number): EventDraft {
  return { type: 'session/end-seed', data: version < 2 ? {} : { inherited: true } }
}

export function emptyTurns(count: number): Sample {
  return () => Array.from({ length: count }, (_, index) => turn(index + 1)).flat()
}

/** One turn with a prompt, a streamed answer and a tool call. Every released edge but the first rewrites some of it. */
export const conversation: Sample = (version) => {
  const at = { turn: 1, step: 1 }
  const call = { name: 'read', arguments: '{"path":"说明.md"}' }
  const opening = [...prompt(version, at), userMessage('What does 说明.md say? 🙂')]
  const answerSeq = 2 + opening.length
  const result = messages.toolMessage(version, 'result', 'call-1', 'Nothing much.')
  return turn(
    1,
    ...step(
      1,
      ...opening,
      ...answer(version, at, answerSeq, { type: 'tool-call', id: 'call-1', ...call }),
      { type: 'tool/call', data: { ...at, callId: 'call-1', ...call } },
      { type: 'tool/result', data: { ...at, message: result }, surfaceOp: 'append' },
    ),
  )
}

/** The conversation as a fork's inherited prefix, and then a turn of the fork's own. */
export const fork: Sample = (version) => [...conversation(version), endOfSeed(version), ...turn(2)]

/** A question not yet answered. Its types are all known to later formats, so only its payloads show a skipped edge. */
export const question: Sample = (version) =>
  turn(1, ...step(1, ...prompt(version, { turn: 1, step: 1 }), userMessage('Are you there?')))

/** Three messages, one that cites them out of order, and one that replaces all four. */
export const summary: Sample = (version) =>
  turn(
    1,
    ...step(
      1,
      ...['first', 'second', 'third'].map((id) => userMessage('A question.', id)),
      { ...userMessage('See above.', 'citing'), sourceEventSeqs: [4, 2, 3] },
      { ...userMessage('In short.', 'summary'), ...messages.replacing(version, [2, 3, 4, 5]) },
    ),
  )

function prompt(version: number, at: JsonObject): EventDraft[] {
  const text = 'Be brief.'
  if (version < 3) return [requestHeader({ system: text })]
  const message = messages.systemMessage(version, 'prompt', text)
  return [{ type: 'system/message', data: { ...at, message }, surfaceOp: 'append' }, requestHeader()]
}

function answer(version: number, at: JsonObject, firstSeq: number, toolCall: JsonObject): EventDraft[] {
  const texts = ['Let me ', 'look.']
  const text = messages.textBlock(texts.join(''))
  const message = messages.assistantMessage('answer', [text, toolCall], ROUTE)
  const chunks = [
    { type: 'block-start', index: 0, blockType: 'text' },
    ...texts.map((text) => ({ type: 'text-delta', index: 0, text })),
    { type: 'block-end', index: 0, block: text },
    { type: 'block-start', index: 1, blockType: 'tool-call' },
    { type: 'block-end', index: 1, block: toolCall },
    { type: 'finish', reason: { kind: 'tool-calls' } },
  ]
  if (version >= 2) return [{ type: 'assistant/message', data: { ...at, message, stream: [] }, surfaceOp: 'append' }]
  const sourceEventSeqs = chunks.map((_, index) => firstSeq + index)
  return [
    ...chunks.map((chunk) => ({ type: 'assistant/chunk', data: { ...at, chunk } })),
    { type: 'assistant/message', data: { ...at, message }, sourceEventSeqs, surfaceOp: 'append' },
  ]
}

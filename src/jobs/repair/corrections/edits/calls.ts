// Corrections of tool calls, and of the steps and turns that were left open over them.

import { valueAt } from '../../../../conversation/leaves.ts'
import { itemsOf, membersOf } from '../../../../formats/kernel/json.ts'
import type { JsonObject, SessionEvent } from '../../../../formats/kernel/model.ts'
import { isText, member } from '../../../../formats/unchecked.ts'
import { type Corrector, CURRENT, type Disguise, type Edit, newId, Unclear } from '../edit.ts'
import { ID_KEYS, mapStrings, withValueAt } from '../values.ts'
import { carried } from './older-formats.ts'
import { withStreamedBlocks } from './streams.ts'

const CONTENT = ['data', 'message', 'content']
const NO_ID = 'repair-stand-in-for-an-empty-id'

/** The edges refuse an empty id in each of the events that hold it, and v4 is where they can be paired. */
const EMPTY_IDS: Disguise = {
  put: (row) => mapStrings(row, (text, key) => (text === '' && ID_KEYS.has(key) ? NO_ID : text)),
  remove: (event) => mapStrings(event, (text) => (text === NO_ID ? '' : text)),
}

/** The rules report one fault of calls a step, so this reaches over the rest of it. */
export const renameCalls: Corrector = (seq, outline) => {
  if (outline.version < CURRENT) return [EMPTY_IDS]
  const replies = outline.stretch(seq, /^step\//).filter((each) => outline.types.get(each) === 'assistant/message')
  return replies.map((each) => ({ seq: each, edit: renameBlocks }))
}

/** One of the open calls that share an id, or that have none. */
interface Namesake {
  block: JsonObject
  id: unknown
  startedAt?: number
}

const renameBlocks: Edit = (event, { origin, soFar }) => {
  const namesakes = new Map<unknown, Namesake[]>()
  for (const [id, { block, startedAt }] of soFar.turn.calls)
    namesakes.set(id, [{ block: membersOf(block), id, startedAt }])
  const newIds = new Map<number, string>()
  const renamed = new Map<unknown, Namesake[]>()
  const content = itemsOf(valueAt(event, CONTENT)).map((block, index) => {
    const { type, id: stored } = membersOf(block)
    if (type !== 'tool-call' || typeof (stored ?? '') !== 'string') return block
    const others = namesakes.get(stored) ?? []
    const id = isText(stored) && others.length === 0 ? stored : newId('call', event, origin, index)
    others.push({ block: block as JsonObject, id })
    namesakes.set(stored, others)
    if (id === stored) return block
    newIds.set(index, id)
    renamed.set(stored, others)
    return { ...(block as JsonObject), id }
  })
  if (newIds.size === 0) return undefined
  const streamed = withStreamedBlocks(withValueAt(event, CONTENT, content), (parts, position) => {
    const id = newIds.get(position)
    for (const part of id ? parts : []) {
      if (part.block) part.block = { ...membersOf(part.block), id }
      else if (part.type !== 'block-start') part.id = id
    }
  })
  return { event: streamed, forRestOfStep: followCalls(renamed) }
}

/** Pairs each call with its block by order, and each result with its call by citation. */
function followCalls(open: Map<unknown, Namesake[]>): Edit {
  return (event) => {
    const data = membersOf(event.data)
    const isCall = event.type === 'tool/call'
    const old = isCall ? data.callId : member(member(data.message, 'source'), 'callId')
    const calls = isCall || (event.type === 'tool/result' && event.surfaceOp === 'append') ? open.get(old) : undefined
    if (!calls?.length) return undefined
    const call = isCall ? started(data, calls) : answered(event, calls)
    if (!call) throw new Unclear()
    if (isCall) call.startedAt = event.seq
    else calls.splice(calls.indexOf(call), 1)
    if (call.id === old) return undefined
    if (isCall) return { event: withValueAt(event, ['data', 'callId'], call.id) }
    const rewrite = (result: SessionEvent): SessionEvent => withCallId(result, old, call.id)
    return { event: rewrite(event), forReplacements: rewrite }
  }
}

/** The next in order, unless the call is of another tool or fits a later block better. */
function started(data: JsonObject, calls: Namesake[]): Namesake | undefined {
  const waiting = calls.filter(({ startedAt }) => startedAt === undefined)
  const named = waiting.filter(({ block }) => block.name === data.name)
  const best = named.find(({ block }) => block.arguments === data.arguments) ?? named[0]
  return best === waiting[0] ? best : undefined
}

function answered({ sourceEventSeqs: cited, data }: SessionEvent, calls: Namesake[]): Namesake | undefined {
  if (cited) return calls.find(({ startedAt }) => cited.includes(startedAt!))
  if (member(member(data, 'error'), 'code') === 'TOOL_NOT_STARTED')
    return calls.find(({ startedAt }) => startedAt === undefined)
  const running = calls.filter(({ startedAt }) => startedAt !== undefined)
  return running.length === 1 ? running[0] : undefined
}

function withCallId(result: SessionEvent, old: unknown, callId: unknown): SessionEvent {
  const message = membersOf(member(result.data, 'message'))
  // The result of a call that never started has the call's id in its own.
  const [, prefix, named, seq] = /^((?:interrupted|forked)-tool-result-)(.*)(-\d+)$/s.exec(String(message.id)) ?? []
  const id = prefix && named === old && { id: `${prefix}${callId as string}${seq}` }
  const source = { ...membersOf(message.source), callId }
  return withValueAt(result, ['data', 'message'], { ...message, ...id, toolCallId: callId, source })
}

export const copyArguments: Edit = (event, { soFar }) => {
  const { callId, arguments: value } = membersOf(event.data)
  const sent = member(soFar.turn.calls.get(callId)?.block, 'arguments')
  if (sent === undefined || sent === value) return undefined
  const keyPath = ['data', 'arguments']
  return { event: withValueAt(event, keyPath, sent), dropped: value === undefined ? [] : [{ keyPath, value }] }
}

/** The closers that are not due yet, because the event itself is one or belongs to the open turn. */
const LATER_CLOSERS: Record<string, string[]> = {
  'step/end': ['step/end', 'turn/end'],
  'step/start': ['turn/end'],
  'turn/end': ['turn/end'],
}

/** After a step that was left open, the rules report no other in that turn, so this reaches over the rest of it. */
export const close: Corrector = (seq, outline) => {
  const rest = outline.version < CURRENT ? [] : outline.stretch(seq + 1, /^turn\/start$/)
  const ends = rest.filter((each) => Object.hasOwn(LATER_CLOSERS, outline.types.get(each)!))
  return [seq, ...ends].map((each) => ({ seq: each, edit: addClosers }))
}

const addClosers: Edit = (event, { version, origin, soFar }) => {
  if (version < CURRENT) return { ...carried(event), isUnlisted: true }
  const closers = soFar.turn.closers(origin.seq ?? event.seq).map((coming) => coming.event)
  const before = closers.filter(({ type }) => !LATER_CLOSERS[event.type]?.includes(type))
  return before.length > 0 ? { event, before } : undefined
}

// What v4 asks of one row, stored or restored. Recovery never excuses these faults.

import { formatFault } from '../codes.ts'
import { isObject, itemsOf, membersOf } from '../kernel/json.ts'
import { judgedOnce } from '../kernel/judged-once.ts'
import type { JsonObject, SessionEvent } from '../kernel/model.ts'
import type { Fault, KeyPath } from '../kernel/refusal.ts'
import { formatKeyPath, quoteName } from '../kernel/wording.ts'
import { firstFault } from '../payload-rules/faults.ts'
import { object, oneOf } from '../payload-rules/scalars.ts'
import { open } from '../payload-rules/shapes.ts'
import { FORK_RESULT, forkResultSeq } from '../repair-ids.ts'
import { member, soleItem } from '../unchecked.ts'
import { RENAMED_TYPES } from '../v3/events.ts'
import { v4Fault } from './codes.ts'
import { developerPayload, systemPayload, toolPayload } from './messages.ts'
import { findStreamTag, findTag, hasStream, messageSlots, type RowSlot } from './slots.ts'

/** A stored row has not been framed yet, so any member may be anything. */
type Row = Partial<Record<keyof SessionEvent, unknown>>
/** The messages of that row. */
type Slots = readonly RowSlot[]

const DATA = ['data']
const WRAPPER = new Set(['tool-result'])
export const TOOL_CHANGES: ReadonlySet<unknown> = new Set(['tool-addition', 'tool-removal'])
const SOUGHT_TAGS = new Set([...WRAPPER, ...TOOL_CHANGES])

const findNothing = (): undefined => undefined

const PAYLOADS = new Map([
  ['request/header', open({ header: object })],
  ['system/message', systemPayload],
  ['tool/result', toolPayload],
])

export function v4RowFault(row: Row): Fault | undefined {
  const type = row.type as string
  const data = membersOf(row.data)
  const slots = messageSlots(type, data)
  // Two rules look for tags in the same places, so one look clears most rows of both.
  const find = findInContent(type, data, slots, SOUGHT_TAGS) ? findInContent : findNothing
  return messageFault(row, slots, find) ?? syntaxFault(row, slots, find)
}

/** For the codec and the whole-log rules, which both ask it of each row. */
export const sharedRowFault = judgedOnce(v4RowFault)

export function messageFault(row: Row, slots: Slots, find = findInContent): Fault | undefined {
  return developerFault(row, slots, find) ?? pluginSourceFault(slots)
}

/** What v4 retired, and the forms that replaced it. */
export function syntaxFault(row: Row, slots: Slots, find = findInContent): Fault | undefined {
  const type = row.type as string
  const renamed = RENAMED_TYPES.get(type)
  if (renamed && row.ignorable !== true) {
    return formatFault('retired-event-type', `the event type ${quoteName(type)} became "${renamed}" in v3`, ['type'])
  }
  const data = membersOf(row.data)
  if (type === 'request/header' && member(data.header, 'system') !== undefined) {
    return v4Fault('retired-header-system', 'data.header.system is retired', ['data', 'header', 'system'])
  }
  const wrapper = find(type, data, slots, WRAPPER) ?? findInForwardedContent(type, data)
  if (wrapper)
    return v4Fault('retired-result-wrapper', `${formatKeyPath(wrapper)} is the retired "tool-result"`, wrapper)
  const found = firstFault(PAYLOADS.get(type), row.data, 0, DATA)
  return found ?? (type === 'tool/result' ? forkResultFault(row, data) : undefined)
}

/** Developer messages, and what may appear only in them. */
function developerFault(row: Row, slots: Slots, find: typeof findInContent): Fault | undefined {
  const type = row.type as string
  if (type === 'developer/message') return firstFault(developerPayload, row.data, 0, DATA)
  const data = membersOf(row.data)
  if (type === 'request/header') return deferredToolFault(data)
  const slot = slots.find(({ value }) => membersOf(value).role === 'developer')
  return misplacedFault(slot ? [...slot.keyPath, 'role'] : find(type, data, slots, TOOL_CHANGES))
}

function misplacedFault(keyPath: KeyPath | undefined): Fault | undefined {
  const code = 'misplaced-developer-content'
  return keyPath && v4Fault(code, `the value of ${formatKeyPath(keyPath)} needs a developer/message`, keyPath)
}

function pluginSourceFault(slots: Slots): Fault | undefined {
  const slot = slots.find(({ value }) => membersOf(membersOf(value).source).kind === 'plugin')
  if (!slot) return undefined
  const keyPath = [...slot.keyPath, 'source', 'kind']
  return v4Fault('retired-plugin-source', `${formatKeyPath(keyPath)} is the retired "plugin"`, keyPath)
}

/** Looks in messages, summaries and streams. */
function findInContent(type: string, data: JsonObject, slots: Slots, tags: ReadonlySet<unknown>): KeyPath | undefined {
  for (const slot of slots) {
    const found = findTag(slot, 'content', tags)
    if (found) return found
  }
  if (hasStream(type)) return findStreamTag(data, tags)
  if (type !== 'compaction/summary') return undefined
  const payload: RowSlot = { value: data, keyPath: DATA }
  return findTag(payload, 'summary', tags) ?? findTag(payload, 'rawOutput', tags)
}

/** Content that is not yet a message may hold tool changes, but no wrapper. */
function findInForwardedContent(type: string, data: JsonObject): KeyPath | undefined {
  if (type === 'tool/ptc-dispatch') return findTag({ value: data, keyPath: DATA }, 'content', WRAPPER)
  if (type !== 'team/message/queued') return undefined
  return findTag({ value: data.message, keyPath: ['data', 'message'] }, 'content', WRAPPER)
}

const deferred = open({ 'deferLoading?': oneOf(true) })

function deferredToolFault({ header }: JsonObject): Fault | undefined {
  const tools = itemsOf(member(header, 'tools'))
  const index = tools.findIndex((tool) => isObject(tool) && deferred(tool, 0))
  return index < 0 ? undefined : firstFault(deferred, tools[index], 0, ['data', 'header', 'tools', index])
}

/**
 * The result that a fork writes for a call that never started has its own seq in its id, and a replacement cites it.
 */
function forkResultFault({ seq, surfaceOp, sourceEventSeqs }: Row, { error, message }: JsonObject): Fault | undefined {
  const { id, toolCallId, content } = message as { id: string; toolCallId: string; content: unknown }
  if (member(error, 'code') !== 'TOOL_NOT_STARTED' || !id.startsWith(FORK_RESULT)) return undefined
  const named = forkResultSeq(id, toolCallId) ?? NaN
  const isPlaced =
    member(surfaceOp, 'op') === 'replace'
      ? typeof seq === 'number' && named < seq && soleItem(sourceEventSeqs) === named
      : surfaceOp === 'append' && named === seq && sourceEventSeqs === undefined
  if (!isPlaced) {
    const text = 'data.message.id must end in the call id and the seq at which the result was appended'
    return v4Fault('invalid-fork-result', text, ['data', 'message', 'id'])
  }
  const { type, text } = membersOf(soleItem(content))
  if (member(error, 'name') === 'ToolNotStartedError' && type === 'text' && typeof text === 'string') return undefined
  return v4Fault('invalid-fork-result', 'a fork result must be a ToolNotStartedError with one text block', DATA)
}

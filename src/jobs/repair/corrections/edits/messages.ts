// Corrections of one message: its id, its source and the form of its content.

import { valueAt } from '../../../../conversation/leaves.ts'
import type { QueuedMessage } from '../../../../formats/going-on/inbox.ts'
import { isObject, itemsOf, membersOf } from '../../../../formats/kernel/json.ts'
import type { JsonObject, SessionEvent } from '../../../../formats/kernel/model.ts'
import type { KeyPath } from '../../../../formats/kernel/refusal.ts'
import { isText, member, sameJson } from '../../../../formats/unchecked.ts'
import { rewriteSource } from '../../../../formats/v4/rewrite-sources.ts'
import { mapMessages, messageSlots } from '../../../../formats/v4/slots.ts'
import { CURRENT, type Edit, type EventChange, newId, type Rewrite, Unclear } from '../edit.ts'
import { startsWith, withValueAt } from '../values.ts'

const UNKNOWN = 'plugin:unknown'
const SOURCE = ['data', 'message', 'source']

/** Each message of the event that has no id gets one, and so does the one whose id the finding calls repeated. */
export const giveId: Edit = (event, { keyPath, origin, version, soFar }) => {
  const slots = messageSlots(event.type, membersOf(event.data))
  const dropped: EventChange['dropped'] = []
  let rewrite: Rewrite | undefined
  let changed = event
  for (const [index, slot] of slots.entries()) {
    const { id } = membersOf(slot.value)
    const place = [...slot.keyPath, 'id']
    const isRepeated = version === CURRENT && startsWith(keyPath, place) && isText(id)
    const fresh = newId('message', event, origin, index)
    if (!isObject(slot.value) || (isText(id) && !isRepeated) || id === fresh) continue
    // A replacement has just taken the id of its original, and the result of a call that never started is known by its id.
    const isFixed = isObject(event.surfaceOp) || valueAt(event, ['data', 'error', 'code']) === 'TOOL_NOT_STARTED'
    // With a new id, a splice that was stored twice would have its message sent twice.
    const isQueued = ({ message }: QueuedMessage) =>
      place.includes('inserted') && sameJson({ ...membersOf(message), id }, slot.value)
    if (isRepeated && [...soFar.inbox.queues.values()].some((queue) => queue.some(isQueued))) throw new Unclear()
    if (isRepeated && isFixed) continue
    if (typeof id !== 'string' && id !== undefined) dropped.push({ keyPath: place, value: id })
    rewrite = (each) => withValueAt(each, place, fresh)
    changed = rewrite(changed)
  }
  return rewrite && { event: changed, dropped, forReplacements: rewrite }
}

/** As the first edge does for the earliest releases, which stored no role. */
export const addRole: Edit = (event) =>
  member(event.data, 'role') === undefined ? { event: withValueAt(event, ['data', 'role'], 'user') } : undefined

/** The message with the source kind that v4 has for the kind `plugin`. */
export function withProducer(message: JsonObject): JsonObject {
  const source = membersOf(message.source)
  if (source.kind !== 'plugin') return message
  if (typeof source.plugin !== 'string') return { ...message, source: { ...source, kind: UNKNOWN } }
  return rewriteSource(message, [], { origin: {}, refuse() {} })
}

/** Never the kind `user`, which says that a person typed it. */
export const nameSource: Edit = (event, { version }) => {
  if (version !== CURRENT || !isObject(event.data)) return undefined
  const dropped: EventChange['dropped'] = []
  const data = mapMessages(event.type, event.data, (message, keyPath) => {
    const { source } = message
    if (isText(membersOf(source).kind)) return withProducer(message)
    const [place, value] = isObject(source) ? [['source', 'kind'], source.kind] : [['source'], source]
    if (value !== undefined) dropped.push({ keyPath: [...keyPath, ...place], value })
    return { ...message, source: { ...membersOf(source), kind: UNKNOWN } }
  })
  return data === event.data ? undefined : { event: { ...event, data }, dropped }
}

export const relabel: Edit = (event, { version }) => {
  const source = valueAt(event, SOURCE)
  const { kind, plugin: _named, ...members } = membersOf(source)
  const isSystem = event.type === 'system/message'
  const due = isSystem ? { kind: 'system-prompt' } : { kind: 'model', ...members }
  const isPossible = isSystem || (isText(members.provider) && isText(members.model))
  if (version !== CURRENT || kind === due.kind || !isPossible) return undefined
  return {
    event: withValueAt(event, SOURCE, due),
    dropped: source === undefined ? [] : [{ keyPath: SOURCE, value: source }],
  }
}

export const addStream: Edit = (event) =>
  (member(event.data, 'stream') ?? undefined) === undefined
    ? { event: withValueAt(event, ['data', 'stream'], []) }
    : undefined

export const flatten: Edit = (event, { keyPath }) => {
  const reported = keyPath.slice(0, keyPath.lastIndexOf('content') + 1)
  // The edge to v4 reports on a tool result after it has unwrapped it.
  const isWrapped = valueAt(event, [...reported, 0, 'type']) === 'tool-result'
  const place = isWrapped ? [...reported, 0, 'content'] : reported
  const content = itemsOf(valueAt(event, place))
  const blocks = content.flat(Infinity)
  const isPossible = content.some(Array.isArray) && blocks.every((block) => isText(membersOf(block).type))
  return isPossible ? { event: withValueAt(event, place, blocks) } : undefined
}

export const renameCheckpoint: Edit = (event, { soFar }) => {
  const { kind, compactionId, sourceCommandId } = membersOf(member(event.data, 'source'))
  const open = soFar.openCompaction
  const isOwned = open && open.compactionId === compactionId && open.sourceCommandId === sourceCommandId
  if (kind !== 'compact-checkpoint' || isOwned) return undefined
  return { event: withValueAt(event, ['data', 'source', 'kind'], 'plugin:compact-checkpoint') }
}

/** Only a user message may hide others outside a step. */
export const recastTombstone: Edit = (event, { version, soFar }) => {
  const { message, ...others } = membersOf(event.data)
  const { id, content, ...labels } = membersOf(message)
  if (event.type === 'user/message' || soFar.turn.openStep !== undefined || itemsOf(others.stream).length > 0)
    return undefined
  const source = version === CURRENT ? { kind: 'plugin:repair' } : { kind: 'plugin', plugin: 'repair' }
  const data = { ...(id !== undefined && { id }), role: 'user', content, source }
  const dropped = [...membersAt(['data'], others), ...membersAt(['data', 'message'], labels)]
  return { event: { ...event, type: 'user/message', data } satisfies SessionEvent, dropped }
}

function membersAt(keyPath: KeyPath, members: JsonObject): NonNullable<EventChange['dropped']> {
  return Object.entries(members).map(([key, value]) => ({ keyPath: [...keyPath, key], value }))
}

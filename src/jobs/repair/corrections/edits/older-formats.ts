// Corrections for what the edges before v4 refuse, and v4 itself does not mind.

import { valueAt } from '../../../../conversation/leaves.ts'
import { MESSAGE_TYPES } from '../../../../conversation/pieces.ts'
import { isObject, membersOf } from '../../../../formats/kernel/json.ts'
import type { JsonObject, SessionEvent } from '../../../../formats/kernel/model.ts'
import type { KeyPath } from '../../../../formats/kernel/refusal.ts'
import { faultsIn } from '../../../../formats/payload-rules/rule.ts'
import { compile, type Shape } from '../../../../formats/payload-rules/shapes.ts'
import { isText, member } from '../../../../formats/unchecked.ts'
import { V0_EVENT_TYPES } from '../../../../formats/v0/vocabulary.ts'
import { sourcesOf } from '../../../../formats/v1/vocabulary.ts'
import { LATEST_V4 } from '../../../../formats/v4/dialect.ts'
import { CURRENT, type Edit, type EventChange } from '../edit.ts'
import { withValueAt } from '../values.ts'
import { withProducer } from './messages.ts'

const FIRST_WITH_IGNORABLE = 3
const EARLY_TYPES = /^(compact\/(start|summary|end|prune)|steering\/message|assistant\/attempt)$/
const SOURCE_STAND_IN = { kind: 'plugin', plugin: 'repair' }
const MODEL_STAND_IN = { kind: 'model', provider: 'repair', model: 'repair' }

/** Takes an event past the edges unread. It comes back with the seq that its stand-in has by then. */
export function carried(event: SessionEvent, result = event): EventChange {
  const { seq, time } = event
  return {
    event: { type: 'feedback/record', seq, time, data: { text: 'stand-in' } },
    onceMigrated: (standIn) => ({ ...result, seq: standIn.seq }),
  }
}

export const raiseDescriptor: Edit = (event) =>
  member(event.data, 'version') === 2 ? { event: withValueAt(event, ['data', 'version'], 3) } : undefined

/** A type that any DSH knows is no plugin's, and one that joins the surface cannot be ignored. */
export const markIgnorable: Edit = (event, { version }) => {
  const { type, sourceEventSeqs, ...rest } = event
  const isOfDsh = LATEST_V4.eventTypes.has(type) || V0_EVENT_TYPES.has(type) || EARLY_TYPES.test(type)
  if (!isText(type) || isOfDsh || event.surfaceOp !== undefined) return undefined
  if (version >= FIRST_WITH_IGNORABLE) return { event: { ...event, ignorable: true } }
  // These may name stream chunks, which have no seq after the migration.
  const dropped = sourceEventSeqs === undefined ? [] : [{ keyPath: ['sourceEventSeqs'], value: sourceEventSeqs }]
  return { ...carried(event, { type: `plugin:${type}`, ...rest, ignorable: true }), dropped }
}

export const carrySource: Edit = (event, { version, keyPath }) => {
  const place = keyPath.slice(0, keyPath.indexOf('source') + 1)
  if (version === CURRENT || !isObject(valueAt(event, storedPlace(event, place).slice(0, -1)))) return undefined
  const isReply = event.type === 'assistant/message'
  return carryValue(event, place, isReply ? MODEL_STAND_IN : SOURCE_STAND_IN, (source, message) =>
    isReply || !isObject(source) ? source : withProducer({ ...membersOf(message), source: disowned(source) }).source,
  )
}

/** A source that lacks what DSH expects of its kind must not keep that kind, or DSH would read the member. */
function disowned(source: JsonObject): JsonObject {
  const { kind, ...members } = source
  const shape = Object.entries(sourcesOf(2)).find(([known]) => known === kind)?.[1] as Shape | undefined
  if (!shape || kind === 'user' || kind === 'plugin') return source
  const isUnusable = faultsIn(compile(shape), members, 0)?.some(({ code }) => code !== 'unexpected-member')
  return isUnusable ? { ...source, kind: `plugin:${kind as string}` } : source
}

export const carryMember: Edit = (event, { version, keyPath }) => {
  if (version === CURRENT || !isInMessage(event, keyPath)) return undefined
  return valueAt(event, storedPlace(event, keyPath)) === undefined ? undefined : carryValue(event, keyPath, undefined)
}

export const dropMember: Edit = (event, { version, keyPath }) => {
  const value = valueAt(event, keyPath)
  if (version >= FIRST_WITH_IGNORABLE || isInMessage(event, keyPath) || value === undefined) return undefined
  return { event: withValueAt(event, keyPath, undefined), dropped: [{ keyPath, value }] }
}

function isInMessage({ type }: SessionEvent, [, key, index]: KeyPath): boolean {
  return MESSAGE_TYPES.has(type) || ((key === 'inserted' || key === 'messages') && index !== undefined)
}

function carryValue(
  event: SessionEvent,
  keyPath: KeyPath,
  standIn: unknown,
  migrate = (value: unknown, _holder: unknown): unknown => value,
): EventChange | undefined {
  const stored = storedPlace(event, keyPath)
  const value = valueAt(event, stored)
  if (value === standIn) return undefined
  const place = event.type === 'tool/result' ? liftedPlace(keyPath) : keyPath
  return {
    event: withValueAt(event, stored, standIn),
    onceMigrated: (migrated) => withValueAt(migrated, place, migrate(value, valueAt(migrated, place.slice(0, -1)))),
  }
}

/** The first edge reports on a steering message after it has unwrapped it. */
function storedPlace({ type, data }: SessionEvent, keyPath: KeyPath): KeyPath {
  const isWrapped = type === 'steering/message' && member(data, 'message') !== undefined
  return isWrapped ? keyPath.toSpliced(1, 0, 'message') : keyPath
}

/** Where the edge to v4 puts a member of a tool result. */
function liftedPlace(keyPath: KeyPath): KeyPath {
  const [, holder, key, , ofBlock, ...rest] = keyPath
  if (holder !== 'message' || key === 'source') return keyPath
  if (key !== 'content') return ['data', 'message', `plugin:message:${key}`]
  return ['data', 'message', rest.length > 0 ? ofBlock! : `plugin:result:${ofBlock}`, ...rest]
}

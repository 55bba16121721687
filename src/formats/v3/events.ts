// The event types of v3, and what it asks of one event. Outside a system message it leaves payloads open.

import { formatFault } from '../codes.ts'
import { isObject, membersOf } from '../kernel/json.ts'
import type { JsonObject, SessionEvent } from '../kernel/model.ts'
import type { Fault } from '../kernel/refusal.ts'
import { quoteName } from '../kernel/wording.ts'
import { faultsIn, flaw, type Rule } from '../payload-rules/rule.ts'
import { anything, name, oneOf, positive } from '../payload-rules/scalars.ts'
import { ALSO, compile, open, variants } from '../payload-rules/shapes.ts'
import { isInheritedName } from '../unchecked.ts'
import { contentRules, V0_SOURCES } from '../v0/messages.ts'
import { envelopeOf, LOG_ONLY } from '../v2/envelopes.ts'
import { errorIsMarkedInBlock, V2_EVENT_TYPES, V2_SURFACE_TYPES } from '../v2/vocabulary.ts'

/** The v2 types that v3 spells differently. */
export const RENAMED_TYPES: ReadonlyMap<unknown, string> = new Map([
  ['tool/code-dispatch-start', 'tool/ptc-dispatch-start'],
  ['tool/code-dispatch', 'tool/ptc-dispatch'],
])

/** The types that the first v3 release knew, and so all that the codec does. */
const CODEC_TYPES: ReadonlySet<string> = new Set([
  ...[...V2_EVENT_TYPES].map((type) => RENAMED_TYPES.get(type) ?? type),
  'feedback/message-delete',
  'feedback/message-put',
  'system/message',
])

/** The vocabulary as it stood when v4 took over. */
export const V3_EVENT_TYPES: ReadonlySet<string> = new Set([
  ...CODEC_TYPES,
  'deliverables/presented',
  'image/offload',
  'subagent/catalog',
  'workspace/changes',
])

const retiredSystem: Rule<JsonObject> = (header) =>
  Object.hasOwn(header, 'system')
    ? flaw('retired-member', 'was replaced by system/message events in v3', 'system')
    : undefined

const STRUCTURES = new Map<unknown, Rule>([
  ['request/header', open({ header: open({ [ALSO]: [retiredSystem] }) })],
  [
    'system/message',
    compile({
      turn: positive,
      step: positive,
      message: {
        id: name,
        role: oneOf('system'),
        source: variants('kind', { plugin: V0_SOURCES.plugin }),
        content: contentRules(name).content,
      },
    }),
  ],
])

/** What recovery never excuses: the syntax of v2 in a v3 file, and a broken system message. */
export function v3RowFaults({ type, data, ignorable }: JsonObject): Fault[] | undefined {
  const structure = STRUCTURES.get(type)
  if (structure) return faultsIn(structure, data, 0, ['data'])
  const renamed = RENAMED_TYPES.get(type)
  if (!renamed || ignorable === true) return undefined
  return [
    formatFault('retired-event-type', `the event type ${quoteName(type as string)} became "${renamed}" in v3`, [
      'type',
    ]),
  ]
}

/** The optional members of a request header that v3 wants left out because they are empty. */
export function emptyMembersOf({ tools, adapterDefaults }: JsonObject): string[] {
  const empty = Array.isArray(tools) && tools.length === 0 ? ['tools'] : []
  return isObject(adapterDefaults) && Object.keys(adapterDefaults).length === 0 ? [...empty, 'adapterDefaults'] : empty
}

const noEmptyMembers: Rule = (data) => {
  const [key] = emptyMembersOf(membersOf(membersOf(data).header))
  return key === undefined
    ? undefined
    : flaw('empty-optional-member', 'must be left out when it is empty', 'header', key)
}

const PAYLOADS = new Map<string, Rule>([
  ['request/header', noEmptyMembers],
  ['tool/result', open({ [ALSO]: [errorIsMarkedInBlock] })],
])

const SURFACE = new Map(
  [...V2_SURFACE_TYPES, 'system/message'].map((type) => [type, compile(envelopeOf(type, 'startSeq', 'endSeq'))]),
)
const logOnly = compile(LOG_ONLY)
const opaqueEvent = compile({ ...LOG_ONLY, 'sourceEventSeqs?': anything, 'surfaceOp?': anything })

/** Whether an event is in v3's canonical form. `knownTypes` adds to the types that may not join the surface. */
export function v3CanonicalFaults(event: SessionEvent, knownTypes?: ReadonlySet<string>): Fault[] | undefined {
  const { type, seq } = event
  const isKnown = CODEC_TYPES.has(type) || isInheritedName(type) || (knownTypes?.has(type) && !RENAMED_TYPES.has(type))
  const envelope = SURFACE.get(type) ?? (isKnown ? logOnly : opaqueEvent)
  return faultsIn(envelope, event, seq) ?? faultsIn(PAYLOADS.get(type) ?? anything, event.data, seq, ['data'])
}

/** All that v3 asks of an event that did not come through its decoder. */
export function v3EventFaults(event: SessionEvent, knownTypes?: ReadonlySet<string>): Fault[] | undefined {
  return v3RowFaults(event as unknown as JsonObject) ?? v3CanonicalFaults(event, knownTypes)
}

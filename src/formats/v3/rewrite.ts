// What the edge to v3 changes inside one event: its references, the names that said "code", and the request header.

import { isObject, itemsOf, membersOf } from '../kernel/json.ts'
import type { JsonObject, SessionEvent } from '../kernel/model.ts'
import { type Renumber, renumberList, renumberPayload } from '../renumber.ts'
import { emptyMembersOf, RENAMED_TYPES } from './events.ts'

/** The member of a payload that holds a list of messages. */
export const MESSAGE_LISTS: ReadonlyMap<string, string> = new Map([
  ['agent/inbox/spliced', 'inserted'],
  ['session/title-llm-request', 'messages'],
])

export function messagesIn({ type, data }: SessionEvent): readonly unknown[] {
  if (type === 'user/message') return [data]
  if (type === 'assistant/message' || type === 'tool/result') return [membersOf(data).message]
  const key = MESSAGE_LISTS.get(type)
  return key === undefined ? [] : itemsOf(membersOf(data)[key])
}

export function rewriteEvent(event: SessionEvent, seq: number, renumber: Renumber): SessionEvent {
  const { type, sourceEventSeqs, surfaceOp } = event
  const data = rewritePayload(type, membersOf(renumberPayload(event, renumber)))
  const result = { ...event, type: RENAMED_TYPES.get(type) ?? type, seq, data }
  if (sourceEventSeqs !== undefined)
    result.sourceEventSeqs = renumberList(sourceEventSeqs, ['sourceEventSeqs'], renumber)
  if (isObject(surfaceOp)) {
    const [startSeq, endSeq] = renumberList([surfaceOp.start, surfaceOp.end], ['surfaceOp'], renumber)
    result.surfaceOp = { op: 'replace', startSeq, endSeq }
  }
  return result
}

function rewritePayload(type: string, data: JsonObject): unknown {
  if (type === 'user/message') return renameSource(data)
  if (type === 'agent-preset/selected') return { ...data, ...renamedPreset(data) }
  if (type === 'request/header') {
    const { system: _moved, ...header } = membersOf(data.header)
    for (const key of emptyMembersOf(header)) delete header[key]
    return { ...data, header }
  }
  const key = MESSAGE_LISTS.get(type)
  return key === undefined ? data : { ...data, [key]: itemsOf(data[key]).map(renameSource) }
}

/** The change to a header or payload that names an agent preset. */
export function renamedPreset({ agentPreset }: { agentPreset?: unknown }): { agentPreset?: string } {
  return agentPreset === 'code' ? { agentPreset: 'ptc' } : {}
}

function renameSource(message: unknown): unknown {
  const source = membersOf(membersOf(message).source)
  if (source.kind !== 'plugin' || source.plugin !== 'tools-code-mode') return message
  return { ...membersOf(message), source: { ...source, plugin: 'tools-ptc' } }
}

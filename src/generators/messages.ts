// Messages, their sources and their blocks, as each format spells them.

import type { JsonObject } from '../formats/kernel/model.ts'
import type { StoryLog } from './story-log.ts'

export const route = { provider: 'example', model: 'example-chat' }

export function textBlock(text: string): JsonObject {
  return { type: 'text', text }
}

export function userMessage(log: StoryLog, content: JsonObject[], source: JsonObject = { kind: 'user' }): JsonObject {
  return { id: log.newId('message'), role: 'user', content, source }
}

/** v4 gives each producer a kind of its own; before it, all share the kind `plugin`. */
export function producerSource(log: StoryLog, plugin: string, kind = plugin): JsonObject {
  return log.version < 4 ? { kind: 'plugin', plugin } : { kind }
}

export function toolMessage(log: StoryLog, id: string, callId: string, output: string, isError: boolean): JsonObject {
  const source = { kind: 'tool', callId }
  const result = { toolCallId: callId, content: [textBlock(output)], isError }
  return log.version < 4
    ? { id, role: 'user', content: [{ type: 'tool-result', ...result }], source }
    : { role: 'tool', source, ...result, id }
}

export function attachmentBlock(type: 'image' | 'file'): JsonObject {
  const image = { mediaType: 'image/png', width: 4, height: 3, originalDimensions: { width: 8, height: 6 } }
  return {
    type,
    attachment: { attachmentId: 'sha256:5eed', name: 'sketch', bytes: 96, ...(type === 'image' && image) },
  }
}

const reference = {
  sessionId: 'earlier',
  label: 'Earlier work',
  capturedThroughSeq: 9,
  compacted: false,
  truncated: true,
  originalMessages: 3,
  retainedMessages: 2,
  omittedMessages: 1,
  omittedBytes: 40,
  inputIndex: 0,
}

/** The other members of each source that adds context, by kind. */
const contextKinds: Record<string, JsonObject> = {
  'agent-instructions': {
    form: 'instructions',
    changes: [{ action: 'set', scope: 'project', path: 'AGENTS.md', digest: 'd1' }],
    baseline: true,
    baselineIdentity: 'b1',
  },
  'agent-message': { form: 'relay', senderSessionId: 'peer' },
  coordinator: { form: 'relay', senderSessionId: 'lead' },
  goal: { goalId: 'goal-1', revision: 1, round: 1 },
  'session-reference': { form: 'recall', version: 1, references: [reference] },
  'skill-catalog': { form: 'catalog', entries: [{ name: 'review', description: 'Reviews a change' }], update: true },
  'skill-invocation': { name: 'review', form: 'instructions' },
  'subagent-report': { form: 'relay', senderSessionId: 'helper' },
  'subagent-settled': { form: 'notice', summary: 'Finished', senderSessionId: 'helper' },
  'team-message': { teamId: 'team-1', messageId: 'mail-1', senderId: 'member-1', senderName: 'reviewer' },
  user: { rpcId: 'rpc-1', clientTimeZone: 'Asia/Shanghai' },
  webhook: { provider: 'git', source: 'push', deliveryId: 'd1', ruleId: 'r1', form: 'notice', summary: 'Pushed' },
}

/** Plugins that add context, with their v4 kind and their other members. */
const contextPlugins: Record<string, [kind: string, members: JsonObject]> = {
  '@deepseek-ai/dsh-system-prompt': ['runtime-context', { form: 'snapshot', sections: [{ name: 'cwd', text: '.' }] }],
  'example-plugin': ['plugin:example-plugin', { form: 'notice', summary: 'Noted' }],
  'time-context': ['time-context', {}],
  'tools-code-mode': ['ptc-mode', { form: 'instructions' }],
}

export const contextNames: readonly string[] = [...Object.keys(contextKinds), ...Object.keys(contextPlugins)]

export function contextSource(log: StoryLog, name: string): JsonObject {
  const plugin = contextPlugins[name]
  return plugin ? { ...producerSource(log, name, plugin[0]), ...plugin[1] } : { kind: name, ...contextKinds[name] }
}

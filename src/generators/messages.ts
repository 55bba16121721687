// Messages, their sources and their blocks, as each format spells them. The suites' samples use them too.

import type { JsonObject, SessionEvent } from '../formats/kernel/model.ts'

export const route = { provider: 'example', model: 'example-chat' }

export function textBlock(text: string): JsonObject {
  return { type: 'text', text }
}

export function userMessage(id: string, content: JsonObject[], source: JsonObject = { kind: 'user' }): JsonObject {
  return { id, role: 'user', content, source }
}

export function assistantMessage(id: string, content: JsonObject[], from: typeof route): JsonObject {
  return { id, role: 'assistant', content, source: { kind: 'model', ...from } }
}

/** From v3 on. Before that, the prompt travels in the request header. */
export function systemMessage(version: number, id: string, prompt: string): JsonObject {
  const source = producerSource(version, '@deepseek-ai/dsh-system-prompt', 'system-prompt')
  return { id, role: 'system', content: prompt ? [textBlock(prompt)] : [], source }
}

export function toolMessage(
  version: number,
  id: string,
  callId: string,
  output: string | JsonObject[],
  isError?: boolean,
): JsonObject {
  const common = { id, source: { kind: 'tool', callId } }
  const content = typeof output === 'string' ? [textBlock(output)] : output
  const result = { toolCallId: callId, content, ...(isError !== undefined && { isError }) }
  return version < 4
    ? { ...common, role: 'user', content: [{ type: 'tool-result', ...result }] }
    : { ...common, role: 'tool', ...result }
}

/** v4 gives each producer a kind of its own; before it, all share the kind `plugin`. */
export function producerSource(version: number, plugin: string, kind = plugin): JsonObject {
  return version < 4 ? { kind: 'plugin', plugin } : { kind }
}

/** The envelope of a message that takes the place of `span`, which must be consecutive on the surface. */
export function replacing(version: number, span: number[]): Pick<SessionEvent, 'sourceEventSeqs' | 'surfaceOp'> {
  const [start, end] = [span[0], span.at(-1)]
  const bounds = version < 3 ? { start, end } : { startSeq: start, endSeq: end }
  return { sourceEventSeqs: [...span], surfaceOp: { op: 'replace', ...bounds } }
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

export function contextSource(version: number, name: string): JsonObject {
  const plugin = contextPlugins[name]
  return plugin ? { ...producerSource(version, name, plugin[0]), ...plugin[1] } : { kind: name, ...contextKinds[name] }
}

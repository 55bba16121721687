// In v3 most producers wrote the source kind `plugin` and their name. In v4 each has a kind of its own.

import { isObject } from '../kernel/json.ts'
import type { JsonObject } from '../kernel/model.ts'
import type { KeyPath, RuleContext } from '../kernel/refusal.ts'
import { invalidMember } from '../payload-rules/faults.ts'
import { isText } from '../unchecked.ts'

const SYSTEM_PROMPT = '@deepseek-ai/dsh-system-prompt'

const SAME_NAME = [
  'agent-instructions',
  'agent-message',
  'coordinator',
  'cordis-host-runner',
  'dsh-session-title-llm',
  'goal',
  'hooks-claude-code',
  'hooks-codex',
  'model-selection',
  'plan-mode',
  'repeat-tool-reminder',
  'schedule',
  'session-reference',
  'skill-catalog',
  'skill-invocation',
  'subagent-report',
  'subagent-settled',
  'team-message',
  'time-context',
  'tmux-context',
  'tool-cordis',
  'tool-goal',
  'tool-jobs',
  'user-approval',
  'webhook',
]

export const KIND_OF_PLUGIN = new Map([
  [SYSTEM_PROMPT, 'runtime-context'],
  ['compact', 'compact-checkpoint'],
  ['dsh-compaction-basic', 'compact-basic'],
  ['tools-code-mode', 'ptc-mode'],
  ['tools-ptc', 'ptc-mode'],
  ...SAME_NAME.map((name) => [name, name] as const),
])

/** A source that is no object is left for v4's own rules to refuse. */
export function rewriteSource(message: JsonObject, keyPath: KeyPath, context: RuleContext): JsonObject {
  if (!isObject(message.source)) return message
  const { kind } = message.source
  if (!isText(kind)) context.refuse(invalidMember([...keyPath, 'source', 'kind'], 'a non-empty string', kind))
  if (kind !== 'plugin') return message
  const { plugin, ...source } = message.source
  if (typeof plugin !== 'string') {
    context.refuse(invalidMember([...keyPath, 'source', 'plugin'], 'a string', plugin))
    return message
  }
  const isPrompt = plugin === SYSTEM_PROMPT && message.role === 'system'
  source.kind = isPrompt ? 'system-prompt' : (KIND_OF_PLUGIN.get(plugin) ?? `plugin:${plugin}`)
  return { ...message, source }
}

// Payloads of the events that stand alone: no rule ties them to a turn or to another event.

import type { JsonObject } from '../formats/kernel/model.ts'
import { route, textBlock } from './messages.ts'

const team = { version: 1, teamId: 'team-1' }
const hook = { turn: 1, point: 'PreToolUse', handlerId: 'handler-1' }
const rated = { sessionId: 'rated-session' }

const sinceV0: Record<string, JsonObject> = {
  'agent-preset/selected': { agentPreset: 'code' },
  'approval/asked': { id: 'approval-1', toolName: 'bash', callId: 'call-1', reason: 'Writes a file' },
  'approval/decided': { id: 'approval-1', outcome: 'allowed-once' },
  'approval/policy': { policy: 'ask', source: 'delegation' },
  'feedback/record': { text: 'Clear answer' },
  'goal/change': {
    kind: 'goal/change',
    version: 1,
    operation: 'block',
    goal: {
      id: 'goal-1',
      revision: 2,
      objective: 'Ship it',
      phase: 'blocked',
      maxGoalRounds: 5,
      blockedReason: { code: 'review', message: 'Waiting' },
    },
    roundsStarted: 1,
    createdAt: 10,
    updatedAt: 20,
  },
  'hook/invoked': { ...hook, dialect: 'codex', matcher: 'bash' },
  'hook/result': { ...hook, decision: 'allow', exitCode: 0, stderrSummary: '', durationMs: 1.5 },
  'model/selection': { ...route, reasoningEffort: 'high' },
  'permission/preset': { preset: 'workspace-write' },
  'plan/mode': { active: true },
  'sandbox/mode': { mode: 'read-only', source: 'delegation' },
  'schedule/change': {
    version: 1,
    operation: 'create',
    schedule: { id: 's1', kind: 'every', prompt: 'Poll', scheduledAt: '2026-02-28T08:00:00.000Z', everySeconds: 300 },
  },
  'session/end-seed': {},
  'subagent/model-selection-policy': { allowedModels: [route, { ...route, model: 'example-fast' }] },
  'team/member': {
    ...team,
    member: { id: 'member-1', name: 'reviewer', description: '', provider: 'spawn', context: 'fresh', phase: 'active' },
  },
  'team/message/delivered': { ...team, messageId: 'mail-1', targetId: 'member-1' },
  'team/message/queued': {
    ...team,
    message: {
      id: 'mail-1',
      senderId: 'lead',
      targetId: 'member-1',
      senderName: 'lead',
      delivery: 'wakeup',
      content: [textBlock('Please review')],
    },
  },
  'team/task': {
    ...team,
    task: {
      id: 'task-2',
      revision: 1,
      subject: 'Review',
      description: '',
      status: 'pending',
      ownerId: 'member-1',
      blockedBy: ['task-1'],
      writeScopes: ['src'],
    },
  },
  'todo/write': { todos: [{ content: 'Read the file', status: 'in_progress' }] },
  'tool-workflow/run-start': { runId: 'run-1', name: 'audit' },
  'tool-workflow/agent-start': { runId: 'run-1', seq: 1, label: 'scan', phase: 'first', childId: 'worker-1' },
  'tool-workflow/agent-end': { runId: 'run-1', seq: 1, outcome: 'completed' },
  'tool-workflow/run-end': { runId: 'run-1', stopReason: 'completed' },
  'web/deepseek-search-llm-request': {
    endpoint: 'https://search.example/v1/messages',
    apiVersion: '2023-06-01',
    body: {
      model: route.model,
      max_tokens: 512,
      messages: [{ role: 'user', content: [textBlock('Tide tables')] }],
      tools: [{ type: 'web_search_20250305', name: 'web_search', max_uses: 2 }],
    },
  },
}

/** The one type here that no DSH release knows, and that is therefore written as ignorable. */
export const pluginNote = 'example-plugin/state'

const sinceV3: Record<string, JsonObject> = {
  'deliverables/presented': { files: [{ path: 'report.md' }] },
  'feedback/message-delete': { ...rated, messageId: 'message-1' },
  'feedback/message-put': {
    ...rated,
    item: { messageId: 'message-1', rating: 'positive', version: '1', createdAt: 10, updatedAt: 20, note: '' },
  },
  'workspace/changes': { turn: 1 },
  [pluginNote]: { counter: 1 },
}

export const noteTypes: readonly string[] = [...Object.keys(sinceV0), ...Object.keys(sinceV3)]

/** Undefined when that version has no such event. */
export function notePayload(type: string, version: number): JsonObject | undefined {
  return sinceV0[type] ?? (version >= 3 ? sinceV3[type] : undefined)
}

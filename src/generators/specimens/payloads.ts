// Every form of the payloads that need no other event, and of the values that the others share.
// A key that ends in `?` is optional: each specimen is written once with all of those and once with none.

import type { JsonObject } from '../../formats/kernel/model.ts'
import { route, textBlock } from '../messages.ts'

/** Stands wherever a payload has free text, so that a long text can take its place. */
export const TEXT = ' 说明 "é" \\ 🙂\r\n\t<b> '

export const usage = {
  inputTokens: 2 ** 31 + 1,
  outputTokens: 0,
  'totalTokens?': 2 ** 31 + 1,
  'cacheReadTokens?': 0,
  'cacheWriteTokens?': 70_000,
  'reasoningTokens?': 3,
}

export const failure = {
  message: TEXT,
  code: 'RATE_LIMIT',
  'status?': 429,
  'providerRetryAfterMs?': 0.1,
  'requestId?': '0123',
}

/** For the members in which a tool or a model may put any JSON. */
export const anyJson = { text: TEXT, nothing: null, no: false, list: [0.1, '1', [], {}] }

export const image = {
  type: 'image',
  attachment: {
    attachmentId: 'sha256:5eed',
    mediaType: 'image/png',
    bytes: 96,
    width: 4,
    height: 3,
    'name?': TEXT,
    'originalDimensions?': { width: 8, height: 6 },
  },
}

export const content = [textBlock(TEXT), textBlock(''), image]

export const turnEndings = [
  ...['completed', 'blocked', 'max-tokens', 'interrupted'].map((kind) => ({ kind })),
  ...['user', 'parent', 'disposed', 'legacy'].map((kind) => ({ kind: 'aborted', reason: { kind } })),
  { kind: 'aborted', reason: { kind: 'hook', reason: TEXT } },
  { kind: 'error', error: failure },
]

const instant = '2025-10-26T00:30:00.000Z'
const goal = { id: 'goal-1', revision: 1, objective: TEXT, phase: 'active', maxGoalRounds: 5 }
const hook = { turn: 1, point: 'PreToolUse', handlerId: 'handler-1' }
const team = { version: 1, teamId: 'team-1' }
const rating = { messageId: 'message-1', version: '1', createdAt: 10, updatedAt: 20, 'note?': TEXT }
const message = { id: 'waiting', role: 'user', content, source: { kind: 'user' } }

function each(key: string, values: unknown[], rest: JsonObject = {}): JsonObject[] {
  return values.map((value) => ({ ...rest, [key]: value }))
}

function goalChange(operation: string, members: JsonObject): JsonObject {
  const state = { goal: { ...goal, ...members }, roundsStarted: 0, createdAt: 1_700_000_000_001, updatedAt: 2 ** 41 }
  return { kind: 'goal/change', version: 1, operation, ...state }
}

function scheduled(members: JsonObject): JsonObject {
  return { version: 1, operation: 'create', schedule: { id: '1', prompt: TEXT, scheduledAt: instant, ...members } }
}

export const STANDALONE: Record<string, JsonObject[]> = {
  'agent-preset/selected': each('agentPreset', [TEXT, '']),
  'agent/inbox/spliced': [
    { target: 'next-turn', start: 0, inserted: [message] },
    { target: 'next-step', start: 0, 'removedCount?': 1, inserted: [], 'outcome?': 'canceled' },
  ],
  'approval/asked': [{ id: 'approval-1', toolName: 'bash', 'callId?': 'call-1', 'reason?': TEXT }],
  'approval/decided': each('outcome', ['allowed-once', 'rejected', 'cancelled', 'unavailable'], { id: 'approval-1' }),
  'approval/policy': each('policy', ['ask', 'never'], { 'source?': 'delegation' }),
  'deliverables/presented': each('files', [[{ path: TEXT }, { path: 'report.md' }], []]),
  'feedback/message-delete': [{ sessionId: 'rated', messageId: 'message-1' }],
  'feedback/message-put': each('item', each('rating', ['positive', 'negative'], rating), { sessionId: 'rated' }),
  'feedback/record': [{ text: TEXT }],
  'goal/change': [
    ...['create', 'edit', 'resume'].map((operation) => goalChange(operation, {})),
    goalChange('pause', { phase: 'paused' }),
    goalChange('complete', { phase: 'complete' }),
    goalChange('block', { phase: 'blocked', blockedReason: { code: 'review', message: TEXT } }),
    { kind: 'goal/change', version: 1, operation: 'clear', cleared: { id: 'goal-1', revision: 2 }, clearedAt: 0 },
  ],
  'hook/invoked': each('dialect', ['claude-code', 'codex'], { ...hook, 'matcher?': TEXT }),
  'hook/result': each('exitCode?', [0, -1], { ...hook, decision: 'allow', 'stderrSummary?': TEXT, durationMs: 0.1 }),
  'model/selection': [{ ...route, 'reasoningEffort?': 'high' }],
  'permission/preset': [{ preset: 'workspace-write' }],
  'plan/mode': each('active', [true, false]),
  'sandbox/mode': each('mode', ['read-only', 'workspace-write', 'danger-full-access'], { 'source?': 'delegation' }),
  'schedule/change': [
    scheduled({ kind: 'at' }),
    scheduled({ kind: 'after', afterSeconds: 60 }),
    scheduled({ kind: 'every', everySeconds: 300 }),
    { version: 1, operation: 'dispatch', id: '1', 'acceptedAt?': instant },
    { version: 1, operation: 'delete', id: '1' },
  ],
  'subagent/descriptor': [
    { version: 3, provider: 'spawn', mode: 'one-shot', 'label?': TEXT },
    {
      version: 3,
      provider: 'spawn',
      mode: 'continuable',
      label: TEXT,
      'agentProvider?': route.provider,
      'agentModel?': route.model,
      'agentReasoningEffort?': 'high',
      'persona?': TEXT,
      'toolFilter?': { allow: ['read'], deny: ['bash'] },
    },
  ],
  'subagent/model-selection-policy': [{ allowedModels: [route, { ...route, model: 'example-fast' }] }],
  'team/member': each(
    'member',
    each('phase', ['provisioning', 'active', 'failed'], {
      id: 'member-1',
      name: TEXT,
      description: '',
      provider: 'spawn',
      context: 'fork',
      'error?': TEXT,
    }),
    team,
  ),
  'team/message/delivered': [{ ...team, messageId: 'mail-1', targetId: 'member-1' }],
  'team/message/queued': each(
    'message',
    each('delivery', ['quiet', 'wakeup'], { id: 'mail-1', senderId: 'lead', targetId: 'm', senderName: '', content }),
    team,
  ),
  'team/task': each(
    'task',
    each('status', ['pending', 'in_progress', 'completed', 'deleted'], {
      id: 'task-3',
      revision: 1,
      subject: TEXT,
      description: TEXT,
      'ownerId?': 'member-1',
      blockedBy: ['task-2', 'task-1'],
      writeScopes: ['', 'src'],
    }),
    team,
  ),
  'todo/write': each('todos', [each('status', ['pending', 'in_progress', 'completed'], { content: TEXT }), []]),
  'tool-workflow/agent-end': each('outcome', ['completed', 'failed', 'cancelled'], { runId: 'run-1', seq: 70 }),
  'tool-workflow/agent-start': [{ runId: 'run-1', seq: 70, label: TEXT, 'phase?': TEXT, childId: 'worker-1' }],
  'tool-workflow/run-end': each('stopReason', ['completed', 'cancelled', 'error'], { runId: 'run-1' }),
  'tool-workflow/run-start': [{ runId: 'run-1', name: TEXT }],
  'web/deepseek-search-llm-request': [
    {
      endpoint: 'https://search.example/v1/messages',
      apiVersion: '2023-06-01',
      body: {
        model: route.model,
        max_tokens: 512,
        messages: [{ role: 'user', content: [textBlock(TEXT)] }],
        tools: [{ type: 'web_search_20250305', name: 'web_search', max_uses: 2 }],
      },
    },
  ],
  'workspace/changes': [{ turn: 1 }],
}

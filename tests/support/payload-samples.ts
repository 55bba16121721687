// A sound v0 payload for every event type and every variant within one, with each optional member present.
// References name seqs 0 and 1, so each sample belongs at seq 2 or later.

import { assistant, event, inStep, message, request, text, toolResult, user } from './rows.ts'

const route = { provider: 'p', model: 'm' }
const usage = {
  inputTokens: 1,
  outputTokens: 2,
  totalTokens: 3,
  cacheReadTokens: 0,
  cacheWriteTokens: 0,
  reasoningTokens: 1,
}
const failure = { message: 'm', code: 'c', status: 100, providerRetryAfterMs: 0.5, requestId: 'q' }
const shadowed = { shadowedRange: { start: 1, end: 0 }, shadowedSeqs: [1, 0], shadowedTokenCount: 0 }
const compaction = { compactionId: 'k', sourceCommandId: 'c' }
const retry = { retryId: 'r', ...inStep, provider: 'p', policyKey: 'k', retry: 2, delayMs: 2147483647, failure }
const dispatch = { rootCallId: 'r', parentCallId: 'r', subCallId: 's', name: 'n', arguments: { any: [1] } }
const team = { version: 1, teamId: 't' }
const instant = '2024-02-29T23:59:59.000Z'
const schedule = (more) => ({
  version: 1,
  operation: 'create',
  schedule: { id: 'i', prompt: 'p', scheduledAt: instant, ...more },
})
const goal = { id: 'g', revision: 1, objective: 'o', phase: 'active', maxGoalRounds: 1 }
const goalState = { goal, roundsStarted: 0, createdAt: 1, updatedAt: 2 }
const goalCleared = { cleared: { id: 'g', revision: 1 }, clearedAt: 3 }
const goalChange = (operation, state) => ({ kind: 'goal/change', version: 1, operation, ...state })
const reference = (inputIndex, omittedMessages) => ({
  sessionId: `s${inputIndex}`,
  label: '',
  capturedThroughSeq: inputIndex || null,
  compacted: false,
  truncated: omittedMessages > 0,
  originalMessages: 2,
  retainedMessages: 2 - omittedMessages,
  omittedMessages,
  omittedBytes: 0,
  inputIndex,
})
const size = { width: 1, height: 1 }

const blocks = [
  text(''),
  { type: 'reasoning', text: '' },
  {
    type: 'image',
    attachment: { attachmentId: 'a', mediaType: 'image/png', bytes: 0, ...size, name: '', originalDimensions: size },
  },
  { type: 'file', attachment: { attachmentId: 'a', name: '', bytes: 0 } },
  { type: 'tool-call', id: 'c', name: 'n', arguments: '' },
  { type: 'tool-result', toolCallId: 'c', content: [text('inner')], isError: false },
]

const sources = [
  { kind: 'user', rpcId: 'r', clientTimeZone: 'UTC' },
  { kind: 'model', ...route, replayState: null },
  { kind: 'tool', callId: 'c' },
  { kind: 'plugin', plugin: 'p', sections: 1, summary: 2 },
  { kind: 'plugin', plugin: 'p', form: 'snapshot', sections: [{ name: 'n', text: '' }] },
  { kind: 'plugin', plugin: 'p', form: 'notice', summary: '' },
  { kind: 'plugin', plugin: 'compact', form: 'recall', ...compaction },
  {
    kind: 'agent-instructions',
    form: 'instructions',
    changes: [{ action: 'set', scope: '', path: '', digest: '' }],
    baseline: true,
    baselineIdentity: 'b',
  },
  { kind: 'session-reference', form: 'recall', version: 1, references: [reference(0, 0), reference(1, 1)] },
  { kind: 'team-message', teamId: 't', messageId: 'm', senderId: 's', senderName: '' },
  { kind: 'goal', goalId: 'g', revision: 1, round: 1 },
  { kind: 'skill-invocation', name: 'n', form: 'instructions' },
  { kind: 'skill-catalog', form: 'catalog', entries: [{ name: 'n', description: '' }], update: true },
  ...['coordinator', 'subagent-report', 'agent-message'].map((kind) => ({ kind, form: 'relay', senderSessionId: 's' })),
  { kind: 'subagent-settled', form: 'notice', summary: '', senderSessionId: 's' },
  { kind: 'webhook', provider: 'p', source: 's', deliveryId: 'd', ruleId: 'r', form: 'notice', summary: '' },
]

const endings = [
  ...['completed', 'blocked', 'max-tokens', 'interrupted', 'from-a-plugin'].map((kind) => ({ kind })),
  ...['user', 'parent', 'disposed', 'legacy'].map((kind) => ({ kind: 'aborted', reason: { kind } })),
  { kind: 'aborted', reason: { kind: 'hook', reason: '' } },
  { kind: 'error', error: failure },
]

/** A user message of the time when goals had no event of their own. */
export function legacyGoal(operation = 'create') {
  const state = operation === 'clear' ? goalCleared : goalState
  const source = { kind: 'goal', goalId: 'g', revision: 1, round: 0, change: goalChange(operation, state) }
  return user({ content: [text(`<goal_state>${JSON.stringify(state)}</goal_state>`)], source })
}

export const payloadSamples = [
  event('agent-preset/selected', { agentPreset: '' }),
  event('agent/inbox/spliced', {
    target: 'next-step',
    start: 0,
    removedCount: 0,
    inserted: [message()],
    outcome: 'canceled',
  }),
  event('approval/asked', { id: 'i', toolName: 't', callId: 'c', reason: '' }),
  event('approval/decided', { id: 'i', outcome: 'cancelled' }),
  event('approval/policy', { policy: 'never', source: 'delegation' }),
  event('assistant/chunk', { ...inStep, chunk: { type: 'text-delta', index: 0, text: '' } }),
  event('assistant/chunk', {
    ...inStep,
    chunk: { type: 'tool-call-delta', index: 0, id: 'c', name: 'n', argumentsDelta: '' },
  }),
  event('assistant/chunk', { ...inStep, chunk: { type: 'block-start', index: 0, blockType: 'text' } }),
  event('assistant/chunk', { ...inStep, chunk: { type: 'block-end', index: 0, block: text('') } }),
  assistant({}, { usage, interrupted: true }),
  event('command/done', { commandId: 'c', kind: 'success', text: '', sourceEventSeq: 1 }),
  event('command/run', { commandId: 'c', name: 'n', args: '', source: { kind: 'user' } }),
  event('compaction/start', { ...compaction, turn: null }),
  event('compaction/end', { ...compaction, turn: 1, error: '' }),
  event('compaction/prune', shadowed),
  event('compaction/summary', {
    ...compaction,
    ...shadowed,
    ...route,
    summary: [text('')],
    maxTokens: 0,
    usage,
    rawOutput: [],
    llmStreamCall: true,
  }),
  event('feedback/record', { text: 't' }),
  event('goal/change', goalChange('create', goalState)),
  event(
    'goal/change',
    goalChange('block', {
      ...goalState,
      goal: { ...goal, phase: 'blocked', blockedReason: { code: 'c', message: 'm' } },
    }),
  ),
  event('goal/change', goalChange('clear', goalCleared)),
  event('hook/invoked', { turn: 0, point: 'p', dialect: 'codex', matcher: '', handlerId: 'h' }),
  event('hook/result', {
    turn: 0,
    point: 'p',
    handlerId: 'h',
    decision: 'd',
    exitCode: -1,
    stderrSummary: '',
    durationMs: 0,
  }),
  event('llm/retry', { ...retry, mode: 'normal', maxRetries: 2 }),
  event('llm/retry', { ...retry, mode: 'always' }),
  event('llm/retry-started', { retryId: 'r', ...inStep, retry: 1 }),
  event('model/selection', { ...route, reasoningEffort: 'high' }),
  event('permission/preset', { preset: 'p' }),
  event('plan/mode', { active: false }),
  event('request/context', { ...route, contextWindow: 1 }),
  event('request/header', { ...request().data, reason: 'series', startsSeries: true }),
  request({
    config: { ...route, reasoningEffort: 'low', temperature: -0.5, maxTokens: 1, stop: [''] },
    adapterDefaults: { reasoningEffort: true, maxTokens: true },
    system: 'P',
    tools: [{ name: 'n', description: '', parameters: {} }],
  }),
  event('sandbox/mode', { mode: 'read-only', source: 'delegation' }),
  event('schedule/change', schedule({ kind: 'at' })),
  event('schedule/change', schedule({ kind: 'after', afterSeconds: 1 })),
  event('schedule/change', schedule({ kind: 'every', everySeconds: 300 })),
  event('schedule/change', { version: 1, operation: 'delete', id: 'i' }),
  event('schedule/change', { version: 1, operation: 'dispatch', id: 'i', acceptedAt: instant }),
  event('session-log-deepseek/delivery-accepted', { sessionId: 's1', throughSeq: 1 }),
  event('session/end-seed', {}),
  event('session/title', { title: 't', messageSeqs: [], source: { kind: 'user' } }),
  event('session/title', {
    title: 't',
    messageSeqs: [0, 1],
    source: { kind: 'provider', provider: 'p', model: route },
  }),
  event('session/title-llm-request', {
    titleProvider: 'p',
    messageSeqs: [0],
    route,
    system: '',
    messages: [message({ role: 'system' })],
    maxTokens: 1,
  }),
  event('step/start', inStep),
  event('step/end', inStep),
  event('subagent/descriptor', { version: 3, provider: 'p', mode: 'one-shot', label: '' }),
  event('subagent/descriptor', {
    version: 3,
    provider: 'p',
    mode: 'continuable',
    label: 'l',
    agentProvider: 'p',
    agentModel: 'm',
    agentReasoningEffort: 'e',
    persona: 'p',
    toolFilter: { deny: ['d'] },
  }),
  event('subagent/descriptor', {
    version: 3,
    provider: 'p',
    mode: 'continuable',
    label: 'l',
    toolFilter: { allow: ['a'] },
  }),
  event('subagent/model-selection-policy', { allowedModels: [route, { provider: 'p', model: 'x' }] }),
  event('team/member', {
    ...team,
    member: { id: 'i', name: '', description: '', provider: '', context: 'fork', phase: 'failed', error: '' },
  }),
  event('team/message/delivered', { ...team, messageId: 'm', targetId: 't' }),
  event('team/message/queued', {
    ...team,
    message: { id: 'i', senderId: 's', targetId: 't', senderName: '', delivery: 'quiet', content: [text('')] },
  }),
  event('team/task', {
    ...team,
    task: {
      id: 'i',
      revision: 1,
      subject: '',
      description: '',
      status: 'deleted',
      ownerId: 'o',
      blockedBy: ['b'],
      writeScopes: [''],
    },
  }),
  event('todo/write', { todos: [{ content: '', status: 'pending' }] }),
  event('tool-workflow/agent-start', { runId: 'r', seq: 1, label: '', phase: '', childId: 'c' }),
  event('tool-workflow/agent-end', { runId: 'r', seq: 1, outcome: 'failed' }),
  event('tool-workflow/run-start', { runId: 'r', name: 'n' }),
  event('tool-workflow/run-end', { runId: 'r', stopReason: 'error' }),
  event('tool/call', { ...inStep, callId: 'c', name: 'n', arguments: '' }),
  event('tool/code-dispatch-start', dispatch),
  event('tool/code-dispatch', { ...dispatch, isError: false, content: [text('')] }),
  toolResult({ error: { name: 'n', code: 'c' }, meta: { any: [1] } }, { isError: true }),
  toolResult({ error: { name: 'n', code: 'TOOL_NOT_STARTED' } }, { isError: true }, 'interrupted-tool-result-c-7'),
  event('turn/start', { turn: 0 }),
  ...endings.map((reason) => event('turn/end', { turn: 1, reason })),
  ...blocks.map((block) => user({ content: [block] })),
  ...sources.map((source) => user({ source })),
  user({}, { surfaceOp: { op: 'replace', start: 1, end: 0 }, sourceEventSeqs: [1, 0], ignorable: true }),
  legacyGoal('create'),
  legacyGoal('clear'),
  event('web/deepseek-search-llm-request', {
    endpoint: 'e',
    apiVersion: 'v',
    body: {
      model: 'm',
      max_tokens: 1,
      messages: [{ role: 'user', content: [text('')] }],
      tools: [{ type: 'web_search_20250305', name: 'web_search', max_uses: 1 }],
    },
  }),
]

/** Shapes that only the earliest v0 logs have. */
export const earlySamples = [
  event('compact/start', { turn: null }),
  event('compact/prune', shadowed),
  event('turn/start', { turn: 1, trigger: { kind: 'user' } }),
  ...[
    { kind: 'aborted' },
    { kind: 'disposed' },
    { kind: 'error', step: 0, failure },
    { kind: 'error', step: 0, message: 'm', code: 'c' },
  ].map((reason) => event('turn/end', { turn: 1, reason })),
  request({ messagePrefix: [1] }),
  event('steering/message', { turn: 0, message: message() }, { surfaceOp: 'append' }),
  event('steering/message', { turn: 0, content: [], source: { kind: 'user' } }, { surfaceOp: 'append' }),
  event('user/message', { content: [], source: { kind: 'user' } }, { surfaceOp: 'append' }),
  event('assistant/message', { ...inStep, content: [], provenance: route }, { surfaceOp: 'append' }),
  event(
    'tool/result',
    { ...inStep, callId: 'c', content: [], isError: false },
    { surfaceOp: { op: 'replace', start: 1, end: 1 } },
  ),
]

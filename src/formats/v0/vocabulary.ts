// The event types of v0, each with the exact shape of its `data`. Later formats are written as changes to this table.

import type { Rule } from '../payload-rules/rule.ts'
import {
  boolean,
  count,
  countOrNull,
  earlier,
  integer,
  name,
  number,
  object,
  oneOf,
  opaque,
  positive,
  string,
} from '../payload-rules/scalars.ts'
import {
  agree,
  ALSO,
  compile,
  distinct,
  exactlyWhen,
  list,
  nonEmpty,
  type Shape,
  single,
  type Spec,
  variants,
} from '../payload-rules/shapes.ts'
import { type Descriptors, descriptorRule, RELEASED_DESCRIPTORS } from './descriptors.ts'
import { earlyMessages, type Messages, V0_SOURCES } from './messages.ts'
import {
  earlierSeqs,
  failure,
  goalChange,
  inStep,
  requestHeader,
  route,
  scheduleChange,
  shadowed,
  turnEndReason,
  usage,
} from './values.ts'

const LONGEST_TIMER_MS = 2 ** 31 - 1

const compaction: Shape = { compactionId: name, 'sourceCommandId?': name }
const team: Shape = { version: oneOf(1), teamId: name }
const dispatch: Shape = { rootCallId: name, parentCallId: name, subCallId: name, name }

const V0_MESSAGES = earlyMessages(V0_SOURCES)

/** The types whose shape does not depend on a format's messages. */
const PLAIN_PAYLOADS = {
  'agent-preset/selected': { agentPreset: string },
  'approval/asked': { id: name, toolName: name, 'callId?': name, 'reason?': string },
  'approval/decided': { id: name, outcome: oneOf('allowed-once', 'rejected', 'cancelled', 'unavailable') },
  'approval/policy': { policy: oneOf('ask', 'never'), 'source?': oneOf('delegation') },
  // No edge looks further into a chunk's payload than the fold into v2 has to.
  'assistant/chunk': object,
  'command/done': { commandId: name, kind: oneOf('success', 'error'), 'text?': string, 'sourceEventSeq?': earlier },
  'command/run': { commandId: name, name, 'args?': string, source: { kind: oneOf('user') } },
  'compaction/start': { ...compaction, turn: countOrNull },
  'compaction/end': { ...compaction, turn: countOrNull, 'error?': string },
  'compaction/prune': shadowed,
  'feedback/record': { text: name },
  'goal/change': goalChange,
  'hook/invoked': {
    turn: count,
    point: name,
    dialect: oneOf('claude-code', 'codex'),
    'matcher?': string,
    handlerId: name,
  },
  'hook/result': {
    turn: count,
    point: name,
    handlerId: name,
    decision: name,
    'exitCode?': integer,
    'stderrSummary?': string,
    durationMs: number('a number from 0', (duration) => duration >= 0),
  },
  'llm/retry': {
    retryId: name,
    ...inStep,
    provider: name,
    mode: oneOf('normal', 'always'),
    policyKey: name,
    retry: positive,
    'maxRetries?': positive,
    delayMs: number(`a number from 0 to ${LONGEST_TIMER_MS}`, (delay) => delay >= 0 && delay <= LONGEST_TIMER_MS),
    failure,
    [ALSO]: [
      exactlyWhen('maxRetries', 'mode', 'normal'),
      agree<{ retry: number; maxRetries?: number }>(
        'retry',
        'must not exceed maxRetries',
        ({ retry, maxRetries = retry }) => retry <= maxRetries,
      ),
    ],
  },
  'llm/retry-started': { retryId: name, ...inStep, retry: positive },
  'model/selection': { ...route, 'reasoningEffort?': name },
  'permission/preset': { preset: name },
  'plan/mode': { active: boolean },
  'request/context': { ...route, 'contextWindow?': positive },
  'request/header': {
    header: requestHeader,
    reason: oneOf('initial', 'resume', 'change', 'series'),
    'startsSeries?': oneOf(true),
  },
  'sandbox/mode': { mode: oneOf('read-only', 'workspace-write', 'danger-full-access'), 'source?': oneOf('delegation') },
  'schedule/change': scheduleChange,
  'session-log-deepseek/delivery-accepted': { sessionId: name, throughSeq: earlier },
  'session/end-seed': {},
  'session/title': {
    title: name,
    messageSeqs: list(earlier, distinct()),
    source: variants('kind', { fallback: {}, user: {}, provider: { provider: name, 'model?': route } }),
  },
  'step/start': inStep,
  'step/end': inStep,
  'subagent/model-selection-policy': {
    allowedModels: list<{ provider: string; model: string }>(
      route,
      nonEmpty,
      distinct(({ provider, model }) => `${provider}\0${model}`),
    ),
  },
  'team/member': {
    ...team,
    member: {
      id: name,
      name: string,
      description: string,
      provider: string,
      context: oneOf('fresh', 'fork'),
      phase: oneOf('provisioning', 'active', 'failed'),
      'error?': string,
    },
  },
  'team/message/delivered': { ...team, messageId: name, targetId: name },
  'team/task': {
    ...team,
    task: {
      id: name,
      revision: positive,
      subject: string,
      description: string,
      status: oneOf('pending', 'in_progress', 'completed', 'deleted'),
      'ownerId?': name,
      blockedBy: list(name),
      writeScopes: list(string),
    },
  },
  'todo/write': { todos: list({ content: string, status: oneOf('pending', 'in_progress', 'completed') }) },
  'tool-workflow/agent-start': { runId: name, seq: positive, label: string, 'phase?': string, childId: name },
  'tool-workflow/agent-end': { runId: name, seq: positive, outcome: oneOf('completed', 'failed', 'cancelled') },
  'tool-workflow/run-start': { runId: name, name },
  'tool-workflow/run-end': { runId: name, stopReason: oneOf('completed', 'cancelled', 'error') },
  'tool/call': { ...inStep, callId: name, name, arguments: string },
  'turn/start': { turn: count },
  'turn/end': { turn: count, reason: turnEndReason },
  'web/deepseek-search-llm-request': {
    endpoint: name,
    apiVersion: name,
    body: {
      model: name,
      max_tokens: positive,
      messages: list({ role: oneOf('user'), content: list({ type: oneOf('text'), text: string }, single) }, single),
      tools: list({ type: oneOf('web_search_20250305'), name: oneOf('web_search'), max_uses: positive }, single),
    },
  },
} satisfies Record<string, Spec>

export type Payloads = Record<string, Spec>

/** The table for a format with these messages. `unread` judges the values that DSH stores without reading them. */
export function payloadsWith(messages: Messages, descriptor: Rule, unread: Rule): Payloads {
  const { content } = messages
  return {
    ...PLAIN_PAYLOADS,
    'agent/inbox/spliced': {
      target: oneOf('next-turn', 'next-step'),
      start: count,
      'removedCount?': count,
      inserted: list(messages.user),
      'outcome?': oneOf('canceled'),
    },
    'assistant/message': { ...inStep, message: messages.assistant, 'usage?': usage, 'interrupted?': oneOf(true) },
    'compaction/summary': {
      ...compaction,
      ...shadowed,
      ...route,
      summary: content,
      'maxTokens?': count,
      'usage?': usage,
      'rawOutput?': content,
      'llmStreamCall?': oneOf(true),
      [ALSO]: [
        ...shadowed[ALSO],
        agree(
          'llmStreamCall',
          'needs rawOutput',
          ({ llmStreamCall, rawOutput }) => !llmStreamCall || rawOutput !== undefined,
        ),
      ],
    },
    'session/title-llm-request': {
      titleProvider: name,
      messageSeqs: earlierSeqs,
      route,
      system: string,
      messages: list(messages.anyRole),
      maxTokens: positive,
    },
    'subagent/descriptor': descriptor,
    'team/message/queued': {
      ...team,
      message: {
        id: name,
        senderId: name,
        targetId: name,
        senderName: string,
        delivery: oneOf('quiet', 'wakeup'),
        content,
      },
    },
    'tool/code-dispatch-start': { ...dispatch, arguments: unread },
    'tool/code-dispatch': { ...dispatch, arguments: unread, isError: boolean, content },
    'tool/result': { ...inStep, message: messages.tool, 'error?': { name, code: name }, 'meta?': unread },
    'user/message': messages.user,
  }
}

export function v0Payloads(descriptors: Descriptors): Payloads {
  return payloadsWith(V0_MESSAGES, descriptorRule(descriptors), opaque)
}

/** Gives the rule of an event type, or nothing for one that the table lacks. */
export type RuleOf = (type: string) => Rule | undefined

/** Each rule is compiled when a log first needs it, which keeps start-up short. */
export function rulesOf(payloads: Payloads, toSpec = (payload: Spec, _type: string): Spec => payload): RuleOf {
  const rules = new Map<string, Rule>()
  return (type) => {
    const known = rules.get(type)
    if (known || typeof type !== 'string' || !Object.hasOwn(payloads, type)) return known
    const rule = compile(toSpec(payloads[type] as Spec, type))
    rules.set(type, rule)
    return rule
  }
}

/** The same in v1. */
export const V0_EVENT_TYPES: ReadonlySet<string> = new Set(Object.keys(v0Payloads(RELEASED_DESCRIPTORS)))

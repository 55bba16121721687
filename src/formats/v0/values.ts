// The values that several v0 payloads share. Messages and their sources are in `messages.ts`.

import { flaw, type Rule } from '../payload-rules/rule.ts'
import {
  count,
  earlier,
  mustBe,
  name,
  number,
  object,
  oneOf,
  positive,
  string,
  wholeNumber,
} from '../payload-rules/scalars.ts'
import { agree, ALSO, distinct, exactlyWhen, list, nonEmpty, type Shape, variants } from '../payload-rules/shapes.ts'

export const inStep: Shape = { turn: count, step: count }

export const route: Shape = { provider: name, model: name }

export const usage: Shape = {
  inputTokens: count,
  outputTokens: count,
  'totalTokens?': count,
  'cacheReadTokens?': count,
  'cacheWriteTokens?': count,
  'reasoningTokens?': count,
}

export const failure: Shape = {
  message: name,
  code: name,
  'status?': wholeNumber(100, 599),
  'providerRetryAfterMs?': number('a number above 0', (delay) => delay > 0),
  'requestId?': name,
}

export const turnEndReason = variants(
  'kind',
  {
    completed: {},
    blocked: {},
    'max-tokens': {},
    interrupted: {},
    error: { error: failure },
    aborted: { reason: variants('kind', { user: {}, parent: {}, disposed: {}, legacy: {}, hook: { reason: string } }) },
  },
  name,
)

export const requestHeader: Shape = {
  config: {
    ...route,
    'reasoningEffort?': name,
    'temperature?': number(),
    'maxTokens?': positive,
    'stop?': list(string),
  },
  'adapterDefaults?': { 'reasoningEffort?': oneOf(true), 'maxTokens?': oneOf(true) },
  'system?': string,
  'tools?': list({ name, description: string, parameters: object }),
  [ALSO]: [
    agree<{ config: object; adapterDefaults?: object }>(
      'adapterDefaults',
      'names a setting that config does not have',
      ({ config, adapterDefaults = {} }) => Object.keys(adapterDefaults).every((key) => Object.hasOwn(config, key)),
    ),
  ],
}

export const earlierSeqs = list(earlier, distinct(), nonEmpty)

export const shadowed = {
  shadowedRange: { start: earlier, end: earlier },
  shadowedSeqs: earlierSeqs,
  shadowedTokenCount: count,
  [ALSO]: [
    agree<{ shadowedRange: { start: number; end: number }; shadowedSeqs: number[] }>(
      'shadowedRange',
      'must be the first and last of shadowedSeqs',
      ({ shadowedRange: { start, end }, shadowedSeqs }) => start === shadowedSeqs[0] && end === shadowedSeqs.at(-1),
    ),
  ],
} satisfies Shape

const goalRevision: Shape = { id: name, revision: positive }
const goalEnvelope: Shape = { kind: oneOf('goal/change'), version: oneOf(1) }
const goalUpdate: Shape = {
  ...goalEnvelope,
  goal: {
    ...goalRevision,
    objective: name,
    phase: oneOf('active', 'paused', 'blocked', 'complete'),
    maxGoalRounds: positive,
    'blockedReason?': { code: name, message: name },
    [ALSO]: [exactlyWhen('blockedReason', 'phase', 'blocked')],
  },
  roundsStarted: count,
  createdAt: count,
  updatedAt: count,
}

export const goalChange = variants('operation', {
  create: goalUpdate,
  edit: goalUpdate,
  pause: goalUpdate,
  resume: goalUpdate,
  complete: goalUpdate,
  block: goalUpdate,
  clear: { ...goalEnvelope, cleared: goalRevision, clearedAt: count },
})

const scheduleId: Rule = (value, seq) =>
  name(value, seq) ??
  ((value as string).trim() === value ? undefined : flaw('invalid-value', 'must not start or end with white space'))

const instant: Rule = (value) =>
  typeof value === 'string' && /^(?!0000)\d{4}-/.test(value) && new Date(value).toJSON() === value
    ? undefined
    : mustBe('a real UTC time written as YYYY-MM-DDTHH:MM:SS.mmmZ', value)

const schedule: Shape = { id: scheduleId, prompt: name, scheduledAt: instant }

export const scheduleChange = variants('operation', {
  create: {
    version: oneOf(1),
    schedule: variants('kind', {
      at: schedule,
      after: { ...schedule, afterSeconds: positive },
      every: { ...schedule, everySeconds: wholeNumber(300) },
    }),
  },
  delete: { version: oneOf(1), id: scheduleId },
  dispatch: { version: oneOf(1), id: scheduleId, 'acceptedAt?': instant },
})

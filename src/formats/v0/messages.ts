// Messages as v0 defines them: content blocks, sources, and the early form in which a goal rode on a user message.

import { util } from '../../base/builtins.ts'
import { membersOf } from '../kernel/json.ts'
import type { JsonObject } from '../kernel/model.ts'
import type { Rule } from '../payload-rules/rule.ts'
import { anything, boolean, count, countOrNull, name, oneOf, positive, string } from '../payload-rules/scalars.ts'
import {
  agree,
  ALSO,
  compile,
  distinct,
  exactlyWhen,
  list,
  nonEmpty,
  onlyWhen,
  type Shape,
  variants,
} from '../payload-rules/shapes.ts'
import { goalChange, route } from './values.ts'

/** `toRule` decides whether its objects may have further members. */
export function imageAttachment(toRule: (shape: Shape) => Rule): Rule {
  const size: Shape = { width: positive, height: positive }
  return toRule({
    attachmentId: name,
    mediaType: oneOf('image/png', 'image/jpeg', 'image/webp', 'image/gif'),
    bytes: count,
    ...size,
    'name?': string,
    'originalDimensions?': toRule(size),
  })
}

/** A list of blocks, and one block. `otherType` judges the type of a block that is not listed, at any depth. */
export function contentRules(otherType: Rule, moreTypes: Record<string, Shape> = {}): { block: Rule; content: Rule } {
  const content = list((value, seq) => block(value, seq))
  const block: Rule = variants(
    'type',
    {
      text: { text: string },
      reasoning: { text: string },
      image: { attachment: imageAttachment(compile) },
      'tool-call': { id: name, name, arguments: string },
      'tool-result': { toolCallId: name, content, 'isError?': boolean },
      ...moreTypes,
    },
    otherType,
  )
  return { block, content }
}

/** Without a form, DSH does not look at `sections` or `summary`. */
function withForm(rule: Rule<JsonObject>): Rule<JsonObject> {
  return (source, seq) => (source.form === undefined ? undefined : rule(source, seq))
}

const relay: Shape = { form: oneOf('relay'), senderSessionId: name }
const notice: Shape = { form: oneOf('notice'), summary: string }

type SessionReference = Record<
  'originalMessages' | 'retainedMessages' | 'omittedMessages' | 'omittedBytes' | 'inputIndex',
  number
> & {
  sessionId: string
  truncated: boolean
}

/** `more` holds the members that a later format adds to each reference. */
export function sessionReference(more: Shape = {}): Shape {
  const reference: Shape = {
    sessionId: name,
    label: string,
    capturedThroughSeq: countOrNull,
    compacted: boolean,
    truncated: boolean,
    originalMessages: count,
    retainedMessages: count,
    omittedMessages: count,
    omittedBytes: count,
    inputIndex: count,
    ...more,
    [ALSO]: [
      agree<SessionReference>(
        'omittedMessages',
        'and retainedMessages must add up to originalMessages',
        (each) => each.omittedMessages === each.originalMessages - each.retainedMessages,
      ),
      agree<SessionReference>(
        'truncated',
        'must be true exactly when a message or a byte was omitted',
        (each) => each.truncated === (each.omittedMessages > 0 || each.omittedBytes > 0),
      ),
    ],
  }
  return {
    form: oneOf('recall'),
    version: oneOf(1),
    references: list<SessionReference>(
      reference,
      nonEmpty,
      distinct(({ sessionId }) => sessionId),
    ),
    [ALSO]: [
      agree<{ references: SessionReference[] }>(
        'references',
        'must each have their position as inputIndex',
        ({ references }) => references.every(({ inputIndex }, index) => inputIndex === index),
      ),
    ],
  }
}

export const V0_SOURCES = {
  user: { 'rpcId?': name, 'clientTimeZone?': name },
  model: { ...route, 'replayState?': anything },
  tool: { callId: name },
  plugin: {
    plugin: name,
    'form?': oneOf('instructions', 'catalog', 'snapshot', 'notice', 'relay', 'recall'),
    'sections?': anything,
    'summary?': anything,
    'compactionId?': name,
    'sourceCommandId?': name,
    [ALSO]: [
      exactlyWhen('compactionId', 'plugin', 'compact'),
      onlyWhen('sourceCommandId', 'plugin', 'compact'),
      withForm(exactlyWhen('sections', 'form', 'snapshot', list({ name, text: string }))),
      withForm(exactlyWhen('summary', 'form', 'notice', string)),
    ],
  },
  'agent-instructions': {
    form: oneOf('instructions'),
    changes: list({ action: oneOf('set', 'replace', 'remove'), scope: string, path: string, 'digest?': string }),
    'baseline?': oneOf(true),
    'baselineIdentity?': name,
  },
  'session-reference': sessionReference(),
  'team-message': { teamId: name, messageId: name, senderId: name, senderName: string },
  goal: { goalId: name, revision: positive, round: positive },
  'skill-invocation': { name, form: oneOf('instructions') },
  'skill-catalog': { form: oneOf('catalog'), entries: list({ name, description: string }), 'update?': oneOf(true) },
  coordinator: relay,
  'subagent-report': relay,
  'subagent-settled': { ...notice, senderSessionId: name },
  webhook: { ...notice, provider: name, source: name, deliveryId: name, ruleId: name },
} satisfies Record<string, Shape>

/** The rules of a format's messages, by who speaks, and of the content that they share. */
export interface Messages {
  content: Rule
  user: Rule
  assistant: Rule
  tool: Rule
  anyRole: Rule
}

export function messageRules(content: Rule, source: Rule): Messages {
  const message = (role: Rule, more: Shape): Rule => compile({ id: name, role, content, ...more })
  return {
    content,
    user: message(oneOf('user'), { source }),
    anyRole: message(oneOf('system', 'user', 'assistant'), { source }),
    assistant: message(oneOf('assistant'), { source: variants('kind', { model: V0_SOURCES.model }) }),
    tool: message(oneOf('user'), {
      source: variants('kind', { tool: V0_SOURCES.tool }),
      [ALSO]: [
        agree<{ content: JsonObject[]; source: JsonObject }>(
          'content',
          "must be one tool-result block with the source's callId",
          ({ content: [block, extra], source: { callId } }) =>
            !extra && block?.type === 'tool-result' && block.toolCallId === callId,
        ),
      ],
    }),
  }
}

/** The goal change that an early user message carries in its source, if it does. */
export function legacyGoalChange(message: unknown): unknown {
  const source = membersOf(membersOf(message).source)
  return source.kind === 'goal' ? source.change : undefined
}

interface GoalSource {
  goalId: string
  revision: number
  change: JsonObject & Partial<Record<'goal' | 'cleared', JsonObject>>
}

const legacyGoalMessage = compile({
  id: name,
  role: oneOf('user'),
  content: anything,
  source: {
    ...V0_SOURCES.goal,
    kind: anything,
    round: oneOf(0),
    change: goalChange,
    [ALSO]: [
      agree<GoalSource>('change', "must be about the source's goalId and revision", ({ goalId, revision, change }) => {
        const goal = membersOf(change.goal ?? change.cleared)
        return goal.id === goalId && goal.revision === revision
      }),
    ],
  },
  [ALSO]: [
    agree<{ content: unknown; source: GoalSource }>(
      'content',
      "must be the text form of the source's change",
      (message) => {
        const { cleared, clearedAt, goal, roundsStarted, createdAt, updatedAt } = message.source.change
        const state = JSON.stringify({ cleared, clearedAt, goal, roundsStarted, createdAt, updatedAt })
        return util.isDeepStrictEqual(message.content, [{ type: 'text', text: `<goal_state>${state}</goal_state>` }])
      },
    ),
  ],
})

/** Messages before v2: any block type and source kind passes, and a user message may carry a goal change. */
export function earlyMessages(sources: Record<string, Shape>): Messages {
  const messages = messageRules(contentRules(name).content, variants('kind', sources, name))
  return {
    ...messages,
    user: (value, seq) => (legacyGoalChange(value) === undefined ? messages.user : legacyGoalMessage)(value, seq),
  }
}

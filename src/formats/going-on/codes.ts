// Why DSH cannot go on with a log that opens. Each hint tells the author of the event what to write instead.

import type { CodeFacts } from '../kernel/codes.ts'

/** `stuck` is certain, `route` is certain with DSH's DeepSeek adapter, and `likely` depends on the profile or the API. */
export type Grade = 'stuck' | 'route' | 'likely'

type GradedFacts = CodeFacts & { grade: Grade }

const stuck = (meaning: string, hint: string): GradedFacts => ({ grade: 'stuck', intact: true, meaning, hint })
const route = (meaning: string, hint: string): GradedFacts => ({
  ...stuck(meaning, `${hint} If another model adapter is in use, pass --model-adapter other (modelAdapter in code).`),
  grade: 'route',
})
const likely = (meaning: string, hint: string): GradedFacts => ({
  ...stuck(meaning, hint),
  grade: 'likely',
  severity: 'warning',
})

export const USE_THE_INBOX =
  'A plugin should call agent.inject(message), which queues the message until DSH has written the system prompt. An importer should start the first step with a system/message, which may be empty.'
const KEEP_PAIRS = 'A replacement must cover a tool call and all its results, or none of them.'

export const GOING_ON_CODES = {
  'message-before-head': stuck(
    'The first message is no system message. The next turn adds one, and v4 then refuses the log. A warning at v3.',
    `Do not send a message in this session. ${USE_THE_INBOX}`,
  ),
  'inbox-splice-invalid': stuck(
    'An inbox splice does not fit the queue that it changes, so DSH cannot rebuild the inbox.',
    'Change the inbox only through the agent, such as with agent.inject(message). A tool that copies or trims a log must keep every splice, or none.',
  ),
  'inbox-id-repeated': stuck(
    'Two messages with one id wait in the inbox at the same time, so DSH cannot rebuild it.',
    'Give each queued message a new id, as createUserMessage does.',
  ),
  'queued-message-invalid': stuck(
    'A message waits in the inbox, and the log is refused once the next turn has taken it.',
    'Do not send a message in this session. Make queued messages with createUserMessage({ content, source }).',
  ),
  'next-turn-refused': stuck(
    'The log is refused once DSH has closed the open turn and added the next.',
    'Do not open this session in DSH. Replace an old tool result only while no call with the same id is waiting.',
  ),
  'request-tools-invalid': stuck(
    'The tools of a request header are no list of tools, so DSH cannot build any request.',
    'Write header.tools as an array of tool objects, or leave it out.',
  ),
  'content-not-sendable': route(
    "A visible message has a block that DSH's DeepSeek adapter cannot send.",
    'Write a flat array of text, image and file blocks, with images only in user messages and tool results. Put data of your own in a text block.',
  ),
  'visible-call-repeated': route(
    'Assistant messages that follow each other have two tool calls with one id.',
    'Give each tool call an id of its own.',
  ),
  'visible-result-without-call': route(
    'A visible tool result does not come just after its call.',
    `${KEEP_PAIRS} Write no assistant message between them.`,
  ),
  'visible-call-without-result': route(
    'A visible tool call is not followed by its result.',
    `${KEEP_PAIRS} Write no assistant message between them.`,
  ),
  'content-needs-v4': likely(
    "A visible message has a block that DSH's DeepSeek adapter refuses at v3, and accepts from v4 on.",
    'Upgrade DSH. Keep reasoning and tool calls out of user messages, and write arguments as a JSON object.',
  ),
  'instruction-not-sendable': likely(
    'A visible system or developer message has a block other than text, or a later system message has only empty text.',
    'Write only text blocks that are not empty. To say nothing, write content: [].',
  ),
  'instruction-misplaced': likely(
    'A later system or developer message has no user message or tool result before the next assistant message.',
    'Write it in a step that also has a user message, or that follows a tool result.',
  ),
  'lone-surrogate': likely(
    'A visible message has half of a character. The model API is reported to refuse every such request.',
    'Cut text between characters, or call toWellFormed() on it after cutting.',
  ),
  'block-incomplete': likely(
    "A message, even a replaced one, has a block that DSH's token meter cannot measure.",
    'Write no null block. Give text and reasoning blocks a string in text, and tool calls a string in name and arguments.',
  ),
  'shadow-price-mismatch': likely(
    "A replacement covers another range than the summary or prune just before it, which DSH's token meter refuses.",
    'Write the same two seqs in shadowedRange and in the surfaceOp of the next event.',
  ),
  'usage-invalid': likely(
    "A usage has a token count that is missing or no whole number, which DSH's token meter refuses.",
    'Write inputTokens and outputTokens as whole numbers from 0, or leave the usage out.',
  ),
  'context-window-invalid': likely(
    "The last request/context has a context window that DSH's token meter refuses.",
    'Write contextWindow as a whole number from 1, or leave it out.',
  ),
  'todos-invalid': likely(
    "The current todo list has a form that DSH's todo tool refuses.",
    'Write todos as null, or as objects with a string content and a status of pending, in_progress or completed.',
  ),
  'plan-state-invalid': likely(
    "The plan mode, or a plan command, has a form that DSH's plan mode refuses.",
    'Write active as true or false, and the args of the command as one string.',
  ),
  'cwd-missing': likely(
    "The header has no cwd, so DSH's web host does not find the session.",
    'Create the session with an absolute cwd.',
  ),
  'message-id-repeated': likely(
    "Two appended messages have one id. DSH's web client up to 0.1.5 then shows no history.",
    'Give each message a new id, as createUserMessage does.',
  ),
  'descriptor-inherited': likely(
    "A subagent's only descriptor is in the part that it inherited. DSH is reported to list such a child as damaged.",
    'Append the subagent/descriptor after the child is created. Do not put it in the seed.',
  ),
} satisfies Record<string, GradedFacts>

export type GoingOnCode = keyof typeof GOING_ON_CODES

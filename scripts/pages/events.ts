// The text of docs/events.md, from the vocabulary of each format.

import { referenceCatalog } from '../../src/formats/reference.ts'
import { LATEST_V4 } from '../../src/formats/v4/dialect.ts'

const MEANINGS: Record<string, Record<string, string>> = {
  'Turns and steps': {
    'turn/start': 'A turn begins. Turns count from 1',
    'turn/end': 'The turn ends, with a reason',
    'step/start': 'A step begins. Steps count from 1 in each turn',
    'step/end': 'The step ends',
    'session/end-seed': 'The events that the session started with end here. In a fork, those are the inherited ones',
    'agent/inbox/spliced': 'Messages enter or leave the inbox',
  },
  Messages: {
    'system/message': 'The system prompt. It must be the first message',
    'developer/message': 'Instructions in the middle of a conversation, such as a changed list of tools',
    'user/message': 'A message from a person or a plugin',
    'assistant/message': "The model's reply. From v2 on, it holds its own stream",
    'tool/result': 'The result of a tool call',
  },
  'The model': {
    'request/header': 'The model settings and tools for the next requests',
    'request/context': 'The model in use, and the size of its context window',
    'assistant/chunk': 'One piece of a streamed reply',
    'assistant/attempt': 'A streamed reply that did not become a message',
    'llm/retry': 'A failed request will be sent again',
    'llm/retry-started': 'That retry begins',
    'model/selection': 'A model is chosen',
  },
  Tools: {
    'tool/call': 'DSH starts a tool call that the model asked for',
    'tool/code-dispatch-start': 'Code that the model wrote calls a tool',
    'tool/code-dispatch': 'The result of that call',
    'tool/ptc-dispatch-start': 'The later name of `tool/code-dispatch-start`',
    'tool/ptc-dispatch': 'The later name of `tool/code-dispatch`',
    'approval/asked': 'A tool call waits for approval',
    'approval/decided': 'The answer to that question',
    'hook/invoked': 'A hook starts',
    'hook/result': 'What the hook decided',
    'command/run': 'The user runs a command',
    'command/done': 'The command ends',
    'web/deepseek-search-llm-request': 'The request behind a web search',
  },
  'A shorter context': {
    'compaction/start': 'A compaction begins',
    'compaction/summary': 'The summary, and the messages that it stands for',
    'compaction/end': 'The compaction ends',
    'compaction/prune': 'A long tool result is about to be replaced by a short one',
    'image/offload': 'The model no longer gets some earlier images',
  },
  'Other agents': {
    'subagent/descriptor': 'In a child: how it was started',
    'subagent/catalog': 'In a parent: one of its children',
    'subagent/model-selection-policy': 'The models that children may use',
    'team/member': 'The state of a team member',
    'team/task': "The state of a team's task",
    'team/message/queued': 'A message between members waits',
    'team/message/delivered': 'That message has arrived',
    'tool-workflow/run-start': 'A workflow begins',
    'tool-workflow/run-end': 'The workflow ends',
    'tool-workflow/agent-start': 'An agent of the workflow begins',
    'tool-workflow/agent-end': 'That agent ends',
  },
  'Settings and state': {
    'session/title': 'The title of the session',
    'session/title-llm-request': 'The request that asks a model for a title',
    'agent-preset/selected': 'An agent preset is chosen',
    'permission/preset': 'A permission preset is chosen',
    'approval/policy': 'Whether DSH asks for approval',
    'sandbox/mode': 'What tools may write',
    'plan/mode': 'Plan mode starts or stops',
    'todo/write': 'The whole todo list',
    'goal/change': 'A goal changes',
    'schedule/change': 'A schedule changes',
    'feedback/record': "The user's feedback on the session",
    'feedback/message-put': 'A rating of one message',
    'feedback/message-delete': 'That rating is removed',
    'deliverables/presented': 'Files are presented to the user',
    'workspace/changes': 'Changes in the workspace',
    'session-log-deepseek/delivery-accepted': 'DeepSeek has received the log up to a seq',
  },
}

const typesAt = (version: 1 | 2 | 3 | 4): ReadonlySet<string> =>
  referenceCatalog(version).sessionFormatCatalog.parts.eventTypes!

/** Formats v0 and v1 have the same types. */
const VOCABULARIES = ([1, 1, 2, 3, 4] as const).map(typesAt)

function row([type, meaning]: [string, string]): string {
  const versions = VOCABULARIES.flatMap((types, version) => (types.has(type) ? `v${version}` : []))
  if (versions.length === 0) throw new Error(`No format has the event type ${type}.`)
  return `| \`${type}\` | ${[...new Set([versions[0], versions.at(-1)])].join(' to ')} | ${meaning} |\n`
}

function section([title, meanings]: [string, Record<string, string>]): string {
  return `## ${title}\n\n| Type | Formats | Records |\n| --- | --- | --- |\n${Object.entries(meanings).map(row).join('')}`
}

const described = new Set(Object.values(MEANINGS).flatMap((meanings) => Object.keys(meanings)))
const undescribed = VOCABULARIES.flatMap((types) => [...types]).find((type) => !described.has(type))
if (undescribed) throw new Error(`Say what ${undescribed} records, in scripts/pages/events.ts.`)

const later = [...LATEST_V4.eventTypes].filter((type) => !described.has(type)).map((type) => `\`${type}\``)

export const eventsPage = `# Logs and event types

<!-- Written by \`npm run pages\` from the vocabularies in src/formats/. -->

A log has one JSON object on each line. The first line is the header. Every other line is an event.

\`\`\`jsonl
{"type":"session","version":4,"id":"demo","createdAt":1767225600000,"cwd":"/srv/app","isSeeded":false,"delegationDepth":0}
{"type":"turn/start","seq":0,"time":1767225600001,"data":{"turn":1}}
{"type":"turn/end","seq":1,"time":1767225600002,"data":{"turn":1,"reason":{"kind":"completed"}}}
\`\`\`

| Member of an event | Is |
| --- | --- |
| \`type\` | One of the types below |
| \`seq\` | Its number. Events count from 0, with no gap |
| \`time\` | Milliseconds since 1970 |
| \`data\` | The payload, which depends on the type |
| \`surfaceOp\` | Only on messages: \`"append"\`, or the range of earlier messages that this one replaces |
| \`sourceEventSeqs\` | The earlier events that this one comes from |
| \`ignorable\` | \`true\` lets a DSH that does not know the type pass over the event |

[The corpus](../corpus/README.md) has whole logs of every format.

${Object.entries(MEANINGS).map(section).join('\n')}
## Later releases

[Some releases after 0.2.0](audit.md#whose-verdict) also accept these in v4: ${later.join(', ')}.
`

// The words of DSH's formats. They are public, so a fixture may keep them. Whatever is not listed here is replaced.

import { REPAIR_TEXT } from '../../formats/log-rules/relationships/dialect.ts'
import { V0_SOURCES } from '../../formats/v0/messages.ts'
import { V0_EVENT_TYPES } from '../../formats/v0/vocabulary.ts'
import { LATEST_V4 } from '../../formats/v4/dialect.ts'
import { KIND_OF_PLUGIN } from '../../formats/v4/rewrite-sources.ts'
import { TOOLS_TOKEN } from '../gate/fixtures/materialize.ts'

export const PREFIX_TOKEN = '{{messagePrefix}}'

const words = (text: string): string[] => text.trim().split(/\s+/)

export const PACKED_TYPES = words('text-chunks reasoning-chunks tool-call-chunks')
/** DSH looks some names up in plain objects, and so treats these apart. */
const INHERITED = Object.getOwnPropertyNames(Object.prototype)

export const ROW_TYPES: ReadonlySet<unknown> = new Set([
  ...V0_EVENT_TYPES,
  ...LATEST_V4.eventTypes,
  ...PACKED_TYPES,
  ...words('session steering/message request/header-delta mode/set'),
  ...words('compact/start compact/summary compact/end compact/prune'),
])

const BLOCK_TYPES = words('text reasoning image file tool-call tool-result tool-addition tool-removal')
const CHUNK_TYPES = words('chunk block-start block-end text-delta reasoning-delta tool-call-delta usage finish')
const PLUGINS = [...KIND_OF_PLUGIN.keys(), 'dsh-tool-skill']
const TOOLS = words(`
  ask_user_question bash cordis_define cordis_inspect cordis_inspect_query cordis_inspect_self cordis_mount cordis_run
  cordis_undefine cordis_unmount create_goal edit exit_plan_mode get_goal glob grep job_kill job_output list_agents lsp
  pwsh read read_image report run_code send_message session_event_read skill str_replace_editor subagent subagent_codex
  subagent_fork terminal_close terminal_list terminal_open terminal_read terminal_send terminal_signal todo_write
  update_goal web_fetch web_search workflow write`)
const SANDBOX_MODES = words('read-only workspace-write danger-full-access')

/** By the name of a member, the strings that it may keep. */
const VALUES = new Map(
  Object.entries({
    action: words('set replace remove'),
    agentPreset: words('code ptc minimal standard'),
    blockType: BLOCK_TYPES,
    code: words(`
      ABORTED ABORTED_BEFORE_DISPATCH AUTH CONTEXT_WINDOW_EXCEEDED EMPTY_RESPONSE RATE_LIMIT TOOL_NOT_STARTED
      TOOL_OUTCOME_UNKNOWN UNKNOWN`),
    context: words('fresh fork'),
    decision: words('allow ask block pass'),
    delivery: words('quiet wakeup'),
    dialect: words('claude-code codex'),
    form: words('instructions catalog snapshot notice relay recall'),
    kind: [
      ...Object.keys(V0_SOURCES),
      ...KIND_OF_PLUGIN.values(),
      ...words(`
        system-prompt tool-registry fallback provider message success error completed blocked max-tokens interrupted
        aborted forked parent disposed legacy hook stop tool-calls goal/change at after every`),
    ],
    mediaType: words('image/png image/jpeg image/webp image/gif'),
    messagePrefix: [PREFIX_TOKEN],
    mode: [...SANDBOX_MODES, ...words('normal always one-shot continuable unknown external')],
    name: [...TOOLS, ...words('compact goal permission plan ToolNotStartedError ToolOutcomeUnknownError')],
    op: ['replace'],
    operation: words('create edit pause resume complete block clear delete dispatch'),
    origin: LATEST_V4.origins,
    outcome: words('allowed-once rejected cancelled canceled unavailable completed failed'),
    phase: words('provisioning active failed paused blocked complete'),
    plugin: PLUGINS,
    point: words('PreToolUse PostToolUse UserPromptSubmit Stop'),
    policy: words('ask never'),
    preset: SANDBOX_MODES,
    provider: words('deepseek deepseek-official spawn fork'),
    rating: words('positive negative'),
    reason: words('initial resume change series fallback'),
    reasoningEffort: words('off low medium high max'),
    role: words('system developer user assistant tool'),
    source: ['delegation'],
    state: words('active retired'),
    status: words('pending in_progress completed deleted'),
    stopReason: words('completed cancelled error'),
    surfaceOp: ['append'],
    target: words('next-turn next-step'),
    tools: [TOOLS_TOKEN],
    type: [...ROW_TYPES, ...BLOCK_TYPES, ...CHUNK_TYPES, ...INHERITED, 'web_search_20250305'],
  }).map(([name, values]) => [name, new Set<unknown>(values)]),
)

/** These name a tool too, and the rules compare them with a `name`. */
const TOOL_NAME_KEYS = new Set(words('toolName tools allow deny'))
const INSTANT_KEYS = new Set(words('scheduledAt acceptedAt'))
const INSTANT = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/

const GOAL_NUMBERS = 'version roundsStarted createdAt updatedAt clearedAt'

/**
 * The members whose numbers are positions, counts and clocks, by what holds them: a `row`, the data of an event type,
 * the JSON in a `framed` text, or a member of that name.
 */
const NUMBERS = new Map(
  Object.entries({
    row: 'version createdAt delegationDepth seedLength seq seq0 time time0 sourceEventSeqs',
    framed: `seq ${GOAL_NUMBERS}`,

    'agent/inbox/spliced': 'start removedCount',
    'assistant/attempt assistant/chunk assistant/message system/message step/start step/end tool/call tool/result':
      'turn step',
    'llm/retry-started': 'turn step retry',
    'turn/start turn/end steering/message hook/invoked workspace/changes': 'turn',
    'compact/start compact/end compaction/start compaction/end': 'turn',
    'compact/prune compaction/prune': 'shadowedSeqs shadowedTokenCount',
    'compact/summary compaction/summary': 'shadowedSeqs shadowedTokenCount maxTokens',
    'command/done': 'sourceEventSeq',
    'developer/message': 'turn step headerSeq',
    'goal/change change': GOAL_NUMBERS,
    'hook/result': 'turn exitCode durationMs',
    'job/registered job/settled': 'startedAt finishedAt',
    'llm/retry': 'turn step retry maxRetries delayMs',
    'request/context': 'contextWindow',
    'schedule/change subagent/descriptor team/member team/task team/message/queued team/message/delivered': 'version',
    'session-log-deepseek/delivery-accepted': 'throughSeq sessionFormatVersion',
    'session/title': 'messageSeqs',
    'session/title-llm-request': 'messageSeqs maxTokens',
    'subagent/catalog': 'version childCreatedAt',
    'tool-workflow/agent-start tool-workflow/agent-end': 'seq',
    [PACKED_TYPES.join(' ')]: 'turn step index dt',

    'attachment originalDimensions': 'bytes width height',
    body: 'max_tokens',
    chunk: 'index',
    config: 'temperature maxTokens',
    'error failure': 'status providerRetryAfterMs',
    'goal cleared task': 'revision maxGoalRounds',
    item: 'createdAt updatedAt',
    reason: 'step',
    references: `
      capturedFormatVersion capturedThroughSeq inputIndex omittedBytes omittedMessages originalMessages retainedMessages`,
    schedule: 'afterSeconds everySeconds',
    sections: 'order contentIndex noticeIndex',
    'shadowedRange surfaceOp': 'start end startSeq endSeq',
    source: 'revision round version',
    stream: 'time time0 index dt',
    targets: 'seq imageIndexes',
    tools: 'max_uses',
    usage: 'inputTokens outputTokens totalTokens cacheReadTokens cacheWriteTokens reasoningTokens',
  }).flatMap(([holders, keys]) => words(holders).map((holder) => [holder, words(keys)] as const)),
)

/** The formats define these members, but not what is in them. */
const OPAQUE_KEYS = new Set([...words('arguments meta parameters replayState blocks response length'), ...INHERITED])

const KEYS = new Set([
  ...VALUES.keys(),
  ...TOOL_NAME_KEYS,
  ...INSTANT_KEYS,
  ...[...NUMBERS.values()].flat(),
  ...OPAQUE_KEYS,
  ...words(`
    active adapterDefaults agentModel agentProvider agentReasoningEffort allowedModels apiVersion args argumentsDelta
    attachment attachmentId baseline baselineIdentity block blockedBy blockedReason body callId cause change changes
    childId chunk cleared clientTimeZone commandId compacted compactionId complete config content cwd data deferLoading
    deliveryId description detail digest endpoint entries error failure files goal goalId handlerId header id ignorable
    inherited inserted interrupted isError isSeeded item jobId label llmStreamCall matcher member message messageId
    messages model note objective offloaded originalDimensions owner ownerId parentCallId parentSession parentSource path
    persona policyKey producerReported prompt provenance rawOutput references requestId reset retryId rootCallId route
    rpcId ruleId runId schedule scope sections senderId senderName senderSessionId sessionId shadowedRange
    sourceCommandId startsSeries stderrSummary stop stream subCallId subject summary system targetId targets task teamId
    text texts title titleProvider todos tool toolCall toolCallId toolFilter trigger truncated update usage writeScopes`),
])

/** By the name of the member that holds an object, the object's member that says what it is. */
export const TAG_KEYS: ReadonlyMap<string, string> = new Map([
  ...words('content summary rawOutput block chunk stream').map((name) => [name, 'type'] as const),
  ...words('source reason trigger').map((name) => [name, 'kind'] as const),
])

export function isFormatKey(key: string): boolean {
  return KEYS.has(key)
}

/** Whether the formats say what a member of this name holds. */
export function isDescribed(key: string): boolean {
  return KEYS.has(key) && !OPAQUE_KEYS.has(key)
}

/** Whether a member of this name, in an object that the formats describe, may keep this value. */
export function isFormatValue(name: string, value: unknown): boolean {
  if (INSTANT_KEYS.has(name)) return INSTANT.test(value as string)
  return VALUES.get(name)?.has(value) || (TOOL_NAME_KEYS.has(name) && isFormatValue('name', value))
}

export function isFormatNumber(holder: string, name: string): boolean {
  return NUMBERS.get(holder)?.includes(name) === true
}

/** The sentences of DSH that a rule compares exactly. */
export function isFormatText(text: string): boolean {
  return text === REPAIR_TEXT
}

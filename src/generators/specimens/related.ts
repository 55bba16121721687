// Every form of the events that stand in a relationship, each with no more around it than the formats demand.

import type { JsonObject } from '../../formats/kernel/model.ts'
import {
  assistantMessage,
  attachmentBlock,
  contextNames,
  contextSource,
  producerSource,
  replacing,
  route,
  systemMessage,
  textBlock,
  toolMessage,
} from '../messages.ts'
import { writeScene } from '../scenes.ts'
import type { StoryLog } from '../story-log.ts'
import { shadowing, writeToolCall } from '../tool-calls.ts'
import { anyJson, content, failure, image, TEXT, turnEndings, usage } from './payloads.ts'

export type Specimen = (log: StoryLog) => void

const tool = { name: 'read', description: TEXT, parameters: { type: 'object', default: anyJson } }
const call = { name: tool.name, arguments: TEXT }

function inTurn(body: Specimen, reason: JsonObject = { kind: 'completed' }): Specimen {
  return (log) => {
    log.event('turn/start', { turn: ++log.turn })
    log.step = 0
    body(log)
    log.event('turn/end', { turn: log.turn, reason })
  }
}

function inStep(body: Specimen): Specimen {
  return inTurn((log) => {
    log.event('step/start', { turn: log.turn, step: ++log.step })
    body(log)
    log.event('step/end', log.position)
  })
}

function ask(log: StoryLog, blocks: JsonObject[] = [textBlock('Hello')], source?: JsonObject): number {
  return log.appendMessage('user/message', log.newUserMessage(blocks, source))
}

function request(log: StoryLog, header: JsonObject = {}, rest: JsonObject = { reason: 'initial' }): number {
  return log.event('request/header', { header: { config: route, ...header }, ...rest })
}

/** Chunks are events of their own up to v1, and records in the stream of a later event from v2. */
function stream(log: StoryLog, chunks: JsonObject[]): { records: JsonObject; seqs?: number[] } {
  if (log.version >= 2)
    return { records: { stream: chunks.map((chunk) => ({ type: 'chunk', time: log.now(), chunk })) } }
  const seqs = chunks.map((chunk) => log.event('assistant/chunk', { ...log.position, chunk }))
  return { records: {}, seqs }
}

function reply(log: StoryLog, blocks: JsonObject[], members: JsonObject = {}, replayState?: JsonObject): void {
  const { records, seqs } = stream(log, [
    ...blocks.flatMap((block, index) => [
      { type: 'block-start', index, blockType: block.type },
      block.type === 'tool-call'
        ? { type: 'tool-call-delta', index, id: block.id, 'name?': block.name, argumentsDelta: block.arguments }
        : { type: `${block.type as string}-delta`, index, text: block.text },
      { type: 'block-end', index, block },
    ]),
    ...('usage' in members ? [{ type: 'usage', usage }] : []),
    { type: 'finish', reason: { kind: 'stop' }, ...replayState },
  ])
  const message = assistantMessage(log.newId('message'), blocks, { ...route, ...replayState })
  log.appendMessage('assistant/message', { ...log.position, message, ...members, ...records }, seqs)
}

function advertise(log: StoryLog): string {
  const id = log.newId('call')
  reply(log, [{ type: 'tool-call', id, ...call }])
  return id
}

const failedAttempt = inStep((log) => {
  const { records } = stream(log, [
    { type: 'block-start', index: 0, blockType: 'text' },
    { type: 'text-delta', index: 0, text: TEXT },
    { type: 'finish', reason: { kind: 'error', failure } },
  ])
  if (log.version >= 2) log.event('assistant/attempt', { ...log.position, ...records })
})

const replies = inStep((log) => {
  const blocks = [{ type: 'reasoning', text: TEXT }, textBlock(TEXT)]
  reply(log, blocks, { usage }, { 'replayState?': { response: anyJson, blocks: [null, anyJson] } })
})

/** Deltas in runs, as a writer packs them from v2 on, and a reply that was interrupted. */
const generatedReplies: Specimen = (log) => {
  const calls = [{ name: tool.name, args: ['{', '}'], output: '', outcome: 'ok' as const }]
  const step = { failures: [], reasoning: [TEXT, ''], text: ['', TEXT], calls, packing: 'events' as const }
  writeScene(log, { kind: 'turn', prompt: '', steps: [step, { ...step, interrupted: true }], end: 'aborted' })
}

const toolCalls = inStep((log) => {
  for (const isError of [undefined, false, true]) {
    const callId = advertise(log)
    const callSeq = log.event('tool/call', { ...log.position, callId, ...call })
    const message = toolMessage(log.version, log.newId('message'), callId, TEXT, isError)
    const error = isError && { 'error?': { name: 'ToolError', code: 'FAILED' } }
    log.appendMessage('tool/result', { ...log.position, message, ...error, 'meta?': anyJson }, [callSeq])
  }
})

function callThat(outcome: 'pruned' | 'never-started'): Specimen {
  return inStep((log) => writeToolCall(log, advertise(log), { name: tool.name, args: [TEXT], output: TEXT, outcome }))
}

const dispatches = inTurn((log) => {
  const type = log.version < 3 ? 'tool/code-dispatch' : 'tool/ptc-dispatch'
  for (const given of [anyJson, null, TEXT]) {
    const start = { rootCallId: 'r', parentCallId: 'r', subCallId: log.newId('r'), name: 'read', arguments: given }
    log.event(`${type}-start`, start)
    log.event(type, { ...start, isError: given === null, content })
  }
})

const retries = inStep((log) => {
  request(log)
  for (const policy of [{ mode: 'normal', maxRetries: 2 }, { mode: 'always' }]) {
    const retry = { retryId: log.newId('retry'), ...log.position, retry: 1 }
    const cause = { provider: route.provider, policyKey: policy.mode, delayMs: 250.1, failure }
    log.event('llm/retry', { ...retry, ...policy, ...cause })
    log.event('llm/retry-started', retry)
  }
})

const commands: Specimen = (log) => {
  const effect = log.event('plan/mode', { active: true })
  for (const outcome of [{ kind: 'success', 'sourceEventSeq?': effect }, { kind: 'error' }]) {
    const commandId = log.newId('command')
    log.event('command/run', { commandId, name: 'plan', 'args?': TEXT, source: { kind: 'user' } })
    log.event('command/done', { commandId, ...outcome, 'text?': TEXT })
  }
}

const compactions: Specimen = (log) => {
  const owner = { compactionId: log.newId('compaction'), 'sourceCommandId?': 'command-1' }
  inStep(() => {
    const span = [ask(log), ask(log), ask(log)]
    const output = { summary: content, 'rawOutput?': content, 'llmStreamCall?': true, 'usage?': usage }
    log.event('compaction/start', { ...owner, turn: log.turn })
    log.event('compaction/summary', { ...owner, ...shadowing(span), ...route, ...output, 'maxTokens?': 0 })
    const source = { ...producerSource(log.version, 'compact', 'compact-checkpoint'), ...owner }
    log.replaceMessages('user/message', log.newUserMessage(content, source), span)
    log.event('compaction/end', { ...owner, turn: log.turn })
  })(log)
  const failed = { compactionId: log.newId('compaction'), turn: null }
  log.event('compaction/start', failed)
  log.event('compaction/end', { ...failed, error: TEXT })
}

const titles: Specimen = (log) => {
  inStep(() => (log.lastPrompt = { seq: ask(log), text: 'Hello' }))(log)
  const messageSeqs = [log.lastPrompt!.seq]
  writeScene(log, { kind: 'title', text: TEXT, generated: true })
  for (const source of [{ kind: 'fallback' }, { kind: 'provider', provider: 'llm', 'model?': route }]) {
    log.event('session/title', { title: TEXT, messageSeqs, source })
  }
  writeScene(log, { kind: 'title', text: TEXT, generated: false })
}

const requests = inStep((log) => {
  const header = {
    config: { ...route, 'reasoningEffort?': 'high', 'temperature?': 0.1, 'maxTokens?': 4096, 'stop?': ['', TEXT] },
    'adapterDefaults?': { reasoningEffort: true, maxTokens: true },
    'tools?': [{ ...tool, ...(log.version >= 4 && { deferLoading: true }) }],
    ...(log.version < 3 && { 'system?': TEXT }),
  }
  for (const reason of ['initial', 'resume', 'change']) request(log, header, { reason })
  request(log, header, { reason: 'series', 'startsSeries?': true })
})

const userMessages = inStep((log) => {
  const blocks = [...content, attachmentBlock('file')]
  const span = [
    ask(log, blocks),
    ask(log, []),
    ...contextNames.map((name) => ask(log, [], contextSource(log.version, name))),
  ]
  log.replaceMessages('user/message', log.newUserMessage(blocks), span)
  log.appendMessage('user/message', log.newUserMessage([]), span.toReversed())
})

const systemMessages = inStep((log) => {
  for (const prompt of [TEXT, '']) {
    const message = systemMessage(log.version, log.newId('message'), prompt)
    const envelope = log.systemHead === undefined ? { surfaceOp: 'append' } : replacing(log.version, [log.systemHead])
    log.systemHead = log.event('system/message', { ...log.position, message }, envelope)
  }
})

const developerMessages = inStep((log) => {
  const headerSeq = request(log, { tools: [tool] })
  for (const [type, rest] of Object.entries({ 'tool-addition': { headerSeq }, 'tool-removal': {} })) {
    const message = log.newUserMessage([{ type, toolName: tool.name }, textBlock(TEXT)], { kind: 'tool-registry' })
    log.appendMessage('developer/message', { ...log.position, message: { ...message, role: 'developer' }, ...rest })
  }
})

const childEntries: Specimen = (log) => {
  const forms = [
    { version: 0, mode: 'continuable', label: TEXT },
    { version: 0, mode: 'one-shot', 'label?': TEXT },
    ...(log.version >= 4 ? [{ version: 1, mode: 'unknown' }] : []),
  ]
  for (const form of forms)
    log.event('subagent/catalog', { ...form, childId: log.newId('child'), childCreatedAt: log.now() })
}

const emptyStep = inStep(() => {})

export const RELATED: Record<string, Specimen[]> = {
  'assistant/attempt': [failedAttempt],
  'assistant/chunk': [failedAttempt, replies, toolCalls],
  'assistant/message': [generatedReplies, replies],
  'command/done': [commands],
  'command/run': [commands],
  'compaction/end': [compactions],
  'compaction/prune': [callThat('pruned')],
  'compaction/start': [compactions],
  'compaction/summary': [compactions],
  'developer/message': [developerMessages],
  'image/offload': [
    inStep((log) => log.event('image/offload', { targets: [{ seq: ask(log, [image, image]), imageIndexes: [0, 1] }] })),
    inStep((log) => {
      const images = Array.from({ length: 8 }, () => image)
      const targets = [[0, 1, 3], [2], [1, 4, 5, 7]].map((imageIndexes) => ({ seq: ask(log, images), imageIndexes }))
      log.event('image/offload', { targets })
    }),
  ],
  'llm/retry': [retries],
  'llm/retry-started': [retries],
  'request/context': [inTurn((log) => log.event('request/context', { ...route, 'contextWindow?': 1_000_000 }))],
  'request/header': [requests],
  'session-log-deepseek/delivery-accepted': [emptyStep, (log) => writeScene(log, { kind: 'delivery' })],
  'session/end-seed': [
    emptyStep,
    (log) => log.event('session/end-seed', log.version < 2 ? {} : { 'inherited?': true }),
  ],
  'session/title': [titles],
  'session/title-llm-request': [titles],
  'step/end': [emptyStep],
  'step/start': [emptyStep],
  'subagent/catalog': [childEntries],
  'system/message': [systemMessages],
  'tool/call': [toolCalls],
  'tool/code-dispatch': [dispatches],
  'tool/code-dispatch-start': [dispatches],
  'tool/ptc-dispatch': [dispatches],
  'tool/ptc-dispatch-start': [dispatches],
  'tool/result': [toolCalls, callThat('pruned'), callThat('never-started')],
  'turn/end': turnEndings.map((reason) => inTurn(() => {}, reason)),
  'turn/start': [inTurn(() => {})],
  'user/message': [userMessages, compactions],
}

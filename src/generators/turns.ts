// A turn: its prompt, and for each step the request, any retries, the reply and the tools.

import type { JsonObject } from '../formats/kernel/model.ts'
import { attachmentBlock, contextSource, replacing, route, systemMessage, textBlock } from './messages.ts'
import type { StoryLog } from './story-log.ts'
import type { Step, Turn } from './story.ts'
import { type StreamedBlock, writeFailedAttempt, writeReply } from './streams.ts'
import { writeToolCall } from './tool-calls.ts'

const failure = { message: 'Overloaded', code: 'RATE_LIMIT', status: 429 }
const endReasons: Record<Turn['end'], JsonObject> = {
  completed: { kind: 'completed' },
  'max-tokens': { kind: 'max-tokens' },
  aborted: { kind: 'aborted', reason: { kind: 'user' } },
  error: { kind: 'error', error: failure },
}

export function writeTurn(log: StoryLog, turn: Turn, finished: boolean): void {
  log.event('turn/start', { turn: ++log.turn })
  log.step = 0
  for (const step of turn.steps) {
    log.event('step/start', { turn: log.turn, step: ++log.step })
    const changed = writeSystemPrompt(log, step.system ?? log.system)
    if (log.step === 1) writePrompt(log, turn)
    if (log.step === 1 || changed) writeRequest(log)
    writeAnswer(log, step)
    if (finished || log.step < turn.steps.length) log.event('step/end', log.position)
  }
  if (finished) log.event('turn/end', { turn: log.turn, reason: endReasons[turn.end] })
}

/** Returns whether the prompt changed. Before v3 it travels in the request header instead of a message. */
export function writeSystemPrompt(log: StoryLog, system: string): boolean {
  const changed = system !== log.system
  log.system = system
  const head = log.systemHead
  if (log.version >= 3 && (changed || head === undefined)) {
    const message = systemMessage(log.version, log.newId('message'), system)
    const envelope = head === undefined ? { surfaceOp: 'append' } : replacing(log.version, [head])
    log.systemHead = log.event('system/message', { ...log.position, message }, envelope)
  }
  return changed
}

function writePrompt(log: StoryLog, { prompt, attachment, context }: Turn): void {
  const attached = attachment ? [attachmentBlock(attachment === 'file' ? 'file' : 'image')] : []
  const seq = log.appendMessage('user/message', log.newUserMessage([textBlock(prompt), ...attached]))
  log.lastPrompt = { seq, text: prompt }
  if (attachment === 'offloaded-image' && log.version >= 3) {
    log.event('image/offload', { targets: [{ seq, imageIndexes: [0] }] })
  }
  if (context)
    log.appendMessage('user/message', log.newUserMessage([textBlock('Context')], contextSource(log.version, context)))
}

export function writeRequest(log: StoryLog): void {
  const header = {
    config: { ...route, reasoningEffort: 'high', temperature: 0.5, maxTokens: 4096, stop: [] },
    adapterDefaults: { maxTokens: true },
    ...(log.version < 3 && log.system !== '' && { system: log.system }),
    tools: [{ name: 'read', description: 'Reads a file', parameters: { type: 'object' } }],
  }
  const reason = log.step > 1 ? 'change' : log.turn > 1 ? 'resume' : 'initial'
  const headerSeq = log.event('request/header', { header, reason })
  if (reason === 'initial') log.event('request/context', { ...route, contextWindow: 128_000 })
  if (reason !== 'change' || log.version < 4) return
  const addition = log.newUserMessage([{ type: 'tool-addition', toolName: 'read' }], { kind: 'tool-registry' })
  log.appendMessage('developer/message', { ...log.position, message: { ...addition, role: 'developer' }, headerSeq })
}

function writeAnswer(log: StoryLog, step: Step): void {
  const retryId = log.newId('retry')
  for (const [index, fragments] of step.failures.entries()) {
    writeFailedAttempt(log, fragments, step, failure)
    const retry = { retryId, ...log.position, retry: index + 1 }
    const policy = { provider: route.provider, mode: 'normal', policyKey: 'default', maxRetries: step.failures.length }
    log.event('llm/retry', { ...retry, ...policy, delayMs: 250, failure })
    log.event('llm/retry-started', retry)
  }
  const calls = step.calls.map((call) => ({ call, id: log.newId('call') }))
  const blocks: StreamedBlock[] = [
    { type: 'reasoning', fragments: step.reasoning },
    { type: 'text', fragments: step.text },
    ...calls.map(({ call, id }) => ({ type: 'tool-call' as const, id, name: call.name, fragments: call.args })),
  ]
  const streamed = blocks.filter((block) => block.type === 'tool-call' || block.fragments.length > 0)
  writeReply(log, streamed, step)
  if (!step.interrupted) for (const { call, id } of calls) writeToolCall(log, id, call)
}

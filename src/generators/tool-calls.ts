// What follows a tool call that the model asked for.

import type { JsonObject } from '../formats/kernel/model.ts'
import { textBlock, toolMessage } from './messages.ts'
import type { StoryLog } from './story-log.ts'
import type { ToolCall } from './story.ts'

const notStartedText =
  'The tool call was interrupted before the Harness recorded it as started. Retry it if it is still needed.'

export function writeToolCall(log: StoryLog, callId: string, call: ToolCall): void {
  // A repair's id holds its seq, which folding chunks would move; so only v2 and later can carry one forward.
  if (call.outcome === 'never-started' && log.version >= 2) return writeRepair(log, callId)
  const callSeq = log.event('tool/call', { ...log.position, callId, name: call.name, arguments: call.args.join('') })
  if (call.outcome === 'dispatches') writeDispatches(log, callId)
  const id = log.newId('message')
  const isError = call.outcome === 'error'
  const result = (output: string): JsonObject => ({
    ...log.position,
    message: toolMessage(log.version, id, callId, output, isError),
    ...(isError ? { error: { name: 'ToolError', code: 'FAILED' } } : { meta: { lines: 1 } }),
  })
  const resultSeq = log.appendMessage('tool/result', result(call.output), [callSeq])
  if (call.outcome !== 'pruned') return
  log.event('compaction/prune', shadowing([resultSeq]))
  log.replaceMessages('tool/result', result('[pruned]'), [resultSeq])
}

export function shadowing(span: number[]): JsonObject {
  return { shadowedRange: { start: span[0], end: span.at(-1) }, shadowedSeqs: span, shadowedTokenCount: span.length }
}

function writeRepair(log: StoryLog, callId: string): void {
  log.appendMessage('tool/result', {
    ...log.position,
    message: toolMessage(log.version, `interrupted-tool-result-${callId}-${log.nextSeq}`, callId, notStartedText, true),
    error: { name: 'ToolNotStartedError', code: 'TOOL_NOT_STARTED' },
  })
}

function writeDispatches(log: StoryLog, rootCallId: string): void {
  const type = log.version < 3 ? 'tool/code-dispatch' : 'tool/ptc-dispatch'
  const dispatch = (parentCallId: string, subCallId: string): JsonObject => ({
    rootCallId,
    parentCallId,
    subCallId,
    name: 'read',
    arguments: { path: 'notes.md' },
  })
  const nested = [dispatch(rootCallId, `${rootCallId}:1`), dispatch(`${rootCallId}:1`, `${rootCallId}:2`)]
  for (const start of nested) log.event(`${type}-start`, start)
  for (const start of nested.toReversed()) log.event(type, { ...start, isError: false, content: [textBlock('Read')] })
}

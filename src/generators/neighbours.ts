// Each kind of message right after each other kind, and a log that stops after any of its events.

import type { JsonObject } from '../formats/kernel/model.ts'
import { assistantMessage, contextSource, route, systemMessage, textBlock, toolMessage } from './messages.ts'
import { writeScene } from './scenes.ts'
import { StoryLog } from './story-log.ts'
import type { Talk } from './talks.ts'
import { writeSystemPrompt } from './turns.ts'

type Write = (log: StoryLog) => void

const said = (log: StoryLog): JsonObject[] => [textBlock(`Said at ${(log.nextSeq * 7919) % 10_007}`)]

function from(context?: string): Write {
  return (log) =>
    log.appendMessage(
      'user/message',
      log.newUserMessage(said(log), context ? contextSource(log.version, context) : undefined),
    )
}

function reply(log: StoryLog, calls: JsonObject[] = [], rest: JsonObject = {}): void {
  const message = assistantMessage(log.newId('message'), [...said(log), ...calls], route)
  const usage = { inputTokens: 1000 + log.nextSeq, outputTokens: 1 }
  log.appendMessage('assistant/message', {
    ...log.position,
    message,
    usage,
    ...rest,
    ...(log.version >= 2 && { stream: [] }),
  })
}

/** The results come in another order than the calls, with a prompt between them. */
const parallelCalls: Write = (log) => {
  const calls = ['b', 'c', 'a'].map((name) => ({
    id: log.newId('call'),
    name,
    arguments: `{"${name}":${log.nextSeq}}`,
  }))
  reply(
    log,
    calls.map((call) => ({ type: 'tool-call', ...call })),
  )
  const seqs = calls.map(({ id: callId, ...call }) => log.event('tool/call', { ...log.position, callId, ...call }))
  for (const at of [2, 0, 1]) {
    const message = toolMessage(log.version, log.newId('message'), calls[at]!.id, said(log), at === 0)
    log.appendMessage('tool/result', { ...log.position, message }, [seqs[at]!])
    if (at === 0) from()(log)
  }
}

const instruction: Write = (log) => {
  if (log.version < 3) return
  const message = { ...systemMessage(log.version, log.newId('message'), ''), content: said(log) }
  log.appendMessage('system/message', { ...log.position, message })
}

const developer: Write = (log) => {
  if (log.version < 4) return
  const message = { ...log.newUserMessage(said(log), { kind: 'tool-registry' }), role: 'developer' }
  log.appendMessage('developer/message', { ...log.position, message })
}

const KINDS: Write[] = [
  from(),
  from('example-plugin'),
  from('agent-message'),
  reply,
  (log) => reply(log, [], { interrupted: true }),
  parallelCalls,
  instruction,
  developer,
  (log) => writeScene(log, { kind: 'title', text: `Title ${log.nextSeq}`, generated: false }),
  (log) => log.event('plan/mode', { active: log.nextSeq % 2 === 0 }),
]

function turnOf(version: number, steps: Write[][]): StoryLog {
  const log = new StoryLog(version, 'neighbours', 1_700_000_000_000)
  log.event('turn/start', { turn: ++log.turn })
  for (const writes of steps) {
    log.event('step/start', { turn: log.turn, step: ++log.step })
    writeSystemPrompt(log, '')
    for (const write of writes) write(log)
    log.event('step/end', log.position)
  }
  log.event('turn/end', { turn: log.turn, reason: { kind: 'completed' } })
  return log
}

export function neighbourhoods(version: number): Talk[] {
  const pairs = KINDS.map((first) =>
    turnOf(
      version,
      KINDS.map((second) => [first, second, first]),
    ).stored(),
  )
  const { header, rows } = turnOf(version, [KINDS]).stored()
  return [
    ...pairs.map((log) => ({ ...log, name: 'a conversation with every kind of neighbour' })),
    ...rows.map((_, at) => ({ header, rows: rows.slice(0, at + 1), name: 'a conversation that stops early' })),
  ]
}

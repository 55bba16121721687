// Writes each kind of scene. One that the format or the log so far cannot hold is left out.

import { producerSource, route, textBlock } from './messages.ts'
import { notePayload, pluginNote } from './notes.ts'
import type { StoryLog } from './story-log.ts'
import type { Scene } from './story.ts'
import { shadowing } from './tool-calls.ts'
import { writeTurn } from './turns.ts'

type SceneOf<Kind> = Extract<Scene, { kind: Kind }>

export function writeScene(log: StoryLog, scene: Scene, finished = true): void {
  switch (scene.kind) {
    case 'turn':
      return writeTurn(log, scene, finished)
    case 'note':
      return writeNote(log, scene.type)
    case 'title':
      return writeTitle(log, scene)
    case 'command':
      return writeCommand(log)
    case 'compaction':
      return writeCompaction(log, scene)
    case 'delivery':
      return writeDelivery(log)
    case 'child':
      return writeChildEntry(log, scene)
    case 'restart':
      return writeRestart(log)
  }
}

function writeNote(log: StoryLog, type: string): void {
  const payload = notePayload(type, log.version)
  if (payload) log.event(type, payload, type === pluginNote ? { ignorable: true } : {})
}

function writeTitle(log: StoryLog, { text, generated }: SceneOf<'title'>): void {
  const prompt = generated ? log.lastPrompt : undefined
  const messageSeqs = prompt ? [prompt.seq] : []
  if (prompt) {
    const request = `Generate the session title from this JSON array of human messages:\n${JSON.stringify([prompt])}`
    log.event('session/title-llm-request', {
      titleProvider: 'llm',
      messageSeqs,
      route,
      system: 'Be brief',
      messages: [log.newUserMessage([textBlock(request)], producerSource(log.version, 'dsh-session-title-llm'))],
      maxTokens: 32,
    })
  }
  const source = prompt ? { kind: 'provider', provider: 'llm', model: route } : { kind: 'user' }
  log.event('session/title', { title: text || 'Untitled', messageSeqs, source })
}

function writeCommand(log: StoryLog): void {
  const commandId = log.newId('command')
  log.event('command/run', { commandId, name: 'plan', args: 'off', source: { kind: 'user' } })
  const sourceEventSeq = log.event('plan/mode', { active: false })
  log.event('command/done', { commandId, kind: 'success', text: 'Done', sourceEventSeq })
}

function writeCompaction(log: StoryLog, { nodes, summary, fails }: SceneOf<'compaction'>): void {
  // DSH never parts a call from its results.
  const end = log.surface.findIndex((seq, index) => index >= nodes && !log.toolResults.has(seq))
  const span = log.surface.slice(0, end < 0 ? undefined : end)
  if (span.length === 0) return
  const owner = { compactionId: log.newId('compaction') }
  log.event('compaction/start', { ...owner, turn: null })
  if (!fails) {
    const content = [textBlock(summary)]
    const output = { summary: content, rawOutput: content, llmStreamCall: true }
    log.event('compaction/summary', { ...owner, ...output, ...shadowing(span), ...route, maxTokens: 512 })
    const source = { ...producerSource(log.version, 'compact', 'compact-checkpoint'), ...owner }
    log.replaceMessages('user/message', log.newUserMessage(content, source), span)
  }
  log.event('compaction/end', { ...owner, turn: null, ...(fails && { error: 'Timed out' }) })
}

function writeDelivery(log: StoryLog): void {
  if (log.nextSeq === 0) return
  log.event('session-log-deepseek/delivery-accepted', {
    sessionId: log.sessionId,
    throughSeq: log.nextSeq - 1,
    ...(log.version > 0 && { sessionFormatVersion: log.version }),
  })
}

function writeChildEntry(log: StoryLog, { id, createdAt, label }: SceneOf<'child'>): void {
  if (log.version < 3) return
  log.event('subagent/catalog', { version: 0, childId: id, childCreatedAt: createdAt, mode: 'continuable', label })
}

function writeRestart(log: StoryLog): void {
  const abandoned = ++log.turn
  log.event('turn/start', { turn: abandoned })
  const inserted = [log.newUserMessage([textBlock('Carry on')])]
  log.event('agent/inbox/spliced', { target: 'next-turn', start: 0, inserted })
  if (log.version >= 2) log.event('turn/end', { turn: abandoned, reason: { kind: 'interrupted' } })
  writeTurn(log, { kind: 'turn', prompt: '', steps: [], end: 'completed' }, true)
}

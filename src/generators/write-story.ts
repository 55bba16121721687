// Turns a story into the log that a DSH writing a given format would have stored.

import type { StoredLog } from '../contract/adapter.ts'
import { encodeRows } from '../formats/encode.ts'
import type { SessionEvent, SessionHeader } from '../formats/kernel/model.ts'
import { inEarlyShape } from './early-shapes.ts'
import { writeScene } from './scenes.ts'
import { StoryLog } from './story-log.ts'
import type { Story } from './story.ts'

const forkParent = 'fork-parent'

/** The log is valid in `version` (0 to 4) and migrates to every later one. It shares no object with another log. */
export function writeStory(story: Story, version: number): StoredLog {
  const header = headerOf(story, version)
  const log = new StoryLog(version, header.parentSession ?? story.id, story.createdAt)
  for (const scene of story.inherited ?? []) writeScene(log, scene)
  const cut = log.nextSeq
  log.sessionId = story.id
  if (story.inherited && version >= 2) log.event('session/end-seed', { inherited: true })
  if (story.subagent?.descriptor) {
    log.event('subagent/descriptor', {
      version: 3,
      provider: 'spawn',
      mode: 'continuable',
      label: story.subagent.label,
    })
  }
  const last = story.scenes.length - 1
  for (const [index, scene] of story.scenes.entries()) writeScene(log, scene, index < last || !story.unfinished)

  const rows = story.early && version === 0 ? log.rows.map(inEarlyShape) : log.rows
  // An encoder passes packed rows through, as it does any row without references.
  const stored = encodeRows({ header, inheritedEventCount: cut, events: rows as unknown as SessionEvent[] })
  return JSON.parse(JSON.stringify({ id: story.id, version, ...stored })) as StoredLog
}

function headerOf({ id, createdAt, cwd, agentPreset, inherited, subagent }: Story, version: number): SessionHeader {
  const parentSession = subagent?.parent ?? (inherited && forkParent)
  return {
    version,
    id,
    createdAt,
    ...(cwd !== undefined && { cwd }),
    ...(parentSession !== undefined && { parentSession }),
    isSeeded: inherited !== undefined,
    ...(subagent && { origin: 'subagent' }),
    delegationDepth: subagent ? 1 : 0,
    ...(agentPreset !== undefined && { agentPreset }),
  }
}

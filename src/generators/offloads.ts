// Offloaded images among other blocks, where counting the wrong blocks selects the wrong one.

import type { JsonObject } from '../formats/kernel/model.ts'
import { attachmentBlock, textBlock } from './messages.ts'
import { StoryLog } from './story-log.ts'
import type { Talk } from './talks.ts'

const LAYOUTS: [kinds: string, imageIndexes: number[]][] = [
  ['file image image image', [0]],
  ['text image file text image file image', [1]],
  [`text file${' image'.repeat(12)}`, [2, 10]],
]

function blockOf(kind: string, at: number): JsonObject {
  if (kind !== 'image' && kind !== 'file') return textBlock(`Block ${at}`)
  const block = attachmentBlock(kind)
  return { ...block, attachment: { ...(block.attachment as JsonObject), attachmentId: `sha256:${1000 + at}` } }
}

export function offloads(version: number): Talk[] {
  return (version < 3 ? [] : LAYOUTS).map(([kinds, imageIndexes]) => {
    const log = new StoryLog(version, 'offloads', 1_700_000_000_000)
    log.event('turn/start', { turn: ++log.turn })
    log.event('step/start', { turn: log.turn, step: ++log.step })
    const seq = log.appendMessage('user/message', log.newUserMessage(kinds.split(' ').map(blockOf)))
    log.event('image/offload', { targets: [{ seq, imageIndexes }] })
    return { ...log.stored(), name: 'a conversation with an offloaded image among other blocks' }
  })
}

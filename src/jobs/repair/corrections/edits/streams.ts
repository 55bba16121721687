// Changes to the stream of an assistant message, which must still give that message when it is replayed.

import { groupBy } from '../../../../base/collections.ts'
import { valueAt } from '../../../../conversation/leaves.ts'
import { itemsOf, membersOf } from '../../../../formats/kernel/json.ts'
import type { JsonObject, SessionEvent } from '../../../../formats/kernel/model.ts'
import { copyJson } from '../../../../formats/kernel/whole-log.ts'
import { member } from '../../../../formats/unchecked.ts'
import { withValueAt } from '../values.ts'

const STREAM = ['data', 'stream']

/** `change` is given a copy of the chunks and runs of each block, in the order of the content, to write to. */
export function withStreamedBlocks(
  event: SessionEvent,
  change: (parts: JsonObject[], position: number) => void,
): SessionEvent {
  const stream = copyJson(itemsOf(valueAt(event, STREAM)))
  if (stream.length === 0) return event
  const parts = stream.map((record) => membersOf(member(record, 'chunk') ?? record))
  const blocks = groupBy(
    parts.filter(({ index }) => index !== undefined),
    ({ index }) => index,
  )
  for (const [position, block] of [...blocks.values()].entries()) change(block, position)
  return withValueAt(event, STREAM, stream)
}

/** Rewrites the text that the fragments of one block make up. `rewrite` must keep its length. */
export function rewriteFragments(parts: JsonObject[], rewrite: (text: string, key: string) => string): void {
  const fragments = parts.flatMap((part) => {
    const run = (part.texts ?? part.args) as JsonObject | undefined
    const places = run
      ? Object.keys(run).map((key) => ({ holder: run, key }))
      : ['text', 'argumentsDelta'].map((key) => ({ holder: part, key }))
    return places.filter(({ holder, key }) => typeof holder[key] === 'string')
  })
  const isCall = parts.some(({ args, argumentsDelta }) => args ?? argumentsDelta)
  const whole = rewrite(fragments.map(({ holder, key }) => holder[key]).join(''), isCall ? 'arguments' : 'text')
  let offset = 0
  for (const { holder, key } of fragments) holder[key] = whole.slice(offset, (offset += (holder[key] as string).length))
}

// The model sees the same messages as before: none is hidden, and none that was replaced is back.

import { groupBy } from '../base/collections.ts'
import { isCount, membersOf } from '../formats/kernel/json.ts'
import type { SessionEvent } from '../formats/kernel/model.ts'
import { Surface } from '../formats/log-rules/relationships/surface.ts'
import type { Damage } from './damage.ts'
import { MESSAGE_TYPES, type Piece } from './pieces.ts'
import type { Search } from './search.ts'

type Placement = Pick<SessionEvent, 'seq' | 'surfaceOp'>

/** Nothing unless the event replaces others in the way of a released format. */
function spanOf({ surfaceOp }: Placement): [number, number] | undefined {
  const { start, end, startSeq = start, endSeq = end } = membersOf(surfaceOp)
  return isCount(startSeq) && isCount(endSeq) ? [startSeq, endSeq] : undefined
}

/** Those of these messages that the model sees in the end, in its order. */
export function visibleOf<Message extends Placement>(messages: readonly Message[]): Message[] {
  const surface = new Surface<Message>()
  for (const message of messages) {
    const span = spanOf(message)
    if (span) surface.replace(message.seq, message, ...span, [])
    else surface.append(message.seq, message)
  }
  return surface.contents()
}

export function visibilityDamage(
  before: readonly SessionEvent[],
  after: readonly SessionEvent[],
  pieces: Piece[],
  { found, momentOf }: Search,
): Damage[] {
  const at = (event: SessionEvent): Omit<Damage, 'kind'> => ({ event, keyPath: [], column: event.type })
  const isPlaced = ({ surfaceOp }: SessionEvent): boolean => surfaceOp !== undefined
  // A format may leave out what nearly every message says, or say it in words of its own.
  const marksAppends = after.some(({ surfaceOp }) => surfaceOp === 'append')
  const was = new Set(visibleOf(before.filter(isPlaced)))
  const is = new Set(
    visibleOf(after.filter((event) => isPlaced(event) || !marksAppends || !MESSAGE_TYPES.has(event.type))),
  )
  const replacements = before.filter(spanOf)
  const isUnderstood = after.filter(spanOf).length >= replacements.length
  const [moments, earlier] = [groupBy(after, momentOf), groupBy(before, momentOf)]
  const landings = groupBy(pieces, ({ event }) => event)

  const changed = before.filter(isPlaced).flatMap((event): Damage | [] => {
    const own = (landings.get(event) ?? []).filter(({ grade, isCopy }) => grade !== 'tag' && !isCopy)
    const isAlone = earlier.get(momentOf(event))?.length === 1
    const all = (isAlone && moments.get(momentOf(event))) || own.flatMap((piece) => found.get(piece)?.event ?? [])
    const messages = all.filter((each) => isPlaced(each) || each.type === event.type)
    const heirs = messages.length > 0 ? messages : all
    const isSeen = (heir: SessionEvent): boolean => is.has(heir) && (heir.type === event.type || !heir.ignorable)
    if (was.has(event)) return heirs.length > 0 && !heirs.some(isSeen) ? { kind: 'hidden', ...at(event) } : []
    const replacement = replacements.find((each) => each.sourceEventSeqs?.includes(event.seq)) ?? event
    const isBack = isUnderstood && messages.length > 0 && messages.every(isSeen)
    return isBack ? { kind: 'revealed', ...at(replacement) } : []
  })
  const doubt = { trials: [{ keyPath: ['surfaceOp'], value: 'append' }] }
  const doubts = isUnderstood ? [] : replacements.map((event): Damage => ({ kind: 'revealed', ...at(event), doubt }))
  return [...changed, ...doubts]
}

// Messages keep their order, and so do the items of each list. The order of keys says nothing.

import { groupBy } from '../base/collections.ts'
import type { Damage } from './damage.ts'
import { type Leaf, sharedDepth, valueAt } from './leaves.ts'
import { blockOf, MESSAGE_TYPES, type Piece } from './pieces.ts'
import type { Search } from './search.ts'
import { damageTo } from './values.ts'

type Landing = [piece: Piece, leaf: Leaf]

export function disorder(pieces: Piece[], search: Search): Damage[] {
  const { found, momentOf } = search
  const byValue = groupBy(pieces, ({ value }) => value)
  // A value that occurs twice may have been taken for its twin.
  const isCertain = (piece: Piece, leaf: Leaf): boolean => {
    const equals = byValue.get(piece.value) as Piece[]
    if (equals.length === 1) return true
    const isAtHome = momentOf(leaf.event) === momentOf(piece.event)
    return isAtHome && equals.every((each) => each === piece || momentOf(each.event) !== momentOf(piece.event))
  }
  const landings = pieces.flatMap((piece): Landing[] => {
    const leaf = found.get(piece)
    const isText = piece.grade === 'exact' && typeof piece.value === 'string' && piece.value !== '' && !piece.isCopy
    return isText && leaf?.column && isCertain(piece, leaf) ? [[piece, leaf]] : []
  })
  const spoken = landings.filter(([{ event }]) => MESSAGE_TYPES.has(event.type))
  const moments = new Set(spoken.map(([{ event }]) => momentOf(event)))
  // Text that was set aside, in an event of its own, says nothing about where its message stands.
  const messages = spoken.filter(([, { event }]) => moments.has(momentOf(event)))
  const others = groupBy(landings, ([piece, leaf]) => `${piece.column} ${leaf.column}`)
  return [
    ...[messages, ...others.values(), ...eventsByType(pieces, search)].flatMap((each) => pairs(each, betweenEvents)),
    ...pairs(landings, withinEvent),
  ]
}

/** One landing for each event that its time tells from all others. Of two settings, the later one holds. */
function eventsByType(pieces: Piece[], { found, momentOf }: Search): Iterable<Landing[]> {
  const landings = [...groupBy(pieces, ({ event }) => momentOf(event))].flatMap(([moment, own]): Landing[] => {
    const piece = own.find((each) => found.has(each) && momentOf((found.get(each) as Leaf).event) === moment)
    const isAlone = own.every(({ index }) => index === own[0].index)
    return piece && isAlone && !piece.isCopy ? [[piece, found.get(piece) as Leaf]] : []
  })
  return groupBy(landings, ([piece, leaf]) => `${piece.event.type} ${leaf.event.type}`).values()
}

function pairs(landings: Landing[], judge: (first: Landing, second: Landing) => Damage | false): Damage[] {
  return landings.slice(1).flatMap((second, at) => judge(landings[at] as Landing, second) || [])
}

function betweenEvents([piece, leaf]: Landing, [next, nextLeaf]: Landing): Damage | false {
  return (
    piece.index < next.index && comparePlaces(leaf, nextLeaf) > 0 && damageTo(piece, 'reordered', { after: next.value })
  )
}

function withinEvent([piece, leaf]: Landing, [next, nextLeaf]: Landing): Damage | false {
  const depth = sharedDepth(piece.keyPath, next.keyPath)
  const [at, nextAt] = [piece.keyPath[depth], next.keyPath[depth]]
  if (piece.index !== next.index || typeof at !== 'number' || leaf === nextLeaf) return false
  const order = leaf.event.type === nextLeaf.event.type ? comparePlaces(leaf, nextLeaf) : 0
  if (order !== 0) return order > 0 && damageTo(piece, 'reordered', { after: next.value })
  if (blockOf(piece)?.length !== depth + 1) return false
  // The two blocks have gone separate ways, and only something beside them can tell which came first.
  const keyPath = piece.keyPath.slice(0, depth)
  const list = valueAt(piece.event, keyPath) as unknown[]
  const value = list.with(at, list[nextAt as number]).with(nextAt as number, list[at])
  return damageTo(piece, 'reordered', { after: next.value, doubt: { trials: [{ keyPath, value }] } })
}

/** Gives 0 for two members of one object. */
function comparePlaces(one: Leaf, other: Leaf): number {
  if (one.index !== other.index) return one.index - other.index
  const depth = sharedDepth(one.keyPath, other.keyPath)
  const [at, otherAt] = [one.keyPath[depth], other.keyPath[depth]]
  return typeof at === 'number' && typeof otherAt === 'number' ? at - otherAt : 0
}

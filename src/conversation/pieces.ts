// What counts as content in a log of a released format, and how exactly each piece of it has to be kept.

import { groupBy } from '../base/collections.ts'
import type { SessionEvent } from '../formats/kernel/model.ts'
import { type Leaf, leavesOf } from './leaves.ts'

/**
 * - `exact`: what was said or measured. It is kept as it is.
 * - `detail`: a flag, a setting or one of a few names. A format may spell it in another way.
 * - `tag`: says what kind of thing holds it, which a format may also tell by its shape.
 * - `id`: only ties things together.
 */
export type PieceGrade = 'exact' | 'detail' | 'tag' | 'id'

export interface Piece extends Leaf {
  grade: PieceGrade
  /** It repeats what the log holds in another place. */
  isCopy: boolean
  /** Inside JSON that belongs to a tool or a model: the keys within that JSON, which are content too. */
  ownKeys?: string[]
}

/** Positions, and the bookkeeping of streams. */
const STRUCTURE = /^(turn|step|index|inputIndex|time0?|dt|inherited|shadowedRange)$|(^s|S)eqs?$|(^v|V)ersion$/
const FOREIGN_JSON = new Set<unknown>(['arguments', 'meta', 'parameters', 'replayState'])
const MEASURES = new Set<unknown>(['usage', 'attachment'])
const TAGS = new Set(['type', 'kind', 'role', 'form', 'blockType'])
const WORDS = new Set(
  `args argumentsDelta content description error label message model name note objective path persona prompt
   stderrSummary stop subject summary system text texts title toolName`.split(/\s+/),
)
const ID = /^id$|Id$/
const NAME = /^[\w@./:-]{0,80}$/
const STREAM = /^(assistant\/chunk|\S+ data\.stream)/
const REPEATS = /^(tool\/call|tool\/\w+-dispatch-start|session\/title-llm-request|\S+ data\.rawOutput)/

export const MESSAGE_TYPES: ReadonlySet<string> = new Set([
  ...['user', 'assistant', 'system', 'developer', 'steering'].map((role) => `${role}/message`),
  'tool/result',
])

export function piecesOf(events: readonly SessionEvent[]): Piece[] {
  const pieces = leavesOf(events).flatMap((leaf) => graded(leaf) ?? [])
  markCopies(pieces)
  return pieces
}

function graded(leaf: Leaf): Piece | undefined {
  const { keyPath, key, value } = leaf
  const piece = (grade: PieceGrade, ownKeys?: string[]): Piece => Object.assign(leaf, { grade, isCopy: false, ownKeys })
  const foreign = keyPath.findIndex((each) => FOREIGN_JSON.has(each))
  if (foreign >= 0) {
    const ownKeys = keyPath.slice(foreign + 1).filter((each) => typeof each === 'string')
    return piece('exact', ownKeys)
  }
  if (typeof value === 'object' || STRUCTURE.test(key) || keyPath[1] === 'shadowedRange') return undefined
  if (typeof value !== 'boolean' && keyPath.some((each) => MEASURES.has(each))) return piece('exact')
  if (typeof value !== 'string') return piece('detail')
  if (TAGS.has(key)) return key === 'type' && STREAM.test(leaf.column) ? undefined : piece('tag')
  if (ID.test(key)) return piece('id')
  return piece(WORDS.has(key) || !NAME.test(value) ? 'exact' : 'detail')
}

/** A stream repeats its message, except for what was cut off before it got there. */
function markCopies(pieces: Piece[]): void {
  const originals = pieces.filter(({ column }) => !STREAM.test(column) && !REPEATS.test(column))
  const values = new Set(originals.map(({ value }) => value))
  const byEvent = groupBy(originals, ({ index }) => index)
  for (const piece of pieces) {
    const { column, value, index, grade } = piece
    if (REPEATS.test(column)) piece.isCopy = values.has(value)
    if (!STREAM.test(column)) continue
    const isPartOf = (whole: Piece): boolean => typeof whole.value === 'string' && whole.value.includes(value as string)
    piece.isCopy = grade !== 'exact' || value === '' || values.has(value) || (byEvent.get(index) ?? []).some(isPartOf)
  }
}

/** The path of the content block that holds the piece, if one does. */
export function blockOf({ keyPath }: Leaf): Leaf['keyPath'] | undefined {
  const list = keyPath.findLastIndex(
    (key, at) => (key === 'content' || key === 'summary') && typeof keyPath[at + 1] === 'number',
  )
  return list < 0 ? undefined : keyPath.slice(0, list + 2)
}

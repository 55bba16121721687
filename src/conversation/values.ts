// Judges each piece by where it was found, and by what stands in its old place.

import { groupBy } from '../base/collections.ts'
import type { Damage, DamageKind, Doubt, Trial } from './damage.ts'
import { type Leaf, valueAt } from './leaves.ts'
import { blockOf, MESSAGE_TYPES, type Piece } from './pieces.ts'
import type { Search } from './search.ts'

const ROLES = new Set<unknown>(['user', 'assistant', 'system', 'developer'])
/** Their absence says that all went well. */
const ALARMS = new Set(['isError', 'interrupted'])
const REACH = 24
const NEIGHBOURS = 3
const OTHER_TEXT = 'another-value'

export function damageTo(piece: Leaf, kind: DamageKind, more: Partial<Damage> = {}): Damage {
  const { event, keyPath, column, value } = piece
  return { kind, event, keyPath, column, before: value, ...more }
}

export class Values {
  private readonly pieces: Piece[]
  private readonly search: Search
  private readonly columns: Map<string, Piece[]>
  private readonly byValue: Map<unknown, Piece[]>
  private readonly byEvent: Map<number, Piece[]>

  constructor(pieces: Piece[], search: Search) {
    this.pieces = pieces
    this.search = search
    this.columns = groupBy(pieces, ({ column }) => column)
    this.byValue = groupBy(pieces, ({ value }) => value)
    this.byEvent = groupBy(pieces, ({ index }) => index)
  }

  damage(): Damage[] {
    const { found } = this.search
    const judged = this.pieces.flatMap((piece) => {
      const leaf = found.get(piece)
      return this.replaced(piece, leaf) ?? (leaf ? this.misplaced(piece, leaf) : this.missing(piece)) ?? []
    })
    return [...judged, ...this.invented()]
  }

  /** Another value has the piece's place, and the piece has not gone to a new one. */
  private replaced(piece: Piece, leaf: Leaf | undefined): Damage | undefined {
    const usurper = this.search.usurpers.get(piece) ?? (leaf ? undefined : this.namesake(piece))
    if (!usurper || (leaf && !this.columns.has(leaf.column) && piece.grade === 'exact')) return undefined
    const { value } = usurper
    if (piece.grade !== 'exact' && !this.isRival(piece, value)) return undefined
    const isShuffled = leaf && leaf.value === piece.value && this.search.placeOf(leaf) === this.search.placeOf(piece)
    return damageTo(piece, isShuffled && piece.grade === 'exact' ? 'reordered' : 'altered', { after: value })
  }

  /** A flag or a role that has moved with its key. */
  private namesake(piece: Piece): Leaf | undefined {
    if (typeof piece.value !== 'boolean' && piece.key !== 'role') return undefined
    return this.search.spare(piece)
  }

  /** Whether the value means something else in the first log. A new name only spells the old one in another way. */
  private isRival(piece: Piece, value: unknown): boolean {
    if (typeof piece.value !== 'string') return typeof value === typeof piece.value
    if (piece.key === 'role') return ROLES.has(value)
    return value === '' || (this.byValue.get(value) ?? []).some(({ column }) => column === piece.column)
  }

  private misplaced(piece: Piece, leaf: Leaf): Damage | undefined {
    const { search } = this
    if (piece.grade !== 'exact' || piece.isCopy) return undefined
    if (!this.hasOwnKeys(piece)) {
      // What repeats may be stored once, and then the value that was found is only a lookalike.
      const isKept = (twin: Piece): boolean => isAlike(twin.value, piece.value) && this.hasOwnKeys(twin)
      return this.columns.get(piece.column)?.some(isKept) ? this.missing(piece) : damageTo(piece, 'lost')
    }
    const hasLeft = leaf.column === piece.column && search.placeOf(leaf) !== search.placeOf(piece)
    return hasLeft && search.around(piece).some(({ event }) => event.type === piece.event.type)
      ? damageTo(piece, 'moved')
      : undefined
  }

  /** Whether it was found, and with the keys that it had in the JSON of a tool or a model. */
  private hasOwnKeys(piece: Piece): boolean {
    const { ownKeys } = piece
    const leaf = this.search.found.get(piece)
    if (!leaf || !ownKeys?.length) return leaf !== undefined
    const around = this.search.around(leaf)
    const hasKeys = ({ keyPath, value }: Leaf): boolean =>
      isAlike(value, leaf.value) &&
      ownKeys.every((key) => keyPath.includes(key) || around.some((it) => it.value === key))
    return hasKeys(leaf) || around.some(hasKeys)
  }

  private missing(piece: Piece): Damage | undefined {
    const { search } = this
    const { grade, event, index } = piece
    const isSpoken = MESSAGE_TYPES.has(event.type) || event.type === 'session/title'
    const hasLanded = (each: Piece): boolean => each.grade !== 'tag' && search.found.has(each)
    const isGone = isSpoken && search.around(piece).length === 0 && !this.byEvent.get(index)?.some(hasLanded)
    if (isGone && grade !== 'tag' && !piece.isCopy) return damageTo(piece, 'lost')
    const doubt = grade === 'exact' ? this.doubtAboutText(piece) : this.doubtAboutDetail(piece)
    if (doubt?.trials.length === 0) return undefined
    return damageTo(piece, 'lost', { doubt, after: search.spare(piece)?.value })
  }

  /** There is none where the value is nowhere to be found. */
  private doubtAboutText(piece: Piece): Doubt | undefined {
    const { keyPath, value, isCopy, ownKeys } = piece
    const other = { keyPath, value: typeof value === 'number' ? value + 1 : OTHER_TEXT }
    const equals = (this.byValue.get(value) ?? []).filter((each) => this.search.found.has(each))
    if (isCopy || (value && equals.some((each) => each.isCopy)))
      return { trials: [other], hasCopy: true, isExact: true }
    if (value && typeof value !== 'object' && equals.length === 0) return undefined
    // An empty value may be a default, and a repeated one may be stored once. A block has to leave some trace.
    const whole = ownKeys?.length || value === 0 ? keyPath : blockOf(piece)
    return { trials: [other, ...(whole ? [{ keyPath: whole }] : []), ...this.neighbours(piece)], isExact: true }
  }

  /** The nearest other values of the same place. What is stored as "the same as before" must say which one it means. */
  private neighbours(piece: Piece): Trial[] {
    // One empty list is no other value than the next.
    if (typeof piece.value === 'object') return []
    const column = this.columns.get(piece.column) as Piece[]
    const at = column.indexOf(piece)
    const near = column.slice(Math.max(at - REACH, 0), at + REACH).map(({ value }) => value)
    const others = near.filter((value) => value && value !== piece.value && typeof value === typeof piece.value)
    return [...new Set(others)].slice(0, NEIGHBOURS).map((value) => ({ keyPath: piece.keyPath, value }))
  }

  private doubtAboutDetail(piece: Piece): Doubt {
    const { keyPath, value, grade, isCopy } = piece
    if (grade === 'id' || isCopy) return { trials: [] }
    if (typeof value === 'number') return { trials: [{ keyPath, value: value + 1 }, ...this.neighbours(piece)] }
    if (typeof value === 'boolean') return { trials: [{ keyPath, value: !value }, ...(value ? [{ keyPath }] : [])] }
    const shape = shapeAround(piece)
    const rivals = (this.columns.get(piece.column) as Piece[]).filter(
      (each) => each.value !== value && (grade === 'detail' || shapeAround(each) === shape),
    )
    const trials: Trial[] = [...new Set(rivals.map((each) => each.value))].map((each) => ({ keyPath, value: each }))
    return { trials: grade === 'detail' && trials.length === 0 ? [{ keyPath, value: OTHER_TEXT }] : trials }
  }

  /** What is added to a message that changes what it says: an alarm, or its own text once more. */
  private invented(): Damage[] {
    const { leaves, claimed, found } = this.search
    const spoken = this.pieces.filter(({ event, isCopy }) => MESSAGE_TYPES.has(event.type) && !isCopy)
    const added = leaves.filter((leaf) => !claimed.has(leaf))
    if (added.length === 0) return []
    const moments = groupBy(spoken, ({ event }) => this.search.momentOf(event))
    const landed = new Set([...claimed].map(({ event }) => event))
    return added.flatMap((leaf) => {
      const { key, value, column, keyPath, event } = leaf
      if (value === true && ALARMS.has(key) && landed.has(event)) {
        const own = moments.get(this.search.momentOf(event)) ?? []
        const [first] = own.filter((piece) => piece.event.type === event.type)
        const isNew = first && !own.some((piece) => piece.key === key && piece.value === true)
        return isNew ? { kind: 'altered', event: first.event, keyPath, column, after: true } : []
      }
      const [piece, another] = value ? (this.byValue.get(value) ?? []) : []
      const isTwice =
        piece?.key === 'text' && !another && MESSAGE_TYPES.has(piece.event.type) && found.get(piece)?.column === column
      return isTwice ? damageTo(piece, 'repeated') : []
    })
  }
}

function isAlike(one: unknown, other: unknown): boolean {
  return one === other || (typeof one === 'object' && typeof other === 'object')
}

function shapeAround({ event, keyPath }: Leaf): string {
  return Object.keys(valueAt(event, keyPath.slice(0, -1)) as object).join()
}

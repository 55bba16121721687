// Finds each piece of one log among the values of another, whatever its shape. A value stands for one piece only.

import { groupBy } from '../base/collections.ts'
import type { SessionEvent } from '../formats/kernel/model.ts'
import { type Leaf, leavesOf } from './leaves.ts'
import type { Piece } from './pieces.ts'

const SEPARATORS = ['', '\n']

export class Search {
  readonly leaves: Leaf[]
  /** Where each piece is, or starts. */
  readonly found = new Map<Piece, Leaf>()
  /** The other value that now stands in a piece's own place. */
  readonly usurpers = new Map<Piece, Leaf>()
  readonly claimed = new Set<Leaf>()
  /** The leaves of the events that have each time. */
  readonly moments: Map<number, Leaf[]>
  /** Events are followed by their time, if the second log keeps it. Otherwise all are of one moment. */
  readonly momentOf: (event: SessionEvent) => number
  private readonly pieces: Piece[]
  private spares?: Map<string, Leaf[]>
  private readonly ids = new Map<unknown, number>()

  constructor(pieces: Piece[], before: readonly SessionEvent[], after: readonly SessionEvent[]) {
    const times = new Set(before.map(({ time }) => time))
    const keepsTimes = after.filter(({ time }) => times.has(time)).length * 2 >= Math.min(before.length, after.length)
    const values = new Set(pieces.map(({ value }) => value))
    this.momentOf = ({ time }) => (keepsTimes ? time : 0)
    this.pieces = pieces
    this.leaves = leavesOf(after, (text) => !values.has(text) && parsed(text))
    this.moments = groupBy(this.leaves, ({ event }) => this.momentOf(event))

    this.matchPlaces()
    this.match((leaf) => `${this.placeOf(leaf)} ${this.idOf(leaf.value)}`)
    this.match(({ event, key, value }) => `${this.momentOf(event)} ${key} ${this.idOf(value)}`)
    this.match(({ event, value }) => `${this.momentOf(event)} ${this.idOf(value)}`, isTelling)
    this.match(({ event, value }) => `${this.momentOf(event)} ${this.idOf(spelled(value))}`, mayChangeType)
    this.matchRegrouped()
    this.match(({ key, value }) => `${key} ${this.idOf(value)}`)
    this.match(
      ({ value }) => this.idOf(value),
      (piece) => piece.value !== '' && isTelling(piece),
    )
  }

  /** The leaves that the piece's event became, with those that were added beside it. */
  around({ event }: Leaf): Leaf[] {
    return this.moments.get(this.momentOf(event)) ?? []
  }

  /** A value of that moment, under the same key, that stands for no piece. */
  spare(piece: Piece): Leaf | undefined {
    const keyOf = ({ event, key }: Leaf): string => `${this.momentOf(event)} ${key}`
    this.spares ??= groupBy(
      this.leaves.filter((leaf) => !this.claimed.has(leaf)),
      keyOf,
    )
    return this.spares.get(keyOf(piece))?.[0]
  }

  placeOf({ event, column }: Leaf): string {
    return `${this.momentOf(event)} ${column}`
  }

  private idOf(value: unknown): number {
    const key = typeof value === 'object' && value !== null ? EMPTY[Number(Array.isArray(value))] : value
    if (!this.ids.has(key)) this.ids.set(key, this.ids.size)
    return this.ids.get(key) as number
  }

  private claim(piece: Piece, ...leaves: Leaf[]): void {
    this.found.set(piece, leaves[0] as Leaf)
    for (const leaf of leaves) this.claimed.add(leaf)
  }

  private get open(): Piece[] {
    return this.pieces.filter((piece) => !this.found.has(piece))
  }

  /** Where a place has as many values as before, they are paired in order. */
  private matchPlaces(): void {
    const places = groupBy(this.leaves, (leaf) => this.placeOf(leaf))
    for (const [place, pieces] of groupBy(this.pieces, (piece) => this.placeOf(piece))) {
      const leaves = places.get(place)
      if (leaves?.length !== pieces.length) continue
      for (const [at, piece] of pieces.entries()) {
        const leaf = leaves[at] as Leaf
        if (piece.value === leaf.value || this.idOf(piece.value) === this.idOf(leaf.value)) this.claim(piece, leaf)
        else if (piece.key === 'arguments' && piece.value === JSON.stringify(leaf.value)) this.claim(piece, leaf)
        else if (!piece.ownKeys && typeof piece.value === 'number' && leaf.value === String(piece.value))
          this.claim(piece, leaf)
        else this.usurpers.set(piece, leaf)
      }
    }
  }

  /** Originals choose before copies do. */
  private match(keyOf: (leaf: Leaf) => unknown, takesPart: (piece: Piece) => boolean = () => true): void {
    const open = this.open.filter(takesPart).toSorted((a, b) => Number(a.isCopy) - Number(b.isCopy))
    if (open.length === 0) return
    const free = groupBy(this.leaves.filter((leaf) => !this.claimed.has(leaf)).toReversed(), keyOf)
    for (const piece of open) {
      const leaf = free.get(keyOf(piece))?.pop()
      if (leaf) this.claim(piece, leaf)
    }
  }

  /** Text that was split, joined to its neighbours, parsed as JSON, or made a key. */
  private matchRegrouped(): void {
    const open = this.open.filter(({ grade, value }) => grade === 'exact' && typeof value === 'string' && value !== '')
    if (open.length === 0) return
    const taken = new Set(this.claimed)
    const siblings = groupBy(this.pieces, (piece) => `${piece.index} ${piece.column}`)
    for (const pieces of groupBy(open, ({ event }) => this.momentOf(event)).values()) {
      const around = this.around(pieces[0] as Piece)
      const texts = around.filter(({ value }) => typeof value === 'string')
      const columns = [...groupBy(texts, ({ column }) => column).values()]
      const free = texts.filter((leaf) => !taken.has(leaf))
      const parsedAway = [...groupBy(around, ({ event }) => event)].map(([event, leaves]) => ({
        json: jsonOf(event),
        leaf: leaves[0] as Leaf,
      }))
      for (const piece of pieces.filter((each) => !this.found.has(each))) {
        const text = piece.value as string
        const parts = SEPARATORS.flatMap((separator) => columns.flatMap((all) => runsOf(all, text, separator))).find(
          (run) => run.some((leaf) => !this.claimed.has(leaf)),
        )
        const neighbours = siblings.get(`${piece.index} ${piece.column}`) as Piece[]
        const joined = (leaf: Leaf): Piece[] | undefined =>
          runsOf(neighbours, leaf.value as string, '').find((run) => run.includes(piece))
        const whole = parts ? undefined : free.find(joined)
        const spelling = parsed(text) ? text : `${JSON.stringify(text)}:`
        if (parts) this.claim(piece, ...parts)
        else if (whole) for (const each of joined(whole) as Piece[]) this.claim(each, whole)
        else if (!this.usurpers.has(piece)) {
          const holder = parsedAway.find(({ json }) => json.includes(spelling))
          if (holder) this.found.set(piece, { ...holder.leaf, keyPath: [], column: '', value: text })
        }
      }
    }
  }
}

const EMPTY = [{}, []]

/** Whether a value is so unlike others that it can be known under any key. */
function isTelling({ grade, value }: Piece): boolean {
  return grade === 'exact' || (typeof value === 'string' && value !== '')
}

/** A number may be written as text, and arguments may be parsed. */
function mayChangeType({ grade, key, value }: Piece): boolean {
  return grade === 'exact' && (typeof value === 'number' || key === 'arguments')
}

function spelled(value: unknown): unknown {
  return typeof value === 'number' || typeof value === 'boolean' || value === null ? String(value) : value
}

/** Each run of two or more neighbours that make up the text. */
function runsOf<Part extends Leaf>(parts: Part[], text: string, separator: string): Part[][] {
  const runs: Part[][] = []
  for (let start = 0; start < parts.length; start++) {
    for (let [end, offset] = [start, 0]; end < parts.length; end++) {
      const part = (end > start ? separator : '') + String(parts[end]?.value)
      if (!text.startsWith(part, offset)) break
      offset += part.length
      if (offset === text.length && end > start) runs.push(parts.slice(start, end + 1))
    }
  }
  return runs
}

function parsed(text: string): unknown {
  try {
    return /^[[{]/.test(text) && (JSON.parse(text) as unknown)
  } catch {
    // It only starts like JSON.
    return undefined
  }
}

function jsonOf(event: SessionEvent): string {
  try {
    return JSON.stringify(event)
  } catch {
    // A cycle or a bigint, which holds no content.
    return ''
  }
}

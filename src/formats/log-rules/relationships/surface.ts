// The surface: the messages that the model sees, in order. Each operation costs no more than the span that it names.

import { isCount, itemsOf } from '../../kernel/json.ts'
import type { Fault } from '../../kernel/refusal.ts'
import { relationshipFault as fault } from './codes.ts'

/** The ranks of the first and last message of a span. */
export type Bounds = [first: number, last: number]

export function describeSpan(start: unknown, end: unknown): string {
  return isCount(start) && isCount(end) ? `from seq ${start} to ${end}` : 'between bounds that are not both seqs'
}

/**
 * Each appended message gets the next rank, and a replacement that of the first message that it hides. Lists by rank
 * cost the garbage collector far less than an object for each message.
 */
export class Surface<Content = void> {
  /** By seq. Seqs are nearly dense, so this costs less than a map. */
  private readonly ranks: (number | undefined)[] = []
  private readonly seqs: number[] = []
  private readonly held: Content[] = []
  /** The rank of the next visible message. */
  private readonly nexts: number[] = []
  private trustedFrom = -Infinity

  /** Nothing unless the message is visible. The first has 0. */
  rankOf(seq: unknown): number | undefined {
    return typeof seq === 'number' ? this.ranks[seq] : undefined
  }

  contentOf(seq: unknown): Content | undefined {
    const rank = this.rankOf(seq)
    return rank === undefined ? undefined : this.held[rank]
  }

  append(seq: number, content: Content): void {
    this.ranks[seq] = this.seqs.length
    this.held.push(content)
    this.nexts.push(this.seqs.push(seq))
  }

  contents([first, last]: Bounds = [0, this.seqs.length - 1]): Content[] {
    const contents: Content[] = []
    for (let rank = first; rank <= last; rank = this.nexts[rank]!) contents.push(this.held[rank]!)
    return contents
  }

  /** Nothing for a span that is not visible. */
  contentsOf(start: unknown, end: unknown): Content[] {
    const bounds = this.bounds(start, end)
    return bounds ? this.contents(bounds) : []
  }

  *seqsIn([first, last]: Bounds): Generator<number> {
    for (let rank = first; rank <= last; rank = this.nexts[rank]!) yield this.seqs[rank]!
  }

  /** Nothing unless both ends are visible, and in that order. */
  bounds(start: unknown, end: unknown): Bounds | undefined {
    const [first, last] = [this.rankOf(start), this.rankOf(end)]
    return first !== undefined && last !== undefined && first <= last ? [first, last] : undefined
  }

  /** False for the part that a replacement was meant to change and could not. */
  isTrusted(seq: unknown): boolean {
    return !(typeof seq === 'number' && seq < this.trustedFrom)
  }

  /** Puts an event in the place of a span, all of which `sources` must cite. */
  replace(seq: number, content: Content, start: unknown, end: unknown, sources: unknown): Fault | undefined {
    const trusted = this.isTrusted(start)
    const bounds = this.bounds(start, end)
    if (!bounds) {
      this.append(seq, content)
      this.trustedFrom = seq + 1
      const message = `the visible messages have no span ${describeSpan(start, end)}`
      return trusted ? fault('surface-span-missing', message, ['surfaceOp']) : undefined
    }
    const cited = new Set(itemsOf(sources))
    const omitted = this.collapse(bounds, seq, content).find((hidden) => !cited.has(hidden))
    if (omitted === undefined || !trusted) return undefined
    const message = `sourceEventSeqs omits seq ${omitted}, which the event replaces`
    return fault('surface-sources-incomplete', message, ['sourceEventSeqs'])
  }

  /** Gives the seqs that are now hidden. */
  private collapse([first, last]: Bounds, seq: number, content: Content): number[] {
    const hidden = [...this.seqsIn([first, last])]
    for (const each of hidden) this.ranks[each] = undefined
    // What is hidden is let go.
    for (let rank = first; rank <= last; rank = this.nexts[rank]!) this.held[rank] = content
    this.ranks[seq] = first
    this.seqs[first] = seq
    this.held[first] = content
    this.nexts[first] = this.nexts[last]!
    return hidden
  }
}

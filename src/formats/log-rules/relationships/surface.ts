// The surface: the messages that the model sees, in order. Each operation costs no more than the span that it names.

import { isCount, itemsOf } from '../../kernel/json.ts'
import type { Fault } from '../../kernel/refusal.ts'
import { relationshipFault as fault } from './codes.ts'

export interface SurfaceNode<Content> {
  seq: number
  content: Content
  /** Rises along the surface. A replacement takes the rank of the first node that it hides. */
  readonly rank: number
  next?: SurfaceNode<Content>
}

export function describeSpan(start: unknown, end: unknown): string {
  return isCount(start) && isCount(end) ? `from seq ${start} to ${end}` : 'between bounds that are not both seqs'
}

export class Surface<Content = void> {
  /** By seq. Seqs are nearly dense, so this costs less than a map. */
  private readonly nodes: (SurfaceNode<Content> | undefined)[] = []
  private first?: SurfaceNode<Content>
  private last?: SurfaceNode<Content>
  private appended = 0
  private trustedFrom = -Infinity

  find(seq: unknown): SurfaceNode<Content> | undefined {
    return typeof seq === 'number' ? this.nodes[seq] : undefined
  }

  append(seq: number, content: Content): void {
    const node = { seq, content, rank: this.appended++, next: undefined }
    if (this.last) this.last.next = node
    else this.first = node
    this.last = node
    this.nodes[seq] = node
  }

  contents(first = this.first, last = this.last): Content[] {
    const contents: Content[] = []
    for (let node = first; node && node !== last?.next; node = node.next) contents.push(node.content)
    return contents
  }

  /** Nothing for a span that is not visible. */
  contentsOf(start: unknown, end: unknown): Content[] {
    const bounds = this.bounds(start, end)
    return bounds ? this.contents(...bounds) : []
  }

  /** The first and last node of a span, if both are visible and in that order. */
  bounds(start: unknown, end: unknown): [SurfaceNode<Content>, SurfaceNode<Content>] | undefined {
    const [first, last] = [this.find(start), this.find(end)]
    return first && last && first.rank <= last.rank ? [first, last] : undefined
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
    const omitted = this.collapse(...bounds, seq, content).find((hidden) => !cited.has(hidden))
    if (omitted === undefined || !trusted) return undefined
    const message = `sourceEventSeqs omits seq ${omitted}, which the event replaces`
    return fault('surface-sources-incomplete', message, ['sourceEventSeqs'])
  }

  /** Reuses the first node, so that the one before it needs no new link. Gives the seqs that are now hidden. */
  private collapse(first: SurfaceNode<Content>, last: SurfaceNode<Content>, seq: number, content: Content): number[] {
    const hidden: number[] = []
    for (let node = first; node !== last.next; node = node.next as SurfaceNode<Content>) {
      hidden.push(node.seq)
      this.nodes[node.seq] = undefined
    }
    if (this.last === last) this.last = first
    first.seq = seq
    first.content = content
    first.next = last.next
    this.nodes[seq] = first
    return hidden
  }
}

// The head: a system message that opens the surface. Only its own replacement may hide it.

import { itemsOf, membersOf } from '../../kernel/json.ts'
import type { SessionEvent } from '../../kernel/model.ts'
import type { Fault } from '../../kernel/refusal.ts'
import { member } from '../../unchecked.ts'
import { relationshipFault as fault } from './codes.ts'
import { Latch } from './latch.ts'

export class SystemHead {
  private readonly latch = new Latch()
  private head?: number
  private surfaceIsEmpty = true

  /** Call it for every surface event. */
  place({ type, seq, surfaceOp }: SessionEvent): Fault | undefined {
    const isSystem = type === 'system/message'
    if (this.surfaceIsEmpty) {
      this.surfaceIsEmpty = false
      if (isSystem && surfaceOp === 'append') this.head = seq
      return undefined
    }
    if (isSystem && this.head === undefined) {
      return this.latch.pass(fault('system-head-missing', 'the first visible message is not a system message'))
    }
    const { startSeq, endSeq } = membersOf(surfaceOp)
    const endsAtHead = Number(this.isHead(startSeq)) + Number(this.isHead(endSeq))
    if (endsAtHead === 0) return undefined
    const found = isSystem && endsAtHead === 2 ? undefined : this.shadowed(['surfaceOp'])
    if (isSystem) this.head = seq
    return found
  }

  /** Call it for every summary and prune. */
  spare(data: unknown): Fault | undefined {
    const shadowed = itemsOf(member(data, 'shadowedSeqs')).some((seq) => this.isHead(seq))
    return shadowed ? this.shadowed(['data', 'shadowedSeqs']) : undefined
  }

  private isHead(seq: unknown): boolean {
    return seq !== undefined && seq === this.head
  }

  private shadowed(keyPath: string[]): Fault | undefined {
    return this.latch.pass(fault('system-head-shadowed', 'the span includes the first system message', keyPath))
  }
}

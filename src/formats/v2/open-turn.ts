// Follows the open turn, to recognize one that was interrupted and restarted without ever being closed.

import { itemsOf, membersOf } from '../kernel/json.ts'
import type { SessionEvent } from '../kernel/model.ts'

export class OpenTurn {
  /** Its number as stored, which may be anything in an event that was refused. Nothing between turns. */
  protected open: { turn: unknown } | undefined
  protected hasOpenStep = false
  private followsNextTurnInput = false

  get isOpen(): boolean {
    return this.open !== undefined
  }

  /** The `turn/end` that this `turn/start` implies: it opens the next turn, straight after input was queued for it. */
  impliedEnd({ seq, time, data }: SessionEvent): SessionEvent | undefined {
    const turn = this.open?.turn
    if (this.hasOpenStep || !this.followsNextTurnInput) return undefined
    if (typeof turn !== 'number' || membersOf(data).turn !== turn + 1) return undefined
    return { type: 'turn/end', seq, time, data: { turn, reason: { kind: 'interrupted' } } }
  }

  observe({ type, data }: SessionEvent): void {
    const { turn, target, inserted } = membersOf(data)
    this.follow(type, turn)
    this.followsNextTurnInput = type === 'agent/inbox/spliced' && target === 'next-turn' && itemsOf(inserted).length > 0
  }

  observeChunks(): void {
    this.followsNextTurnInput = false
  }

  protected follow(type: string, turn: unknown): void {
    if (type === 'turn/start' || type === 'turn/end') this.open = type === 'turn/start' ? { turn } : undefined
    if (type.startsWith('turn/') || type.startsWith('step/')) this.hasOpenStep = type === 'step/start'
  }
}

// One model attempt while its chunks are still arriving.

import type { SessionEvent } from '../kernel/model.ts'
import type { Origin } from '../kernel/refusal.ts'
import { StreamAccumulator } from './stream.ts'

export class Attempt {
  readonly turn: unknown
  readonly step: unknown
  readonly firstSeq: number
  readonly stream = new StreamAccumulator()
  /** The other events that came after its latest chunk. They follow it if no more chunks come, and else go ahead. */
  readonly waiting: { event: SessionEvent; origin: Origin }[] = []
  hasFinished = false
  lastTime = 0
  lastOrigin: Origin = {}
  /** The seqs of its chunks, as inclusive ranges. */
  private readonly spans: { first: number; last: number }[] = []

  constructor(turn: unknown, step: unknown, firstSeq: number) {
    this.turn = turn
    this.step = step
    this.firstSeq = firstSeq
  }

  isIn(turn: unknown, step: unknown): boolean {
    return this.turn === turn && this.step === step
  }

  noteChunks(first: number, last: number, lastTime: number, origin: Origin): void {
    const span = this.spans.at(-1)
    if (span?.last === first - 1) span.last = last
    else this.spans.push({ first, last })
    this.lastTime = lastTime
    this.lastOrigin = origin
  }

  /** Whether these are the seqs of all its chunks, in order. */
  isCitedBy(seqs: readonly number[]): boolean {
    let index = 0
    for (const { first, last } of this.spans) {
      for (let seq = first; seq <= last; seq++) if (seqs[index++] !== seq) return false
    }
    return index === seqs.length
  }

  /** The event for an attempt that no message claimed. It takes the place of the last chunk. */
  toEvent(): SessionEvent {
    const { turn, step, lastTime: time } = this
    const seq = this.spans.at(-1)?.last as number
    return { type: 'assistant/attempt', seq, time, data: { turn, step, stream: this.stream.records } }
  }
}

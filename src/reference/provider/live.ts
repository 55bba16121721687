// Events that a live session has announced, on their way to its write handle.

import type { SessionEvent } from '../../formats/kernel/model.ts'

const BATCH_DELAY_MS = 200

export class LiveBuffer {
  private readonly events: SessionEvent[] = []
  private readonly onDue: () => void
  private timer: NodeJS.Timeout | undefined
  private hasFailed = false

  /** `onDue` should drain the buffer. After a failed drain it is not called again until one succeeds. */
  constructor(onDue: () => void) {
    this.onDue = onDue
  }

  push(event: SessionEvent): void {
    this.events.push(event)
    if (!this.hasFailed) this.timer ??= setTimeout(this.onDue, BATCH_DELAY_MS)
  }

  /** Stores events until none is left. Those that fail stay, in order. Calls must not overlap. */
  async drain(store: (events: SessionEvent[]) => Promise<void>): Promise<void> {
    try {
      while (this.events.length > 0) {
        const batch = [...this.events]
        await store(batch)
        this.events.splice(0, batch.length)
      }
    } finally {
      clearTimeout(this.timer)
      this.timer = undefined
      this.hasFailed = this.events.length > 0
    }
  }
}

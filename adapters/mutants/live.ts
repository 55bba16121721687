// The ways to get the live path wrong.

import type { Mutant } from './mutant.ts'
import { JoiningWriter, liveAdapter, type LiveParts, Router, Writer } from './parts/live-path.ts'

/** Longer than any check takes between announcing an event and asking for it. */
const LONG_DELAY_MS = 4000

function liveMutant(name: string, rule: string, parts: LiveParts): Mutant {
  return { name, rule, adapter: () => liveAdapter(name, parts) }
}

class SlowWriter extends Writer {
  override delayMs = LONG_DELAY_MS
}

export const liveMutants: Mutant[] = [
  liveMutant('buffers-until-flushed', 'LIV-1', {
    writer: class extends Writer {
      override startTimer() {}
    },
  }),
  liveMutant('opens-a-writer-for-any-session', 'LIV-1', {
    router: class extends Router {
      override async session(id: string) {
        if (await this.persistence.stat(id)) await this.persistence.open(id, 'write')
        return super.session(id)
      }
    },
  }),
  liveMutant('binds-session-to-first-writer', 'LIV-1', {
    router: class extends Router {
      private first?: Writer
      override writerOf(id: string) {
        return (this.first ??= super.writerOf(id))
      }
    },
  }),
  liveMutant('barriers-ignore-the-buffer', 'LIV-2', {
    writer: class extends SlowWriter {
      override flush = () => this.handle.flush()
      override close = () => this.handle.close()
    },
  }),
  liveMutant('disposal-drops-the-buffer', 'MNT-7', {
    writer: SlowWriter,
    router: class extends Router {
      override dispose = async () => this.real.dispose()
    },
  }),
  liveMutant('drops-events-that-failed', 'LIV-3', {
    writer: class extends Writer {
      override failedInBackground() {
        this.buffer = []
      }
    },
  }),
  liveMutant('requeues-failed-events-last', 'LIV-3', {
    writer: class extends Writer {
      override async write() {
        const batch = this.buffer.splice(0)
        await this.handle.append(batch).catch((error: unknown) => {
          this.buffer.push(...batch)
          throw error
        })
      }
    },
  }),
  liveMutant('retries-for-ever', 'LIV-3', {
    writer: class extends Writer {
      override drain() {
        return super.drain().finally(() => this.buffer.length > 0 && this.startTimer())
      }
    },
  }),
  liveMutant('failed-close-keeps-the-session', 'LIV-4', {
    writer: class extends Writer {
      override close = () => this.drain().then(() => this.handle.close())
    },
  }),
  liveMutant('clears-buffer-after-write', 'LIV-2', {
    writer: class extends Writer {
      override async write() {
        if (this.buffer.length > 0) await this.handle.append(this.buffer)
        this.buffer = []
      }
    },
  }),
  liveMutant('flush-joins-an-earlier-write', 'LIV-2', {
    writer: class extends JoiningWriter {
      override drainAll = () => Writer.prototype.drain.call(this)
    },
  }),
  liveMutant('starts-timer-once', 'LIV-1', {
    writer: class extends Writer {
      private hasStarted = false
      override startTimer() {
        if (!this.hasStarted) super.startTimer()
        this.hasStarted = true
      }
    },
  }),
  liveMutant('restarts-timer-for-each-event', 'LIV-1', {
    writer: class extends Writer {
      override delayMs = 1000
      override startTimer() {
        super.startTimer()
        this.timer?.refresh()
      }
    },
  }),
  liveMutant('starts-timer-for-first-event-only', 'LIV-1', {
    writer: class extends Writer {
      override startTimer() {
        if (this.buffer.length === 1) super.startTimer()
      }
    },
  }),
  liveMutant('timer-stays-off-after-recovery', 'LIV-1', {
    writer: class extends Writer {
      private hasFailed = false
      override write = () => super.write().catch((error: unknown) => ((this.hasFailed = true), Promise.reject(error)))
      override startTimer() {
        if (!this.hasFailed) super.startTimer()
      }
    },
  }),
  liveMutant('service-flush-joins-another', 'LIV-2', {
    writer: SlowWriter,
    router: class extends Router {
      private flushing?: Promise<void>
      override flush() {
        return (this.flushing ??= super.flush().finally(() => (this.flushing = undefined)))
      }
    },
  }),
  liveMutant('flush-stops-at-first-failure', 'API-16', {
    writer: SlowWriter,
    router: class extends Router {
      override async flush() {
        for (const writer of this.writers.values())
          await writer.flush().catch((error: unknown) => Promise.reject(new AggregateError([error])))
      }
    },
  }),
]

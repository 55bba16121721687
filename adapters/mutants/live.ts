// A small live path over the reference provider's handles, and the ways to get one wrong.

import pLimit from 'p-limit'
import type { LiveSession, Mounted } from '../../src/contract/adapter.ts'
import type { SessionHandle, SessionPersistence } from '../../src/contract/api.ts'
import type { SessionEvent } from '../../src/formats/kernel/model.ts'
import type { Mutant } from './mutant.ts'
import { alteredReference, type Site } from './reference.ts'
import { wrapService } from './wrap.ts'

/** Longer than any check takes between announcing an event and asking for it. */
const LONG_DELAY_MS = 4000

/** A write handle with its buffer. It keeps every rule until a mutant overrides a method. */
class Writer {
  readonly handle: SessionHandle
  delayMs = 20
  buffer: SessionEvent[] = []
  private timer?: NodeJS.Timeout
  private readonly inTurn = pLimit(1)

  constructor(handle: SessionHandle) {
    this.handle = handle
  }

  announce(event: SessionEvent): void {
    this.buffer.push(event)
    this.startTimer()
  }

  startTimer(): void {
    this.timer ??= setTimeout(() => void this.drain().catch(() => this.failedInBackground()), this.delayMs).unref()
  }

  failedInBackground(): void {}

  drain(): Promise<void> {
    clearTimeout(this.timer)
    this.timer = undefined
    return this.inTurn(() => this.write())
  }

  async write(): Promise<void> {
    const batch = [...this.buffer]
    if (batch.length > 0) await this.handle.append(batch)
    this.buffer.splice(0, batch.length)
  }

  flush(): Promise<void> {
    return this.drain()
  }

  close(): Promise<void> {
    return this.drain().finally(() => this.handle.close())
  }
}

class Router {
  readonly writers = new Map<string, Writer>()
  readonly persistence: SessionPersistence
  readonly real: Mounted

  constructor(real: Mounted, createWriter: (handle: SessionHandle) => Writer) {
    this.real = real
    const handle = (opened: SessionHandle) => {
      if (opened.access === 'read') return {}
      const writer = createWriter(opened)
      this.writers.set(opened.id, writer)
      return { close: () => writer.close().finally(() => this.writers.delete(opened.id)) }
    }
    const flush = async () => {
      for (const writer of this.writers.values()) await writer.flush()
    }
    this.persistence = wrapService(real.persistence, { handle, service: () => ({ flush }) }, undefined)
  }

  session(id: string): LiveSession | Promise<LiveSession> {
    return {
      announce: (event) => this.writerOf(id)?.announce(event),
      flush: async () => this.writerOf(id)?.flush(),
      dispose: () => this.writerOf(id)?.close(),
    }
  }

  writerOf(id: string): Writer | undefined {
    return this.writers.get(id)
  }

  async dispose(): Promise<void> {
    await Promise.allSettled([...this.writers.values()].map((writer) => writer.close()))
    await this.real.dispose()
  }
}

/** It shows its files, so that the harness can make its writes fail. */
function liveMutant(name: string, rule: string, parts: { writer?: typeof Writer; router?: typeof Router }): Mutant {
  const { writer: ItsWriter = Writer, router: ItsRouter = Router } = parts
  function adapter() {
    const real = alteredReference(name, [])
    return {
      ...real,
      files: { root: ({ root }: Site) => root, compressions: ['none'] as const },
      mount: async (site: Site) => new ItsRouter(await real.mount(site), (handle) => new ItsWriter(handle)),
      live: (router: Router, id: string) => router.session(id),
    }
  }
  return { name, rule, adapter }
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
]

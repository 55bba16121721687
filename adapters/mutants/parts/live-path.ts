// A small live path over the reference provider's handles. It keeps every rule until a subclass overrides a method.

import pLimit from 'p-limit'
import type { Adapter, LiveSession, Mounted } from '../../../src/contract/adapter.ts'
import type { SessionHandle, SessionPersistence } from '../../../src/contract/api.ts'
import type { SessionEvent } from '../../../src/formats/kernel/model.ts'
import { alteredReference, type Site } from '../reference.ts'
import { wrapService } from '../wrap.ts'

/** A write handle with its buffer. */
export class Writer {
  readonly handle: SessionHandle
  delayMs = 20
  buffer: SessionEvent[] = []
  protected timer?: NodeJS.Timeout
  private closing?: Promise<void>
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

  async flush(): Promise<void> {
    await this.drain()
    if (!this.closing) await this.handle.flush()
  }

  close(): Promise<void> {
    return (this.closing ??= this.drain().finally(() => this.handle.close()))
  }
}

export class Router {
  readonly writers = new Map<string, Writer>()
  readonly persistence: SessionPersistence
  readonly real: Mounted

  constructor(real: Mounted, createWriter: (handle: SessionHandle) => Writer) {
    this.real = real
    const handle = (opened: SessionHandle) => {
      if (opened.access === 'read') return {}
      const writer = createWriter(opened)
      this.writers.set(opened.id, writer)
      return {
        close: () =>
          writer.close().finally(() => this.writers.get(opened.id) === writer && this.writers.delete(opened.id)),
      }
    }
    const flush = () => this.flush()
    this.persistence = wrapService(real.persistence, { handle, service: () => ({ flush }) }, undefined)
  }

  async flush(): Promise<void> {
    const outcomes = await Promise.allSettled([...this.writers.values()].map((writer) => writer.flush()))
    const failures = outcomes.filter((outcome) => outcome.status === 'rejected')
    if (failures.length > 0) throw new AggregateError(failures.map(({ reason }) => reason as unknown))
  }

  session(id: string): LiveSession | Promise<LiveSession> {
    return {
      announce: (event) => this.writerOf(id)?.announce(event),
      flush: async () => this.writerOf(id)?.flush(),
      dispose: () =>
        this.writerOf(id)
          ?.close()
          .finally(() => this.writers.delete(id)),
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

export interface LiveParts {
  writer?: typeof Writer
  router?: typeof Router
}

/** It shows its files, so that the harness can make its writes fail. */
export function liveAdapter(
  name: string,
  { writer: ItsWriter = Writer, router: ItsRouter = Router }: LiveParts,
): Adapter<Site, Router> {
  const real = alteredReference(name, [])
  return {
    ...real,
    files: { root: ({ root }) => root, compressions: ['none'] },
    mount: async (site) => new ItsRouter(await real.mount(site), (handle) => new ItsWriter(handle)),
    live: (router, id) => router.session(id),
  }
}

/** A drain that is under way serves whoever asks meanwhile, and ends when the buffer is empty. */
export class JoiningWriter extends Writer {
  private draining?: Promise<void>

  override drain(): Promise<void> {
    return (this.draining ??= this.drainAll().finally(() => (this.draining = undefined)))
  }

  async drainAll(): Promise<void> {
    while (this.buffer.length > 0) await super.drain()
  }
}

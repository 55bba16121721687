// The two kinds of session handle.

import type { Access, CallOptions, ReadResult, SessionHandle } from '../../contract/api.ts'
import { SessionHandleClosedError, SessionReadOnlyError } from '../../contract/errors.ts'
import { snapshotJson } from '../../formats/kernel/json.ts'
import type { SessionEvent, SessionHeader } from '../../formats/kernel/model.ts'
import { LiveBuffer } from './live.ts'
import type { LogWriter } from './log-writer.ts'

/** What a handle was opened on. */
interface SessionView {
  header: SessionHeader
  inheritedEventCount: number
  events: readonly SessionEvent[]
}

/** What a handle asks of its provider. */
export interface HandleHost {
  /** The events as they are now, frozen, or nothing while the session is pending. */
  events(id: string, signal: AbortSignal | undefined): Promise<readonly SessionEvent[] | undefined>
  changed(id: string): void
  closed(handle: ReadHandle): void
  warn(message: string): void
}

export class ReadHandle implements SessionHandle {
  readonly id: string
  readonly header: SessionHeader
  readonly inheritedEventCount: number
  readonly access: Access = 'read'
  protected readonly host: HandleHost
  private longestRead = 0
  private closing: Promise<void> | undefined

  constructor(host: HandleHost, { header, inheritedEventCount }: SessionView) {
    this.host = host
    this.id = header.id
    this.header = header
    this.inheritedEventCount = inheritedEventCount
  }

  get isClosed(): boolean {
    return this.closing !== undefined
  }

  async read(offset = 0, length = Number.MAX_SAFE_INTEGER, { signal }: CallOptions = {}): Promise<ReadResult> {
    this.assertOpen('read')
    if (![offset, length].every((value) => Number.isSafeInteger(value) && value >= 0)) {
      throw new TypeError('the offset and the length of a read must each be a non-negative safe integer')
    }
    signal?.throwIfAborted()
    // Reads may overtake each other, so each answers only for what had been read before it began.
    const seenBefore = this.longestRead
    const events = await this.currentEvents(signal)
    if (!events) return { eventState: 'detached', events: [] }
    if (events.length < seenBefore) throw new Error(`session "${this.id}" shrank below a previously observed prefix`)
    if (events.length < this.longestRead) return this.read(offset, length, { signal })
    this.longestRead = events.length
    return { eventState: 'shared-frozen', events: events.slice(offset, offset + length) }
  }

  async append(_events: readonly SessionEvent[], options?: CallOptions): Promise<void> {
    this.refuse('append', options)
  }

  async flush(options?: CallOptions): Promise<void> {
    this.refuse('flush', options)
  }

  close(): Promise<void> {
    return (this.closing ??= this.finish().finally(() => this.host.closed(this)))
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close()
  }

  protected currentEvents(signal: AbortSignal | undefined): Promise<readonly SessionEvent[] | undefined> {
    return this.host.events(this.id, signal)
  }

  protected async finish(): Promise<void> {}

  protected assertOpen(operation: string): void {
    if (this.isClosed) throw new SessionHandleClosedError(this.id, operation)
  }

  private refuse(operation: string, options: CallOptions | undefined): never {
    this.assertOpen(operation)
    options?.signal?.throwIfAborted()
    throw new SessionReadOnlyError(this.id, operation)
  }
}

export class WriteHandle extends ReadHandle {
  override readonly access = 'write'
  private readonly writer: LogWriter
  private readonly live = new LiveBuffer(() => this.storeLiveInBackground())
  /** Served until the first append, since a repair that fails halfway has taken recovered events off the disk. */
  private openedWith: readonly SessionEvent[] | undefined
  private nextSeq: number
  private queue: Promise<unknown> = Promise.resolve()

  constructor(host: HandleHost, view: SessionView, writer: LogWriter) {
    super(host, view)
    this.writer = writer
    this.nextSeq = view.events.length
    this.openedWith = writer.isPending ? undefined : view.events
  }

  get isPending(): boolean {
    return this.writer.isPending
  }

  override async append(events: readonly SessionEvent[], options?: CallOptions): Promise<void> {
    this.assertOpen('append')
    const batch = snapshotBatch(events)
    await this.inTurn('append', options, async () => {
      if (batch.length > 0) await this.write(batch)
    })
  }

  override flush(options?: CallOptions): Promise<void> {
    return this.inTurn('flush', options, () => this.storeIfPending())
  }

  announce(event: SessionEvent): void {
    this.live.push(event)
  }

  /** Stores announced events and flushes. Unlike `flush`, it is not refused by a `close` that follows it. */
  flushAll(): Promise<void> {
    return this.enqueue(async () => {
      await this.storeLive()
      await this.storeIfPending()
    })
  }

  protected override async currentEvents(
    signal: AbortSignal | undefined,
  ): Promise<readonly SessionEvent[] | undefined> {
    return this.openedWith ?? super.currentEvents(signal)
  }

  protected override finish(): Promise<void> {
    return this.enqueue(() => this.storeLive()).finally(() => this.writer.release())
  }

  private async write(batch: readonly SessionEvent[]): Promise<void> {
    for (const [index, { seq }] of batch.entries()) {
      const expected = this.nextSeq + index
      if (seq !== expected)
        throw new Error(`session "${this.id}": event ${index} of the batch has seq ${seq}, expected ${expected}`)
    }
    await this.writer.write(batch).finally(() => this.host.changed(this.id))
    this.nextSeq += batch.length
    this.openedWith = undefined
  }

  private async storeIfPending(): Promise<void> {
    if (this.isPending) await this.write([])
  }

  private storeLive(): Promise<void> {
    return this.live.drain((events) => this.write(snapshotBatch(events)))
  }

  private storeLiveInBackground(): void {
    this.enqueue(() => this.storeLive()).catch((error: unknown) => {
      this.host.warn(`session "${this.id}" keeps its live events until the next flush: ${String(error)}`)
    })
  }

  private inTurn(operation: string, options: CallOptions | undefined, change: () => Promise<void>): Promise<void> {
    return this.enqueue(() => {
      this.assertOpen(operation)
      options?.signal?.throwIfAborted()
      return change()
    })
  }

  private enqueue(change: () => Promise<void>): Promise<void> {
    const done = this.queue.then(change)
    // Its failure is its caller's to handle.
    this.queue = done.catch(() => undefined)
    return done
  }
}

function snapshotBatch(events: readonly SessionEvent[]): readonly SessionEvent[] {
  const batch = snapshotJson(events)
  if (!Array.isArray(batch)) throw new TypeError('a batch must be an array of losslessly JSON-serializable events')
  return batch
}

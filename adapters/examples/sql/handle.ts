// One opening of a session, for reading or for writing.

import {
  type Access,
  type CallOptions,
  LiveBuffer,
  type ReadResult,
  type SessionEvent,
  type SessionHandle,
  SessionHandleClosedError,
  type SessionHeader,
  SessionReadOnlyError,
  snapshotJson,
} from 'dsh-session-conformance'
import { createQueue } from './queue.ts'

/** What the provider knows of a session, and does for its handle. */
export interface Session {
  header: SessionHeader
  inheritedEventCount: number
  eventCount: number
  read(): Promise<SessionEvent[]>
  /** Given no events, it still stores a session that is not stored yet. */
  write(firstSeq: number, events: readonly SessionEvent[]): Promise<void>
  release(): Promise<unknown>
}

export class SqlHandle implements SessionHandle {
  readonly id: string
  readonly header: SessionHeader
  readonly access: Access
  readonly inheritedEventCount: number
  private readonly session: Session
  private readonly inTurn = createQueue()
  // The buffer keeps events whose write failed, and the next flush reports the failure.
  private readonly live = new LiveBuffer(() => void this.inTurn(() => this.storeLive()).catch(() => {}))
  private nextSeq: number
  private closing?: Promise<void>

  constructor(session: Session, access: Access) {
    this.session = session
    this.id = session.header.id
    this.header = session.header
    this.access = access
    this.inheritedEventCount = session.inheritedEventCount
    this.nextSeq = session.eventCount
  }

  async read(offset = 0, length = Number.MAX_SAFE_INTEGER, options?: CallOptions): Promise<ReadResult> {
    this.admit('read', options)
    if (![offset, length].every((count) => Number.isSafeInteger(count) && count >= 0)) {
      throw new TypeError('offset and length must each be a non-negative safe integer')
    }
    return { eventState: 'detached', events: (await this.session.read()).slice(offset, offset + length) }
  }

  async append(events: readonly SessionEvent[], options?: CallOptions): Promise<void> {
    this.admit('append', options)
    const batch = snapshotJson(events)
    if (!batch) throw new TypeError('events must be losslessly JSON-serializable')
    if (batch.length > 0) await this.inTurn(() => this.store(batch))
  }

  async flush(options?: CallOptions): Promise<void> {
    this.admit('flush', options)
    await this.storeEverything()
  }

  close(): Promise<void> {
    return (this.closing ??= this.inTurn(() => this.storeLive()).finally(() => this.session.release()))
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close()
  }

  announce(event: SessionEvent): void {
    if (!this.closing) this.live.push(event)
  }

  /** A handle that is closing stores its events anyway. */
  storeEverything(): Promise<void> {
    return this.closing ?? this.inTurn(() => this.storeLive().then(() => this.store([])))
  }

  private admit(operation: 'read' | 'append' | 'flush', options?: CallOptions): void {
    if (this.closing) throw new SessionHandleClosedError(this.id, operation)
    options?.signal?.throwIfAborted()
    if (operation !== 'read' && this.access === 'read') throw new SessionReadOnlyError(this.id, operation)
  }

  private storeLive(): Promise<void> {
    return this.live.drain((events) => this.store(events))
  }

  private async store(events: readonly SessionEvent[]): Promise<void> {
    const wrong = events.findIndex(({ seq }, index) => seq !== this.nextSeq + index)
    if (wrong !== -1) throw new Error(`session "${this.id}": wrong seq, expected ${this.nextSeq + wrong}`)
    await this.session.write(this.nextSeq, events)
    this.nextSeq += events.length
  }
}

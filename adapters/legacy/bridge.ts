// The handle interface over a legacy provider. Wherever the bridge would have to give the answer itself, it ends the
// check as not applicable instead: a pass must be the provider's.

import type {
  Access,
  CallOptions,
  CreateOptions,
  SessionHandle,
  SessionPersistence,
  SessionSnapshot,
} from '../../src/contract/api.ts'
import type { SessionEvent, SessionHeader } from '../../src/formats/kernel/model.ts'
import { skip } from '../../src/report/skip.ts'
import { classified, fromLegacyHeader, type LegacyHeader, type LegacyPersistence } from './api.ts'

function lacks(feature: string): never {
  return skip('not-applicable', `the legacy API has no ${feature}`)
}

export class LegacyBridge implements SessionPersistence {
  private readonly legacy: LegacyPersistence
  /** Created and not yet appended to. The provider keeps such an id for good, and shows it to nobody. */
  private readonly pending = new Set<string>()
  private readonly writing = new Set<string>()
  /** Sessions whose next seq the provider already tracks. */
  private readonly adopted = new Set<string>()

  constructor(legacy: LegacyPersistence) {
    this.legacy = legacy
  }

  async create(header: SessionHeader, { inheritedEventCount, signal }: CreateOptions = {}): Promise<SessionHandle> {
    const { isSeeded, ...rest } = header
    const { id } = header
    if (signal?.aborted) lacks('signal on create')
    if (isSeeded ? inheritedEventCount === undefined : inheritedEventCount) lacks('inherited count beside the header')
    if (this.pending.has(id) && !this.writing.has(id)) lacks('way to give up a session that was never written')
    const meta = isSeeded ? { ...rest, seedLength: inheritedEventCount } : rest
    await classified(id, this.legacy.create(meta))
    this.pending.add(id)
    this.adopted.add(id)
    return this.handle(meta, 'write')
  }

  async open(id: string, access: Access, options?: CallOptions): Promise<SessionHandle> {
    const { meta } = await this.readFrom(id, 0, options)
    if (access === 'write' && this.writing.has(id)) lacks('write ownership')
    return this.handle(meta, access)
  }

  async stat(id: string, options?: CallOptions): Promise<SessionSnapshot | undefined> {
    const found = (await this.snapshots(options)).find(({ header }) => header.id === id)
    if (!found && this.pending.has(id) && this.writing.has(id)) lacks('view of a session before its first append')
    return found
  }

  async list(options?: CallOptions): Promise<SessionSnapshot[]> {
    if ([...this.pending].some((id) => this.writing.has(id))) lacks('view of a session before its first append')
    return this.snapshots(options)
  }

  async flush(): Promise<void> {
    lacks('flush of every session')
  }

  private async snapshots({ signal }: CallOptions = {}): Promise<SessionSnapshot[]> {
    const snapshots = await this.legacy.listSnapshots(signal)
    return snapshots.map(({ header, revision }) => ({ header: fromLegacyHeader(header), revision }))
  }

  private async readFrom(id: string, offset: number, { signal }: CallOptions = {}) {
    if (this.pending.has(id) && this.writing.has(id)) lacks('view of a session before its first append')
    return classified(id, this.legacy.readFrom(id, offset, signal))
  }

  private handle(meta: LegacyHeader, access: Access): SessionHandle {
    const { id } = meta
    let closed = false
    if (access === 'write') this.writing.add(id)
    const mutable = ({ signal }: CallOptions = {}) => {
      if (closed) lacks('closed handles')
      if (access === 'read') lacks('read-only handles')
      if (signal?.aborted) lacks('signal on a write')
    }
    return {
      id,
      access,
      header: fromLegacyHeader(meta),
      inheritedEventCount: meta.seedLength ?? 0,
      read: async (offset = 0, length, options) => {
        if (closed) lacks('closed handles')
        if (length !== undefined) lacks('length for a read')
        return { eventState: 'detached', events: (await this.readFrom(id, offset, options)).events }
      },
      append: async (events, options) => {
        mutable(options)
        await classified(id, this.adopted.has(id) ? this.legacy.append(id, events) : this.resume(id, events))
        if (events.length > 0) this.pending.delete(id)
      },
      flush: async (options) => {
        mutable(options)
        if (this.pending.has(id)) lacks('way to store a session without events')
      },
      close: async () => {
        if (!closed && access === 'write') this.writing.delete(id)
        closed = true
      },
      [Symbol.asyncDispose]: async () => lacks('handles to dispose of'),
    }
  }

  /**
   * The first append to a stored session. If its last turn is unfinished, the provider's `append` would first repair
   * the log with closing events of its own, as it was designed to. The same repair is run with the caller's events in
   * their place, so that its handling of a torn tail is judged wherever the tear falls.
   */
  private async resume(id: string, events: readonly SessionEvent[]): Promise<void> {
    const legacy = this.legacy
    const stored = (await legacy.readFrom(id, 0)).events
    if (stored.findLast(({ type }) => type === 'turn/start' || type === 'turn/end')?.type !== 'turn/start') {
      await legacy.append(id, events)
      if (events.length > 0) this.adopted.add(id)
      return
    }
    const continues = events.length > 0 && events.every(({ seq }, index) => seq === stored.length + index)
    if (!continues || !legacy.loadStored || !legacy.commitRepair) lacks('way to continue an unfinished turn')
    const { meta, tornMarker } = await legacy.loadStored(id)
    await legacy.commitRepair(meta, tornMarker, events)
  }
}

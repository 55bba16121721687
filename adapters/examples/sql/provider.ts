// A SessionPersistence on any SQL database: which sessions exist, and who may write them.

import {
  type Access,
  type Artifact,
  type CallOptions,
  type CreateOptions,
  type LiveSession,
  SessionAlreadyExistsError,
  SessionAlreadyOwnedError,
  type SessionHeader,
  type SessionPersistence,
  type SessionSnapshot,
  snapshotJson,
} from 'dsh-session-conformance'
import { type Session, SqlHandle } from './handle.ts'
import { type Database, FORMAT_VERSION, Logs, type Release } from './logs.ts'

/** This instance's right to write a session. */
interface Claim {
  /** A created session is stored at its first write. Until then, only this instance knows of it. */
  pending?: Artifact
  unlock?: Release
  handle?: SqlHandle
}

export class SqlProvider implements SessionPersistence {
  private readonly db: Database
  private readonly logs: Logs
  private readonly claims = new Map<string, Claim>()
  private readonly handles = new Set<SqlHandle>()

  constructor(db: Database) {
    this.db = db
    this.logs = new Logs(db)
  }

  async create(given: SessionHeader, options: CreateOptions = {}): Promise<SqlHandle> {
    const { inheritedEventCount, parentSource, signal } = options
    signal?.throwIfAborted()
    const header = snapshotJson(given)
    if (!header || !Number.isSafeInteger(header.createdAt) || header.createdAt < 0) {
      throw new TypeError('a header must be lossless JSON, and its createdAt a non-negative safe integer')
    }
    if (header.isSeeded ? inheritedEventCount === undefined : inheritedEventCount) {
      throw new Error('isSeeded and inheritedEventCount disagree')
    }
    if ((await this.logs.has(header.id)) || this.claims.has(header.id)) throw new SessionAlreadyExistsError(header.id)
    const pending = { header, inheritedEventCount: inheritedEventCount ?? 0, events: [] }
    const handle = this.handle(pending, this.claim(header.id, { pending }))
    // A fork's history arrives here, and nobody appends it.
    try {
      if (parentSource) await handle.append(parentSource.events).then(() => handle.flush())
    } catch (error) {
      await Promise.allSettled([handle.close()])
      throw error
    }
    return handle
  }

  async open(id: string, access: Access, { signal }: CallOptions = {}): Promise<SqlHandle> {
    signal?.throwIfAborted()
    if (access === 'read') return this.handle(await this.load(id))
    const claim = this.claim(id, {})
    try {
      await this.lock(id, claim)
      const log = await this.logs.load(id)
      if (log.storedVersion < FORMAT_VERSION) await this.logs.publish(log)
      return this.handle(log, claim)
    } catch (error) {
      await this.release(id, claim)
      throw error
    }
  }

  async stat(id: string, { signal }: CallOptions = {}): Promise<SessionSnapshot | undefined> {
    signal?.throwIfAborted()
    return pendingSnapshots([this.claims.get(id)])[0] ?? (await this.logs.snapshots(id))[0]
  }

  async list({ signal }: CallOptions = {}): Promise<SessionSnapshot[]> {
    signal?.throwIfAborted()
    // A session that is stored meanwhile turns up twice.
    const snapshots = [...pendingSnapshots([...this.claims.values()]), ...(await this.logs.snapshots())]
    return [...new Map(snapshots.map((snapshot) => [snapshot.header.id, snapshot])).values()]
  }

  flush(): Promise<void> {
    return settleAll([...this.claims.values()].map(async ({ handle }) => handle?.storeEverything()))
  }

  /** As a Cordis plugin, call these on `session/event`, `session/flush` and `session/disposed`. */
  liveSession(id: string): LiveSession {
    const writer = () => this.claims.get(id)?.handle
    return {
      announce: (event) => writer()?.announce(event),
      flush: async () => writer()?.storeEverything(),
      dispose: async () => writer()?.close(),
    }
  }

  dispose(): Promise<void> {
    return settleAll([...this.handles].map((handle) => handle.close())).finally(() => this.db.close())
  }

  private async load(id: string): Promise<Artifact> {
    return this.claims.get(id)?.pending ?? this.logs.load(id)
  }

  private claim(id: string, claim: Claim): Claim {
    if (this.claims.has(id)) throw new SessionAlreadyOwnedError(id)
    this.claims.set(id, claim)
    return claim
  }

  private async lock(id: string, claim: Claim): Promise<void> {
    if (!this.db.lock) return
    claim.unlock ??= await this.db.lock(JSON.stringify(id))
    if (!claim.unlock) throw new SessionAlreadyOwnedError(id)
  }

  private async release(id: string, claim: Claim): Promise<void> {
    try {
      await claim.unlock?.()
    } finally {
      this.claims.delete(id)
    }
  }

  /** With a claim, it is a write handle. */
  private handle({ header, inheritedEventCount, events }: Artifact, claim?: Claim): SqlHandle {
    const session: Session = {
      header,
      inheritedEventCount,
      eventCount: events.length,
      read: async () => (await this.load(header.id)).events,
      write: async (firstSeq, batch) => {
        if (!claim?.pending) return this.logs.append(header, firstSeq, batch)
        await this.lock(header.id, claim)
        await this.logs.publish({ ...claim.pending, events: [...batch] })
        claim.pending = undefined
      },
      release: async () => {
        this.handles.delete(handle)
        if (claim) await this.release(header.id, claim)
      },
    }
    const handle = new SqlHandle(session, claim ? 'write' : 'read')
    this.handles.add(handle)
    if (claim) claim.handle = handle
    return handle
  }
}

function pendingSnapshots(claims: (Claim | undefined)[]): SessionSnapshot[] {
  return claims.flatMap((claim) => (claim?.pending ? [{ header: claim.pending.header, revision: 'pending' }] : []))
}

async function settleAll(calls: Promise<void>[]): Promise<void> {
  const outcomes = await Promise.allSettled(calls)
  const failures = outcomes.flatMap((outcome): unknown[] => (outcome.status === 'rejected' ? [outcome.reason] : []))
  if (failures.length > 0) throw new AggregateError(failures, 'some sessions could not be stored')
}

// The reference SessionPersistence: DSH's JSONL provider, written from its contract. This file decides who owns what.

import nodeFs from 'node:fs/promises'
import { dirname, join, resolve } from 'node:path'
import {
  anyObject,
  callback,
  checkOptions,
  limits,
  oneOf,
  type OptionRules,
  required,
  text,
} from '../../base/options.ts'
import type { Compression, LiveSession } from '../../contract/adapter.ts'
import type * as Api from '../../contract/api.ts'
import { SessionAlreadyExistsError, SessionAlreadyOwnedError } from '../../contract/errors.ts'
import type { Catalog, CatalogModule } from '../../formats/kernel/catalog-api.ts'
import { isCount, isObject, snapshotJson } from '../../formats/kernel/json.ts'
import type { SessionHeader } from '../../formats/kernel/model.ts'
import { referenceCatalog } from '../../formats/reference.ts'
import { generationFileName, sessionDirectory } from '../../logs/bytes/layout.ts'
import type { Limits } from '../../logs/bytes/limits.ts'
import { createPolicy } from '../../logs/open/policy.ts'
import { Disk } from './disk.ts'
import { explainReadOnly } from './failures.ts'
import { type HandleHost, ReadHandle, WriteHandle } from './handles.ts'
import { Listing } from './listing.ts'
import { Loader } from './loader.ts'
import { LogWriter, type WriterContext } from './log-writer.ts'
import { inProcessPlatform } from './platform/in-process.ts'
import { nativePlatform } from './platform/native.ts'
import type { FileSystem, Lease } from './platform/platform.ts'
import { StoreRoot } from './root.ts'

export interface ProviderOptions {
  root: string
  /** Defaults to `zstd`. */
  compression?: Compression
  /** Decides the format that is written. Defaults to the reference catalog. */
  catalog?: Catalog | CatalogModule
  /** Defaults to `on-write-open`. */
  publishes?: Api.PublicationPolicy
  limits?: Partial<Limits>
  /** Defaults to `node:fs/promises`. With memfs's `promises` and `locks: 'in-process'`, the store is in memory. */
  fs?: FileSystem
  /** Defaults to `kernel`, which keeps out other processes and DSH itself, and needs files with real descriptors. */
  locks?: 'kernel' | 'in-process'
  /** Told of repairs, and of failures that no caller is waiting for. */
  onWarning?: (message: string) => void
}

const OPTIONS: OptionRules<ProviderOptions> = {
  root: required(text),
  compression: oneOf('zstd', 'none'),
  catalog: anyObject,
  publishes: oneOf('on-write-open', 'on-any-open'),
  limits,
  fs: anyObject,
  locks: oneOf('kernel', 'in-process'),
  onWarning: callback,
}

export class JsonlProvider implements Api.SessionPersistence {
  private readonly context: WriterContext
  private readonly listing: Listing
  private readonly loader: Loader
  private readonly host: HandleHost
  private readonly publishesOnRead: boolean
  private readonly handles = new Set<ReadHandle>()
  /** By id. A write open that is still under way has claimed the id, but has no handle yet. */
  private readonly owners = new Map<string, WriteHandle | undefined>()

  constructor(options: ProviderOptions) {
    checkOptions('JsonlProvider', OPTIONS, options)
    const { compression = 'zstd', fs = nodeFs, onWarning: warn = () => {} } = options
    const policy = createPolicy(options.catalog ?? referenceCatalog(), options.limits)
    const disk = new Disk(fs, options.locks === 'in-process' ? inProcessPlatform(fs) : nativePlatform(fs))
    const root = new StoreRoot(fs, resolve(options.root), compression)
    this.context = { disk, root, catalog: policy.catalog, limits: policy.limits, warn }
    this.listing = new Listing(disk, root, policy)
    this.loader = new Loader(disk, root, policy, this.listing)
    this.publishesOnRead = options.publishes === 'on-any-open'
    this.host = {
      events: async (id, signal) => (this.pending(id) ? undefined : (await this.loader.load(id, signal)).events),
      changed: (id) => this.loader.forget(id),
      closed: (handle) => {
        this.handles.delete(handle)
        if (handle.access === 'write') this.owners.delete(handle.id)
      },
      warn,
    }
  }

  async create(given: SessionHeader, options: Api.CreateOptions = {}): Promise<Api.CurrentHandle> {
    const { catalog, root } = this.context
    options.signal?.throwIfAborted()
    const header = checkedHeader(given)
    const inheritedEventCount = inheritedCountOf(header, options)
    const physical = catalog.encodeCurrentHeader({ delegationDepth: 0, ...header }, inheritedEventCount)
    const stored = await root.find(header.id)
    options.signal?.throwIfAborted()
    if (stored || this.owners.has(header.id)) throw new SessionAlreadyExistsError(header.id)

    const path = join(sessionDirectory(root.path, header), generationFileName(catalog.currentVersion, root.compression))
    const writer = new LogWriter(this.context, header.id, path, { header: physical })
    const handle = this.adopt(new WriteHandle(this.host, { header, inheritedEventCount, events: [] }, writer))
    if (options.parentSource) await storeFork(handle, options.parentSource)
    return handle
  }

  async open(id: string, access: Api.Access, { signal }: Api.CallOptions = {}): Promise<Api.CurrentHandle> {
    signal?.throwIfAborted()
    return access === 'write' ? this.openForWriting(id, signal) : this.openForReading(id, signal)
  }

  async stat(id: string, { signal }: Api.CallOptions = {}): Promise<Api.SessionSnapshot | undefined> {
    signal?.throwIfAborted()
    const pending = this.pending(id)
    const snapshot = pending ? pendingSnapshot(pending) : await this.listing.stat(id)
    signal?.throwIfAborted()
    return snapshot
  }

  async list({ signal }: Api.CallOptions = {}): Promise<Api.SessionSnapshot[]> {
    signal?.throwIfAborted()
    // Taken first: a session that is stored during the scan is then found one way or the other.
    const pending = this.writers().filter((handle) => handle.isPending)
    const snapshots = [...pending.map(pendingSnapshot), ...(await this.listing.list(signal))]
    signal?.throwIfAborted()
    return [...new Map(snapshots.map((snapshot) => [snapshot.header.id, snapshot])).values()]
  }

  async flush(): Promise<void> {
    await settleAll(this.writers().map(flushOrAwaitClose), 'flush')
  }

  /** Routes the events of a live session to whichever write handle has its id. With none, they are not stored. */
  liveSession(id: string): LiveSession {
    return {
      announce: (event) => {
        const writer = this.owners.get(id)
        if (writer?.isClosed === false) writer.announce(event)
      },
      flush: async () => {
        const writer = this.owners.get(id)
        if (writer) await flushOrAwaitClose(writer)
      },
      dispose: async () => {
        const closing = this.owners.get(id)?.close()
        await closing?.catch((error: unknown) => this.context.warn(`session "${id}" failed to close: ${String(error)}`))
      },
    }
  }

  /** Stores live events and closes every handle. */
  async dispose(): Promise<void> {
    await settleAll(
      [...this.handles].map((handle) => handle.close()),
      'close',
    )
  }

  private async openForReading(id: string, signal: AbortSignal | undefined): Promise<ReadHandle> {
    const pending = this.pending(id)
    if (pending) {
      const { header, inheritedEventCount } = pending
      return this.adopt(new ReadHandle(this.host, { header, inheritedEventCount, events: [] }))
    }
    const log = await (this.publishesOnRead
      ? this.loader.loadCurrent(id, 'restart', signal)
      : this.loader.load(id, signal))
    signal?.throwIfAborted()
    return this.adopt(new ReadHandle(this.host, log))
  }

  private async openForWriting(id: string, signal: AbortSignal | undefined): Promise<WriteHandle> {
    this.assertUnowned(id)
    const directory = dirname((await this.loader.locate(id)).path)
    signal?.throwIfAborted()
    this.assertUnowned(id)
    this.owners.set(id, undefined)
    let lease: Lease | undefined
    try {
      lease = await this.context.disk.lease(directory, id).catch((error: unknown) => {
        throw explainReadOnly(error, id, directory)
      })
      const log = await this.loader.loadCurrent(id, this.publishesOnRead ? 'restart' : 'reject', signal)
      signal?.throwIfAborted()
      const recovered = log.events.slice(log.events.length - (log.tail?.recoveredRows ?? 0))
      const writer = new LogWriter(this.context, id, log.file.path, { lease, tail: log.tail, recovered })
      return this.adopt(new WriteHandle(this.host, log, writer))
    } catch (error) {
      // Why the open failed matters more than a failure to close the lock file, which ends the lease even so.
      await lease?.release().catch(() => undefined)
      this.owners.delete(id)
      throw error
    }
  }

  private adopt<Handle extends ReadHandle>(handle: Handle): Handle {
    this.handles.add(handle)
    if (handle instanceof WriteHandle) this.owners.set(handle.id, handle)
    return handle
  }

  private assertUnowned(id: string): void {
    if (this.owners.has(id)) throw new SessionAlreadyOwnedError(id)
  }

  private writers(): WriteHandle[] {
    return [...this.owners.values()].filter((handle) => handle !== undefined)
  }

  private pending(id: string): WriteHandle | undefined {
    const owner = this.owners.get(id)
    return owner?.isPending ? owner : undefined
  }
}

function checkedHeader(given: SessionHeader): SessionHeader {
  const header = snapshotJson(given)
  if (!isObject(header)) throw new TypeError('a session header must be a losslessly JSON-serializable object')
  if (!isCount(header.createdAt)) throw new TypeError("a session's createdAt must be a non-negative safe integer")
  if (header.id === '') throw new TypeError("a session's id must not be empty")
  return header
}

function inheritedCountOf({ isSeeded }: SessionHeader, { inheritedEventCount }: Api.CreateOptions): number {
  if (isSeeded && isCount(inheritedEventCount)) return inheritedEventCount
  if (!isSeeded && (inheritedEventCount ?? 0) === 0) return 0
  throw new Error(
    `inheritedEventCount must be ${isSeeded ? 'a count for a seeded' : 'absent or 0 for an unseeded'} session`,
  )
}

/** As in DSH, the parent's events are copied, so the parent is never looked at. A failure frees the id. */
async function storeFork(handle: WriteHandle, { events }: Api.ParentSource): Promise<void> {
  try {
    await handle.append(events)
    await handle.flush()
  } catch (error) {
    await Promise.allSettled([handle.close()])
    throw error
  }
}

/** A pending session has no events, so its header is all that can differ between two of them. */
function pendingSnapshot({ header }: WriteHandle): Api.SessionSnapshot {
  return { header, revision: `pending:${JSON.stringify(header)}` }
}

/** A handle that is closing stores its events itself, and `close` reports how that went. */
function flushOrAwaitClose(handle: WriteHandle): Promise<void> {
  return handle.isClosed ? handle.close().catch(() => undefined) : handle.flushAll()
}

async function settleAll(calls: Promise<void>[], operation: string): Promise<void> {
  const outcomes = await Promise.allSettled(calls)
  const failures = outcomes.filter((outcome) => outcome.status === 'rejected').map(({ reason }) => reason as unknown)
  if (failures.length > 0) throw new AggregateError(failures, `${failures.length} session(s) failed to ${operation}`)
}

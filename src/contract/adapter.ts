// The adapter: how a user hands us a provider. Each optional member unlocks more checks.

import type { Catalog, CatalogModule } from '../formats/kernel/catalog-api.ts'
import type { JsonObject, SessionEvent } from '../formats/kernel/model.ts'
import type { PublicationPolicy, SessionPersistence } from './api.ts'
import type { MountProjectionCache } from './projection-cache.ts'

export type Compression = 'none' | 'zstd'

/** A log as some DSH release stored it: the physical header and rows of format `version`. */
export interface StoredLog {
  id: string
  version: number
  header: JsonObject
  rows: JsonObject[]
}

export interface Mounted {
  persistence: SessionPersistence
  dispose(): Promise<void> | void
  /** The Cordis context that the provider was plugged into. */
  context?: unknown
}

/** A session of DSH's session store, whose events reach the provider by announcement instead of `append`. */
export interface LiveSession {
  announce(event: SessionEvent): Promise<void> | void
  flush(): Promise<void>
  dispose(): Promise<void> | void
}

/** Covers each check that cites one of `rules` or whose id matches one of the globs in `checks`. */
export interface OutOfReach {
  rules?: readonly string[]
  checks?: readonly string[]
  why: 'not-applicable' | 'not-observable'
  reason: string
}

export interface ProxyAddress {
  host: string
  port: number
}

/** A TCP address, or the path of a Unix socket or named pipe. */
export type ServerAddress = ProxyAddress | { path: string }

/** `Storage` and `Shared` must be JSON, because child processes receive them. */
export interface Adapter<Storage = unknown, Instance extends Mounted = Mounted, Shared = unknown> {
  name: string
  /** Shown beside the name in reports, such as the file that was loaded. */
  description?: string
  /** The format that the provider writes. */
  formatVersion: number
  /** Fresh, empty storage for one check. `shared` is what `setup` returned. */
  createStorage(options: { scratchDir: string; compression?: Compression; shared: Shared }): Promise<Storage> | Storage
  /** A new instance on that storage. Called any number of times, from any process. */
  mount(storage: Storage): Promise<Instance> | Instance
  destroyStorage?(storage: Storage): Promise<void> | void

  /** Once per run, before any check: start a server or container here. */
  setup?(): Promise<Shared> | Shared
  teardown?(shared: Shared): Promise<void> | void
  setupTimeoutMs?: number

  /** The provider uses DSH's JSONL layout under this root. */
  files?: { root(storage: Storage): string; compressions: readonly Compression[] }
  /** A fork's catalog, for a format version or vocabulary that is not ours. */
  catalog?: Catalog | CatalogModule
  /** Defaults to `on-write-open`. */
  publishes?: PublicationPolicy
  /** Older formats that the provider promises to migrate. Any other it may refuse. */
  migrates?: readonly number[]
  /** `create` honours its `parentSource` option, without which DSH 0.2.3-alpha.2 and later lose a fork's history. */
  parentSource?: boolean
  /** How far one writer excludes another, and how soon after the holder's death the session is free. */
  writers?: { exclusion: 'instance' | 'cross-process'; takeoverMs?: number }
  /**
   * The provider keeps its sessions behind a socket. Each `mount` is then given what `via` returns: the same storage,
   * but reached through a proxy on loopback, which can cut and stall its connections.
   */
  server?: { address(storage: Storage): ServerAddress; via(storage: Storage, proxy: ProxyAddress): Storage }
  /** Stores a log as it is, bypassing the provider's checks. It may be older, newer or damaged. */
  plant?(storage: Storage, log: StoredLog): Promise<void> | void
  /** Makes every write to the storage fail, until the function that it returns is called. */
  failWrites?(storage: Storage, instance: Instance): Promise<() => Promise<void> | void>
  /** Starts a live session with this id beside the mounted provider. */
  live?(instance: Instance, id: string): Promise<LiveSession> | LiveSession
  /**
   * The exports of the package whose error classes the provider must throw. Defaults to
   * `@deepseek-ai/dsh-session-persistence`, if that resolves from the adapter.
   */
  errorClasses?: object
  /** Mounts the projection cache that is used beside the provider. */
  projectionCache?: MountProjectionCache
  /**
   * For a bridge that cannot carry the whole interface. The checks named are skipped, and the report says that the
   * adapter chose so. A provider's known failures belong in a baseline instead.
   */
  outOfReach?: readonly OutOfReach[]
}

/** Returns its argument, typed. A plain object works as well. */
export function defineAdapter<Storage, Instance extends Mounted = Mounted, Shared = undefined>(
  adapter: Adapter<Storage, Instance, Shared>,
): Adapter<Storage, Instance, Shared> {
  return adapter
}

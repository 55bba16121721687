// The messages of the stdio protocol (docs/protocol.md), as both of its ends see them.

import type { Adapter, Compression, ServerAddress, StoredLog } from '../../contract/adapter.ts'
import type { Access, CreateOptions, SessionSnapshot } from '../../contract/api.ts'
import type { JsonObject, SessionEvent, SessionHeader } from '../../formats/kernel/model.ts'

export const PROTOCOL_VERSION = 1

/** The adapter members that a port may offer as methods. */
export const HOOKS = ['setup', 'teardown', 'destroyStorage', 'plant', 'failWrites', 'live'] as const

/** A port's own name for an instance, a handle or a live session. */
export type Token = string | number

type Declared = Pick<Adapter, 'name' | 'formatVersion' | 'publishes' | 'migrates' | 'parentSource' | 'writers'>

/** The members that an adapter and a port's description have in the same form. */
export function declaredBy({ name, formatVersion, publishes, migrates, parentSource, writers }: Declared): Declared {
  return { name, formatVersion, publishes, migrates, parentSource, writers }
}

interface Description extends Declared {
  protocol: number
  files?: { compressions: readonly Compression[] }
  server?: boolean
  hooks?: readonly (typeof HOOKS)[number][]
}

/** A call's abort signal, as it stood when the call was made. An `abort` notification names it by `id`. */
export interface Cancellable {
  signal?: { id: number; aborted: boolean }
}

export interface Opened {
  handle: Token
  id: string
  header: SessionHeader
  access: Access
  inheritedEventCount: number
}

/** `root` is the sessions directory of a port that declares DSH's layout. */
export interface RemoteStorage {
  storage: unknown
  root?: string
  /** Where the storage's server listens, if the port declares one. */
  server?: ServerAddress
}

export interface PortMethods {
  initialize(params: { protocol: number }): Description
  setup(params: JsonObject): unknown
  teardown(params: { shared: unknown }): void
  createStorage(params: { scratchDir: string; compression?: Compression; shared: unknown }): RemoteStorage
  destroyStorage(params: { storage: unknown }): void
  mount(params: { storage: unknown; server?: ServerAddress }): { instance: Token }
  dispose(params: { instance: Token }): void

  create(params: { instance: Token; header: SessionHeader } & Omit<CreateOptions, 'signal'> & Cancellable): Opened
  open(params: { instance: Token; id: string; access: Access } & Cancellable): Opened
  stat(params: { instance: Token; id: string } & Cancellable): SessionSnapshot | null
  list(params: { instance: Token } & Cancellable): readonly SessionSnapshot[]
  flush(params: { instance: Token }): void

  'handle/read'(params: { handle: Token; offset?: number; length?: number } & Cancellable): SessionEvent[]
  'handle/append'(params: { handle: Token; events: readonly SessionEvent[] } & Cancellable): void
  'handle/flush'(params: { handle: Token } & Cancellable): void
  'handle/close'(params: { handle: Token }): void

  plant(params: { storage: unknown; log: StoredLog }): void
  failWrites(params: { storage: unknown; instance: Token }): void
  restoreWrites(params: { storage: unknown; instance: Token }): void
  'live/start'(params: { instance: Token; id: string }): { session: Token }
  'live/announce'(params: { session: Token; event: SessionEvent }): void
  'live/flush'(params: { session: Token }): void
  'live/dispose'(params: { session: Token }): void
}

export type Params<Method extends keyof PortMethods> = Parameters<PortMethods[Method]>[0]
export type PortAnswer<Method extends keyof PortMethods> = ReturnType<PortMethods[Method]>

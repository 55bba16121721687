// As much of a provider on the row server as the checks of connections and of failed writes use.

import type { Server } from 'node:net'
import type { Adapter, LiveSession, Mounted, ProxyAddress } from '../../../src/contract/adapter.ts'
import type { Access, SessionHandle, SessionPersistence } from '../../../src/contract/api.ts'
import {
  SessionAlreadyExistsError,
  SessionPersistenceCorruptionError,
  SessionPersistenceNotFoundError,
} from '../../../src/contract/errors.ts'
import { catalogFor } from '../../../src/formats/kernel/any-catalog.ts'
import type { Artifact, JsonObject, SessionEvent } from '../../../src/formats/kernel/model.ts'
import { encodeWith, restoreWith } from '../../../src/formats/kernel/whole-log.ts'
import { referenceCatalog } from '../../../src/formats/reference.ts'
import { LiveBuffer } from '../../../src/reference/provider/live.ts'
import { RowClient, startRowServer, type Statement, type Table } from './row-server.ts'

const VERSION = 4

/** How the provider uses its client, which is what mutants change. */
export interface RowAccess {
  read(this: void, client: RowClient, statement: Statement): Promise<unknown>
  write(this: void, client: RowClient, statements: Statement[]): Promise<unknown>
}

const SOUND: RowAccess = {
  read: (client, statement) => client.send(statement),
  write: (client, statements) => client.send(...statements),
}

interface Found extends Artifact {
  isOlder: boolean
  revision: string
}

interface RowInstance extends Mounted {
  live(id: string): LiveSession
}

/** Each storage is a server in the process that made it. */
export function rowAdapter(name: string, changes: Partial<RowAccess> = {}): Adapter<ProxyAddress, RowInstance> {
  const servers = new Map<number, Server>()
  return {
    name,
    formatVersion: VERSION,
    parentSource: true,
    async createStorage() {
      const { server, address } = await startRowServer()
      servers.set(address.port, server)
      return address
    },
    destroyStorage: ({ port }) => void servers.get(port)?.close(),
    server: { address: (address) => address, via: (_, proxy) => proxy },
    mount: (address) => mount(new RowClient(address), { ...SOUND, ...changes }),
    async plant(address, { id, header, rows }) {
      const client = new RowClient(address)
      await client.send(...adding(id, [header, ...rows])).finally(() => client.close())
    },
    live: (instance, id) => instance.live(id),
  }
}

function adding(id: string, rows: unknown[]): Statement[] {
  return [
    ['push', id, rows],
    ['count', id, rows.length],
    ['touch', id],
  ]
}

function mount(client: RowClient, { read, write }: RowAccess): RowInstance {
  const catalog = catalogFor(referenceCatalog(VERSION), [])
  const writers = new Map<string, { handle: SessionHandle; buffer: LiveBuffer }>()

  async function find(id: string): Promise<Found | undefined> {
    const table = (await read(client, ['read', id])) as Table | undefined
    if (!table) return undefined
    if (table.count !== table.rows.length) throw new SessionPersistenceCorruptionError(`"${id}" has a wrong count`)
    const [header, ...rows] = table.rows as [JsonObject, ...JsonObject[]]
    const log = restoreWith(catalog, { header, rows }, 'transformed')
    return { ...log, isOlder: header.version !== VERSION, revision: String(table.revision) }
  }

  function rowsOf(log: Artifact): unknown[] {
    const { header, rows } = encodeWith(catalog, { ...log, header: { delegationDepth: 0, ...log.header } })
    return [header, ...rows]
  }

  /** `count` is that of the stored rows, with the header. */
  function handleOf(log: Artifact, access: Access, count: number): SessionHandle {
    const { header, inheritedEventCount } = log
    const { id } = header
    let last: Promise<unknown> = Promise.resolve()
    const inTurn = (task: () => Promise<void>): Promise<void> => (last = last.then(task, task))
    const store = async (events: readonly SessionEvent[]): Promise<void> => {
      const next = Math.max(count - 1, 0)
      if (events.some(({ seq }, index) => seq !== next + index)) throw new Error(`wrong seq, expected ${next}`)
      const rows = rowsOf({ ...log, events: [...events] }).slice(Math.min(count, 1))
      if (rows.length > 0) await write(client, [['expect', id, count], ...adding(id, rows)])
      count += rows.length
    }
    const drain = (): Promise<void> => inTurn(() => buffer.drain(store))
    const buffer = new LiveBuffer(() => void drain().catch(() => {}))
    const close = (): Promise<void> => drain().finally(() => access === 'write' && writers.delete(id))
    const handle: SessionHandle = {
      id,
      header,
      access,
      inheritedEventCount,
      read: async () => ({ eventState: 'detached', events: (count === 0 ? log : await load(id)).events }),
      append: async (events) => (events.length > 0 ? inTurn(() => store(events)) : undefined),
      flush: () => inTurn(() => buffer.drain(store).then(() => store([]))),
      close,
      [Symbol.asyncDispose]: close,
    }
    if (access === 'write') writers.set(id, { handle, buffer })
    return handle
  }

  async function load(id: string): Promise<Found> {
    const log = await find(id)
    if (!log) throw new SessionPersistenceNotFoundError(id)
    return log
  }

  const persistence: SessionPersistence = {
    async create(header, { inheritedEventCount = 0, parentSource } = {}) {
      if (await find(header.id)) throw new SessionAlreadyExistsError(header.id)
      const handle = handleOf({ header, inheritedEventCount, events: [] }, 'write', 0)
      if (parentSource)
        await handle.append(parentSource.events).catch((error) => handle.close().then(() => Promise.reject(error)))
      return handle
    },
    async open(id, access) {
      const log = await load(id)
      if (log.isOlder && access === 'write') await write(client, [['drop', id], ...adding(id, rowsOf(log))])
      return handleOf(log, access, log.events.length + 1)
    },
    async stat(id) {
      const log = await find(id)
      return log && { header: log.header, revision: log.revision }
    },
    async list() {
      const ids = ((await read(client, ['ids'])) as string[] | undefined) ?? []
      return (await Promise.all(ids.map((id) => persistence.stat(id)))).filter((snapshot) => snapshot !== undefined)
    },
    async flush() {
      const outcomes = await Promise.allSettled([...writers.values()].map(({ handle }) => handle.flush()))
      if (outcomes.some(({ status }) => status === 'rejected')) throw new AggregateError(outcomes)
    },
  }
  return {
    persistence,
    dispose: () => client.close(),
    live: (id) => ({
      announce: (event) => writers.get(id)?.buffer.push(event),
      flush: async () => writers.get(id)?.handle.flush(),
      dispose: async () => writers.get(id)?.handle.close(),
    }),
  }
}

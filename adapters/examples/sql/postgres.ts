// The provider on PostgreSQL, and its adapter. An advisory lock gives a session one writer among all processes.

import { randomUUID } from 'node:crypto'
import { Socket } from 'node:net'
import { defineAdapter, type ProxyAddress, SessionOwnershipLostError } from 'dsh-session-conformance'
import pg from 'pg'
import { sqlHooks } from './hooks.ts'
import { type Database, SCHEMA } from './logs.ts'
import { createQueue } from './queue.ts'

interface Storage {
  url: string
  schema: string
  /** The checks put this between an instance and the server, to cut its connections. */
  proxy?: ProxyAddress
}

const INSERT = `INSERT INTO session_lines
  SELECT $1, $2, $3 + place - 1, json FROM unnest($4::text[]) WITH ORDINALITY AS given (json, place)`

/**
 * Locks and writes share one connection. When that is lost, the next query makes a new one, but the sessions that were
 * locked on the old one can no longer be written.
 */
async function connect(storage: Storage): Promise<Database> {
  let connection = await open(storage)
  let isClosed = false
  const lockedOn = new Map<string, typeof connection>()
  const inTurn = createQueue()
  const run = async <Row>(sql: string, parameters: unknown[]) => {
    if (connection.isLost && !isClosed) connection = await open(storage)
    return (await connection.client.query(sql, parameters)).rows as Row[]
  }
  const advisory = (action: string, id: string) =>
    run<{ done: boolean }>(`SELECT ${action}(hashtextextended($1, 0)) AS done`, [storage.schema + id])
  const unlock = async (id: string) => {
    const isHeld = !lockedOn.get(id)!.isLost
    lockedOn.delete(id)
    if (isHeld) await advisory('pg_advisory_unlock', id)
  }
  return {
    query: (sql, ...parameters) => inTurn(() => run(sql, parameters)),
    insert: (id, ...lines) =>
      inTurn(async () => {
        if (lockedOn.get(id)?.isLost) throw new SessionOwnershipLostError(JSON.parse(id) as string)
        await run(INSERT, [id, ...lines])
      }),
    lock: (id) =>
      inTurn(async () => {
        if (!(await advisory('pg_try_advisory_lock', id))[0]?.done) return undefined
        lockedOn.set(id, connection)
        return () => inTurn(() => unlock(id))
      }),
    close: () =>
      inTurn(async () => {
        isClosed = true
        await connection.client.end()
      }),
  }
}

async function open({ url, schema, proxy }: Storage): Promise<{ client: pg.Client; isLost: boolean }> {
  const client = new pg.Client({ connectionString: url, stream: proxy && (() => socketTo(proxy)) })
  const connection = { client, isLost: false }
  // Without a listener, a lost connection would end the process.
  client.on('error', () => (connection.isLost = true))
  await client.connect()
  // Not by the client's `options`, which those in the URL would replace.
  await client.query(`SET search_path = ${schema}`)
  return connection
}

/** Only the socket goes to the proxy. The URL stays as it is, because TLS verifies the name of its host. */
function socketTo(proxy: ProxyAddress): Socket {
  const socket = new Socket()
  const connectTo = socket.connect.bind(socket)
  return Object.assign(socket, { connect: () => connectTo(proxy) })
}

let admin: pg.Pool | undefined

/** A new connection costs the server more than a new schema does, so each process keeps one for those. */
async function administer(url: string, sql: string): Promise<void> {
  admin ??= new pg.Pool({ connectionString: url, max: 1, allowExitOnIdle: true }).on('error', () => {})
  await admin.query(sql)
}

export default defineAdapter({
  name: 'postgres',
  ...sqlHooks(connect),
  async setup() {
    const url = process.env.DSH_POSTGRES_URL
    const advice =
      'Set DSH_POSTGRES_URL to a server where the checks may create schemas, such as postgres://localhost/test.'
    if (!url) throw new Error(advice)
    await administer(url, 'SELECT 1').catch((cause: NodeJS.ErrnoException) => {
      throw new Error(`PostgreSQL does not answer (${cause.message || cause.code}). ${advice}`, { cause })
    })
    return { url }
  },
  async createStorage({ shared: { url } }): Promise<Storage> {
    const schema = `conformance_${randomUUID().replaceAll('-', '')}`
    await administer(url, `CREATE SCHEMA ${schema}; SET LOCAL search_path = ${schema}; ${SCHEMA}`)
    return { url, schema }
  },
  destroyStorage: ({ url, schema }) => administer(url, `DROP SCHEMA ${schema} CASCADE`),
  server: {
    address({ url }) {
      const { host, port } = new pg.Client({ connectionString: url })
      return host.startsWith('/') ? { path: `${host}/.s.PGSQL.${port}` } : { host, port }
    },
    via: (storage, proxy) => ({ ...storage, proxy }),
  },
  writers: { exclusion: 'cross-process', takeoverMs: 1000 },
  async failWrites(_storage, { db }) {
    await db.query('SET default_transaction_read_only = on')
    return async () => {
      await db.query('SET default_transaction_read_only = off')
    }
  },
})

// The provider on PostgreSQL, and its adapter. An advisory lock gives a session one writer among all processes.

import { randomUUID } from 'node:crypto'
import { defineAdapter } from 'dsh-session-conformance'
import pg from 'pg'
import { sqlHooks } from './hooks.ts'
import { type Database, SCHEMA } from './logs.ts'
import { createQueue } from './queue.ts'

interface Storage {
  url: string
  schema: string
}

const INSERT = `INSERT INTO session_lines
  SELECT $1, $2, $3 + place - 1, json FROM unnest($4::text[]) WITH ORDINALITY AS given (json, place)`

/** Locks and writes share one connection, so an instance that has lost its locks cannot write either. */
async function connect({ url, schema }: Storage): Promise<Database> {
  const client = new pg.Client({ connectionString: url })
  // When the connection is lost, every later query reports it.
  client.on('error', () => {})
  await client.connect()
  // Not by the client's `options`, which those in the URL would replace.
  await client.query(`SET search_path = ${schema}`)
  const inTurn = createQueue()
  const query = async <Row>(sql: string, ...parameters: unknown[]) =>
    (await inTurn(() => client.query(sql, parameters))).rows as Row[]
  return {
    query,
    insert: (...lines) => query(INSERT, ...lines),
    async lock(id) {
      const key = schema + id
      const [lock] = await query<{ held: boolean }>('SELECT pg_try_advisory_lock(hashtextextended($1, 0)) AS held', key)
      return lock?.held ? () => query('SELECT pg_advisory_unlock(hashtextextended($1, 0))', key) : undefined
    },
    close: () => inTurn(() => client.end()),
  }
}

async function execute(storage: Storage, sql: string): Promise<void> {
  const db = await connect(storage)
  await db.query(sql).finally(() => db.close())
}

export default defineAdapter({
  name: 'postgres',
  ...sqlHooks(connect),
  async setup() {
    const url = process.env.DSH_POSTGRES_URL
    const advice =
      'Set DSH_POSTGRES_URL to a server where the checks may create schemas, such as postgres://localhost/test.'
    if (!url) throw new Error(advice)
    await execute({ url, schema: 'public' }, 'SELECT 1').catch((cause: NodeJS.ErrnoException) => {
      throw new Error(`PostgreSQL does not answer (${cause.message || cause.code}). ${advice}`, { cause })
    })
    return { url }
  },
  async createStorage({ shared: { url } }) {
    const storage = { url, schema: `conformance_${randomUUID().replaceAll('-', '')}` }
    await execute(storage, `CREATE SCHEMA ${storage.schema}; ${SCHEMA}`)
    return storage
  },
  destroyStorage: (storage) => execute(storage, `DROP SCHEMA ${storage.schema} CASCADE`),
  writers: { exclusion: 'cross-process', takeoverMs: 1000 },
  async failWrites(_storage, { db }) {
    await db.query('SET default_transaction_read_only = on')
    return async () => {
      await db.query('SET default_transaction_read_only = off')
    }
  },
})

// The provider on SQLite, and its adapter. One writer per instance; the primary key stops a second from overwriting.

import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { defineAdapter } from 'dsh-session-conformance'
import { sqlHooks } from './hooks.ts'
import { type Database, SCHEMA } from './logs.ts'

async function connect({ file }: { file: string }): Promise<Database> {
  const sqlite = new Sqlite(file)
  sqlite.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; ${SCHEMA}`)
  const insertLine = sqlite.prepare('INSERT INTO session_lines VALUES (?, ?, ?, ?)')
  const insertAll = sqlite.transaction((id: string, version: number, firstLine: number, lines: string[]) => {
    for (const [index, line] of lines.entries()) insertLine.run(id, version, firstLine + index, line)
  })
  return {
    async query<Row>(sql: string, ...parameters: unknown[]) {
      const statement = sqlite.prepare<[object], Row>(sql)
      const numbered = Object.fromEntries(parameters.map((value, index) => [index + 1, value]))
      if (statement.reader) return statement.all(numbered)
      statement.run(numbered)
      return []
    },
    insert: async (...lines) => insertAll(...lines),
    close: async () => sqlite.close(),
  }
}

export default defineAdapter({
  name: 'sqlite',
  ...sqlHooks(connect),
  createStorage: ({ scratchDir }) => ({ file: join(scratchDir, 'sessions.db') }),
  writers: { exclusion: 'instance' },
  async failWrites(_storage, { db }) {
    await db.query('PRAGMA query_only = ON')
    return async () => {
      await db.query('PRAGMA query_only = OFF')
    }
  },
})

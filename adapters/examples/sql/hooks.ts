// The members of an adapter that are the same for every database.

import type { Adapter, Mounted } from 'dsh-session-conformance'
import { type Database, FORMAT_VERSION, insertLines } from './logs.ts'
import { SqlProvider } from './provider.ts'

interface SqlInstance extends Mounted {
  persistence: SqlProvider
  db: Database
}

type Hooks<Storage> = Pick<
  Adapter<Storage, SqlInstance>,
  'formatVersion' | 'migrates' | 'parentSource' | 'mount' | 'plant' | 'live'
>

export function sqlHooks<Storage>(connect: (storage: Storage) => Promise<Database>): Hooks<Storage> {
  return {
    formatVersion: FORMAT_VERSION,
    migrates: [0, 1, 2, 3],
    parentSource: true,
    async mount(storage) {
      const db = await connect(storage)
      const persistence = new SqlProvider(db)
      return { persistence, db, dispose: () => persistence.dispose() }
    },
    async plant(storage, { id, version, header, rows }) {
      const db = await connect(storage)
      try {
        // A log is planted again to make it grow, as under an older release that is still running.
        await db.query('DELETE FROM session_lines WHERE id = $1 AND version = $2', JSON.stringify(id), version)
        await insertLines(db, id, version, 0, [header, ...rows])
      } finally {
        await db.close()
      }
    },
    live: ({ persistence }, id) => persistence.liveSession(id),
  }
}

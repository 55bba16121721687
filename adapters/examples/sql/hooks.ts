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
      await insertLines(db, id, version, 0, [header, ...rows]).finally(() => db.close())
    },
    live: ({ persistence }, id) => persistence.liveSession(id),
  }
}

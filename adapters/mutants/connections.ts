// Stores behind a socket that are right only as long as no connection is lost.

import type { Mutant } from './mutant.ts'
import { type RowAccess, rowAdapter } from './parts/row-provider.ts'
import { ConnectionLostError, type RowClient, type Statement } from './parts/row-server.ts'

const withoutTransaction: RowAccess['write'] = async (client, statements) => {
  for (const statement of statements) await client.send(statement)
}

const unguarded: RowAccess['write'] = (client, statements) =>
  client.send(...statements.filter(([verb]) => verb !== 'expect'))

/** Once more, if the connection was lost. */
function retried(write: RowAccess['write']): RowAccess['write'] {
  return (client, statements) =>
    write(client, statements).catch((error: unknown) => {
      if (error instanceof ConnectionLostError) return write(client, statements)
      throw error
    })
}

/** Looks whether the write was stored before it tries again, but not in the same transaction. */
const looksFirst: RowAccess['write'] = (client, statements) =>
  unguarded(client, statements).catch(async () => {
    await client.send(...statements.filter(([verb]) => verb === 'expect'))
    await unguarded(client, statements)
  })

async function nothingAfterTwoTries(client: RowClient, statement: Statement): Promise<unknown> {
  const attempt = () => client.send(statement)
  return attempt().catch(() => attempt().catch(() => undefined))
}

function behindSocket(name: string, rule: string, changes: Partial<RowAccess>): Mutant {
  // Any other check would fail for what the provider lacks, and so seem to have caught the mistake.
  const outOfReach = [
    { checks: ['!(connections)/**'], why: 'not-applicable', reason: 'it is no whole provider' },
  ] as const
  return { name, rule, adapter: () => ({ ...rowAdapter(name, changes), outOfReach }) }
}

export const connectionMutants: Mutant[] = [
  behindSocket('writes-without-a-transaction', 'REP-2', { write: withoutTransaction }),
  behindSocket('migrates-without-a-transaction', 'STO-4', { write: withoutTransaction }),
  behindSocket('forks-without-a-transaction', 'PAR-2', { write: withoutTransaction }),
  behindSocket('drains-without-a-transaction', 'LIV-3', { write: withoutTransaction }),
  behindSocket('changes-the-revision-after-the-commit', 'REV-1', {
    write: (client, statements) => client.send(...statements.slice(0, -1)).then(() => client.send(statements.at(-1)!)),
  }),
  behindSocket('retries-after-a-lost-commit', 'HND-13', { write: retried(unguarded) }),
  behindSocket('stores-a-lost-commit-again-at-flush', 'LIV-3', { write: unguarded }),
  behindSocket('is-overtaken-by-its-own-request', 'HND-13', { write: looksFirst }),
  behindSocket('takes-a-lost-connection-for-absence', 'ERR-8', { read: nothingAfterTwoTries }),
  behindSocket('acknowledges-before-the-commit', 'HND-18', {
    write: async (client, statements) => void client.send(...statements).catch(() => {}),
  }),
]

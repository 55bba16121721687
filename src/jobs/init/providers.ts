// The starters for providers: copies of the examples that ship in adapters/examples.

import { readFile } from 'node:fs/promises'
import { posix } from 'node:path'
import { packagePath } from '../../base/own-package.ts'
import { quoted, type Starter } from './starter.ts'

interface Example {
  folder: string
  adapter: string
  others?: readonly string[]
  packages?: readonly string[]
  before?: string
}

const SQL = ['handle.ts', 'hooks.ts', 'logs.ts', 'provider.ts', 'queue.ts']

export const examples = {
  basic: { folder: 'basic', adapter: 'adapter.ts' },
  files: { folder: 'files', adapter: 'adapter.ts' },
  cordis: { folder: 'cordis', adapter: 'adapter.mjs', packages: ['@deepseek-ai/cordis', '@deepseek-ai/dsh-session'] },
  // Version 13 of better-sqlite3 crashes on Node 20.
  sqlite: { folder: 'sql', adapter: 'sqlite.ts', others: SQL, packages: ['better-sqlite3@12'] },
  postgres: {
    folder: 'sql',
    adapter: 'postgres.ts',
    others: SQL,
    packages: ['pg'],
    before: 'Set DSH_POSTGRES_URL to a server where the checks may create schemas.',
  },
  port: { folder: 'port', adapter: 'adapter.ts', others: ['port.py', 'provider.py'] },
} satisfies Record<string, Example>

export async function providerStarter(kind: keyof typeof examples, dir = 'conformance'): Promise<Starter> {
  const { folder, adapter, others = [], packages = [], before }: Example = examples[kind]
  const files: Starter['files'] = {}
  for (const name of [adapter, ...others]) {
    files[posix.join(dir, name)] = await readFile(packagePath('adapters/examples', folder, name), 'utf8')
  }
  const path = posix.join(dir, adapter)
  return {
    files,
    config: { adapters: [`./${path}`] },
    packages: ['dsh-session-conformance', ...packages],
    steps: [...(before ? [before] : []), `Run the suites: npx dsh-conformance run ${quoted(path)}`],
  }
}

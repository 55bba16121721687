// The adapter of one mechanical mutant. With none switched on, it can note which mutants' code each check reaches.

import { appendFileSync } from 'node:fs'
import type { Adapter } from '../../src/contract/adapter.ts'
import type { Subject } from './build.ts'

export interface MutantChoice {
  subject: Subject
  mutant?: string
  /** Gets the ids of the mutants that were reached, one on each line. */
  coverageFile?: string
}

/** What the instrumented code reads and writes. */
const stryker: { activeMutant?: string; mutantCoverage: { static: object; perTest: object } } = {
  mutantCoverage: { static: {}, perTest: {} },
}

export default async function mutated({ subject, mutant, coverageFile }: MutantChoice): Promise<Adapter> {
  // Before the import, since some mutants are of code that runs as its module loads.
  Object.assign(globalThis, { __stryker__: Object.assign(stryker, { activeMutant: mutant }) })
  const adapter: Adapter =
    subject === 'sql'
      ? (await import('../../adapters/examples/sql/sqlite.ts')).default
      : (await import('../../adapters/reference.ts')).referenceAdapter()
  if (!coverageFile) return adapter

  // Any check may depend on code that ran as its module loaded.
  const atLoad = { ...stryker.mutantCoverage.static }
  const noteReached = (): void => {
    appendFileSync(
      coverageFile,
      Object.keys(stryker.mutantCoverage.static)
        .map((id) => `${id}\n`)
        .join(''),
    )
    stryker.mutantCoverage.static = { ...atLoad }
  }
  process.on('exit', noteReached)
  return { ...adapter, destroyStorage: noteReached }
}

import { expect, test } from 'vitest'
import { mutants } from '../../adapters/mutants/index.ts'
import { readKnownCatches } from '../../adapters/mutants/runner/known-catches.ts'
import { withMutantPool } from '../../adapters/mutants/runner/pool.ts'
import { gapsIn, searchCatches } from '../../adapters/mutants/runner/search.ts'
import { checks } from '../../suites/index.ts'

test('every mutant is caught by a check that cites its rule, and every check catches a mutant', async () => {
  const candidates = { checks, mutants }

  const catches = await withMutantPool((tryPairing) => searchCatches(candidates, readKnownCatches(), tryPairing))

  expect(gapsIn(catches, candidates)).toEqual({ checks: [], mutants: [] })
})

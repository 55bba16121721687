// A sample of `npm run test:checks`, which proves every check.

import { expect, test } from 'vitest'
import { mutants } from '../../../adapters/mutants/index.ts'
import { readKnownCatches } from '../../../adapters/mutants/runner/known-catches.ts'
import { withMutantPool } from '../../../adapters/mutants/runner/pool.ts'
import { among, firstCatch, pairingsOf } from '../../../adapters/mutants/runner/search.ts'
import { groupBy } from '../../../src/base/collections.ts'
import { checks } from '../../../suites/index.ts'

test('every suite catches a mutant', async () => {
  const known = readKnownCatches()
  const suites = [...groupBy(checks, ({ id }) => id.split('/')[0])]

  const idle = await withMutantPool((tryPairing) =>
    Promise.all(
      suites.map(async ([suite, checks]) => {
        const pairings = pairingsOf({ checks, mutants })
        return (await firstCatch([...among(pairings, known), ...pairings], tryPairing)) ? [] : [suite]
      }),
    ),
  )

  expect(suites.length).toBeGreaterThan(20)
  expect(idle.flat()).toEqual([])
})

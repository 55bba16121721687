import { beforeAll, expect, test } from 'vitest'
import { mutants } from '../../adapters/mutants/index.ts'
import { runMutants, type MutantResult } from '../../adapters/mutants/runner/run.ts'
import { checks } from '../../suites/index.ts'

let results: MutantResult[]

beforeAll(async () => {
  results = await runMutants(mutants, { quick: true })
})

test('every mutant is caught by a check that cites its rule', () => {
  expect(results).toHaveLength(mutants.length)
  expect(results.filter(({ catches }) => catches.length === 0)).toEqual([])
})

test('every check catches a mutant', () => {
  const proven = new Set(results.flatMap(({ catches }) => catches.map(({ checkId }) => checkId)))
  expect(checks.map(({ id }) => id).filter((id) => !proven.has(id))).toEqual([])
})

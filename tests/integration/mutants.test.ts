import { beforeAll, expect, test } from 'vitest'
import { hunt, type Quarry } from '../../adapters/mutants/hunt/hunt.ts'
import { mutants } from '../../adapters/mutants/index.ts'
import { checks } from '../../suites/index.ts'

let quarries: Quarry[]

beforeAll(async () => {
  quarries = await hunt(mutants, { thrifty: true })
})

test('every mutant is caught by a check that cites its rule', () => {
  expect(quarries).toHaveLength(mutants.length)
  expect(quarries.filter(({ catches }) => catches.length === 0)).toEqual([])
})

test('every check catches a mutant', () => {
  const proven = new Set(quarries.flatMap(({ catches }) => catches.map(({ checkId }) => checkId)))
  expect(checks.map(({ id }) => id).filter((id) => !proven.has(id))).toEqual([])
})

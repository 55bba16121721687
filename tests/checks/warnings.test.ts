import { expect, test } from 'vitest'
import { riskyProviders } from '../../adapters/mutants/risky.ts'
import { sourceOf } from '../../adapters/mutants/runner/source.ts'
import { runSuites } from '../../src/harness/run.ts'

const verdictOf = async (adapter, check: string) => {
  const { results } = await runSuites({ adapter, only: [check], jobs: 1 })
  return results.map(({ status, findings }) => [status, ...findings.map(({ code }) => code)])
}

test.each(riskyProviders)('$name passes with a warning, which the reference does not get', async ({ name, check }) => {
  expect(await verdictOf(sourceOf(name), check)).toEqual([['passed', 'risks-data']])
  expect(await verdictOf('reference', check)).toEqual([['passed']])
})

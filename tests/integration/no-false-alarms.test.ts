import { expect, test } from 'vitest'
import { sourceOf } from '../../adapters/mutants/hunt/source.ts'
import { lawfulProviders } from '../../adapters/mutants/lawful/index.ts'
import { runSuites } from '../../src/harness/run.ts'

const failuresOf = ({ results }) =>
  results
    .filter(({ status }) => status === 'failed')
    .map(({ id, findings }) => ({ id, ...findings[0], steps: undefined }))

test.each([
  { formatVersion: 4, publishes: 'on-write-open', only: '**' },
  { formatVersion: 3, publishes: 'on-write-open', only: '**/zstd' },
  { formatVersion: 2, publishes: 'on-write-open', only: '**/raw' },
  { formatVersion: 1, publishes: 'on-any-open', only: '**' },
] as const)('the reference passes at v$formatVersion $publishes', async ({ only, ...options }) => {
  const report = await runSuites({ adapter: { kind: 'reference', ...options }, only: [only] })

  expect(failuresOf(report)).toEqual([])
  expect(report.summary.passed).toBeGreaterThan(200)
  expect(report.results.filter(({ details }) => details.why === 'not-observable')).toEqual([])
})

test.each(lawfulProviders)('$name passes', async ({ name }) => {
  const report = await runSuites({ adapter: sourceOf(name) })

  expect(failuresOf(report)).toEqual([])
  expect(report.summary.passed).toBeGreaterThan(90)
})

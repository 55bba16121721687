import { join } from 'node:path'
import { expect, test } from 'vitest'
import { conformingProviders } from '../../adapters/mutants/conforming/index.ts'
import { sourceOf } from '../../adapters/mutants/runner/source.ts'
import { runSuites } from '../../src/harness/run.ts'
import { repository } from '../support/cli.ts'

async function passes(adapter, only: string, leastPassed: number) {
  const { results, summary } = await runSuites({ adapter, only: [only] })
  const failed = results.filter(({ status }) => status === 'failed')
  expect(failed.map(({ id, findings }) => ({ id, ...findings[0], steps: undefined }))).toEqual([])
  expect(summary.passed).toBeGreaterThan(leastPassed)
  return results
}

test.each([
  { formatVersion: 4, publishes: 'on-write-open', only: '**' },
  { formatVersion: 3, publishes: 'on-write-open', only: '**/zstd' },
  { formatVersion: 2, publishes: 'on-write-open', only: '**/raw' },
  { formatVersion: 1, publishes: 'on-any-open', only: '**' },
] as const)('the reference passes at v$formatVersion $publishes', async ({ only, ...options }) => {
  const results = await passes({ kind: 'reference', ...options }, only, 280)

  expect(results.filter(({ details }) => details.why === 'not-observable')).toEqual([])
})

test("the reference passes at a fork's v5 that adds a header member and renames events", async () => {
  await passes(join(repository, 'tests/fixtures/providers/fork-v5.mjs'), '**/raw', 280)
})

test.each(conformingProviders)('$name passes', async ({ name, adapter }) => {
  const { files } = await adapter()
  await passes(sourceOf(name), files ? '**/zstd' : '**', files ? 200 : 100)
})

import { join } from 'node:path'
import { expect, test } from 'vitest'
import { conformingProviders } from '../../adapters/mutants/conforming/index.ts'
import { sourceOf } from '../../adapters/mutants/runner/source.ts'
import { listChecks, runSuites } from '../../src/harness/run.ts'
import { repository } from '../support/cli.ts'

let subjects = 0

/** In one encoding only, a subject also gets a third of the checks that have none, and the next subject another. */
async function idsFor(adapter, encoding?: string) {
  const ids = (await listChecks({ adapter })).results.map(({ id }) => id)
  // Without an encoding, each error is injected by a strace of its own. The integration tests pay for that.
  if (!encoding) return ids.filter((id) => !/^io-errors\/(?!.*\/(raw|zstd)$)/.test(id))
  const third = subjects++ % 3
  return [`**/${encoding}`, ...ids.filter((id, index) => !/\/(raw|zstd)$/.test(id) && index % 3 === third)]
}

async function passes(adapter, encoding: string | undefined, leastPassed: number) {
  const { results, summary } = await runSuites({ adapter, only: await idsFor(adapter, encoding) })
  const failed = results.filter(({ status }) => status === 'failed')
  expect(failed.map(({ id, findings }) => ({ id, ...findings[0], steps: undefined }))).toEqual([])
  expect(summary.passed).toBeGreaterThan(leastPassed)
  return results
}

test.each([
  { formatVersion: 4, publishes: 'on-write-open', encoding: undefined },
  { formatVersion: 3, publishes: 'on-write-open', encoding: 'zstd' },
  { formatVersion: 2, publishes: 'on-write-open', encoding: 'raw' },
  { formatVersion: 1, publishes: 'on-any-open', encoding: undefined },
] as const)('the reference passes at v$formatVersion $publishes', async ({ encoding, ...options }) => {
  const results = await passes({ kind: 'reference', ...options }, encoding, 280)

  expect(results.filter(({ details }) => details.why === 'not-observable')).toEqual([])
})

test("the reference passes at a fork's v5 that adds a header member and renames events", async () => {
  await passes(join(repository, 'tests/fixtures/providers/fork-v5.mjs'), 'raw', 280)
})

test.each(conformingProviders)('$name passes', async ({ name, adapter }) => {
  const { files } = await adapter()
  await passes(sourceOf(name), files ? 'zstd' : undefined, files ? 200 : 100)
})

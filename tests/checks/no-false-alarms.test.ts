import { join } from 'node:path'
import { expect, test } from 'vitest'
import { conformingProviders } from '../../adapters/mutants/conforming/index.ts'
import { sourceOf } from '../../adapters/mutants/runner/source.ts'
import { runSuites } from '../../src/harness/run.ts'
import { repository } from '../support/cli.ts'
import { COUNTS, idsExcept, PAIRS } from '../support/selection.ts'

const MIGRATING_PAIRS = 'model/migrating-pairs'
const CUTS = 'torn-tail/every-cut'
const POWER_CUTS = 'crashes/flushed-events-survive'
const PROCESSES = '{processes/{writers-race,killed-writer},restart,writers/{hand-over-between-processes,first-mounts*}}'
/** The reference at v4 gets all of these. Any other subject gets those that its differences bear on. */
const COSTLY = [PAIRS, COUNTS, CUTS, POWER_CUTS, PROCESSES]

let subjects = 0

/** A subject runs in one encoding. It gets a third of the checks that have none, and the next subject another. */
async function shareOf(adapter, encoding: string) {
  const third = subjects++ % 3
  const ids = await idsExcept(COSTLY, { adapter })
  return ids.filter((id, index) => (/\/(raw|zstd)$/.test(id) ? id.endsWith(encoding) : index % 3 === third))
}

async function passes(adapter, only: string[] | undefined, leastPassed: number) {
  const { results, summary } = await runSuites({ adapter, only })
  const failed = results.filter(({ status }) => status === 'failed')
  expect(failed.map(({ id, findings }) => ({ id, ...findings[0], steps: undefined }))).toEqual([])
  expect(summary.passed).toBeGreaterThan(leastPassed)
  return results
}

test.each([
  { formatVersion: 4, publishes: 'on-write-open', encoding: undefined, also: [] },
  { formatVersion: 3, publishes: 'on-write-open', encoding: 'zstd', also: [] },
  { formatVersion: 2, publishes: 'on-write-open', encoding: 'raw', also: [] },
  {
    formatVersion: 1,
    publishes: 'on-any-open',
    encoding: 'raw',
    also: [MIGRATING_PAIRS, `${CUTS}/raw`, `${POWER_CUTS}/tail-repair/raw`, 'conversations', 'limits/events-in-batch'],
  },
] as const)('the reference passes at v$formatVersion $publishes', async ({ encoding, also, ...options }) => {
  const adapter = { kind: 'reference', ...options }

  const results = await passes(adapter, encoding && [...(await shareOf(adapter, encoding)), ...also], 280)

  expect(results.filter(({ details }) => details.why === 'not-observable')).toEqual([])
})

test("the reference passes at a fork's v5 that adds a header member and renames events", async () => {
  const adapter = join(repository, 'tests/fixtures/providers/fork-v5.mjs')

  await passes(adapter, await shareOf(adapter, 'raw'), 280)
})

const BEARS_ON = {
  'like-dsh': [`${POWER_CUTS}/*/zstd`, 'processes/**/zstd'],
  'like-early-dsh': [MIGRATING_PAIRS, 'processes/**/zstd'],
  'unlike-dsh-files': [`${CUTS}/zstd`, `${POWER_CUTS}/*/zstd`, 'processes/**/zstd', 'restart'],
  'unlike-dsh-store': [PAIRS, POWER_CUTS, 'restart', 'io-errors/failed-append-rolls-back'],
  'migrates-nothing': [MIGRATING_PAIRS],
}

test.each(conformingProviders)('$name passes', async ({ name, adapter: load }) => {
  const [adapter, { files }] = [sourceOf(name), await load()]
  // Without files, each error takes a process of its own under strace.
  const ids = await (files ? shareOf(adapter, 'zstd') : idsExcept([...COSTLY, 'io-errors'], { adapter }))

  await passes(adapter, [...ids, ...BEARS_ON[name]], files ? 200 : 100)
})

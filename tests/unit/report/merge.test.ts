import { describe, expect, test } from 'vitest'
import { applyBaseline } from '../../../src/report/baseline/apply.ts'
import { mergeReports } from '../../../src/report/merge.ts'
import { createReport, type Report } from '../../../src/report/model.ts'
import { select } from '../../../src/report/selection.ts'
import { failed, passed } from '../../support/reports.ts'

const RESULTS = Array.from({ length: 20 }, (_, index) => (index % 3 ? passed(`z/${20 - index}`) : failed(`a/${index}`)))
const ENTRIES = ['a/0', 'z/19', 'gone'].map((id) => ({ id, code: 'rule-broken', reason: 'Known.' }))

function run(options: Parameters<typeof select>[2], results = RESULTS): Report {
  const { selected, selection } = select(results, ({ id }) => id, options)
  return applyBaseline(
    createReport('audit', { name: 'acme' }, [...selected, failed('whole-store')], selection),
    ENTRIES,
  )
}

const shard = (index: number, options = {}, count = 3) => run({ shard: { index, count }, ...options })
const merge = (...reports: Report[]) => mergeReports(reports.map((report, index) => ({ name: `r${index}`, report })))

test.each([{}, { only: ['a'] }])('shards in any order give the unsharded report (%j)', (options) => {
  expect(merge(shard(3, options), shard(1, options), shard(2, options))).toEqual(run(options))
})

test('a single unsharded report passes through, recounted', () => {
  expect(merge({ ...run({}), summary: { passed: 1, failed: 0, expected: 0, skipped: 0 } })).toEqual(run({}))
})

describe('refuses', () => {
  test.each([
    ['a missing shard', [shard(1), shard(3)], 'Shard 2/3 is missing'],
    ['a lone shard', [shard(1)], 'Shard 2/3 is missing'],
    ['a repeated shard', [shard(1), shard(2), shard(2), shard(3)], 'Shard 2/3 is repeated: r1 and r2'],
    ['an unsharded report among shards', [shard(1), run({})], 'r1 is not a shard'],
    ['a report that lost its failures', [{ ...run({}), results: RESULTS.slice(1, 3) }], 'incomplete'],
    ['a shard that lost results', [shard(1), shard(2), { ...shard(3), results: [] }], 'incomplete'],
  ])('%s', (_, reports, message) => {
    expect(() => merge(...reports)).toThrow(message)
  })

  test.each([
    ['command', { ...shard(3), command: 'gate' }],
    ['subject', { ...shard(3), subject: { name: 'other' } }],
    ['number of shards', shard(3, {}, 4)],
    ['seed', shard(3, { seed: 7 })],
    ['selection', shard(3, { only: ['**'] })],
    ['set of ids', run({ shard: { index: 3, count: 3 } }, RESULTS.slice(1))],
    ['arguments', { ...shard(3), args: ['audit', '--target', '3'] }],
  ])('shards that differ in their %s', (aspect, third) => {
    expect(() => merge(shard(1), shard(2), third)).toThrow(`different runs: they differ in their ${aspect}.`)
  })
})

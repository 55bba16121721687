import { expect, it } from 'vitest'
import { check, type Need } from '../../../src/harness/check.ts'
import { planChecks } from '../../../src/harness/plan.ts'
import { cli, cliReport } from '../../support/cli.ts'

const files = { root: String, compressions: ['zstd', 'none'] }

function plan(needs: Need[], members = {}) {
  const checks = check('suite/check', { title: 'holds', rules: ['API-1'], needs, async run() {} })
  const adapter = { name: 'test', formatVersion: 4, ...members } as never
  return planChecks(checks, adapter).map(({ id, skip }) => [id, skip?.why, ...(skip?.hooks ?? [])].join(' ').trim())
}

it('runs a check once per encoding, or once without files', () => {
  expect(plan([])).toEqual(['suite/check'])
  expect(plan([], { files })).toEqual(['suite/check/raw', 'suite/check/zstd'])
  expect(plan(['zstd'], { files })).toEqual(['suite/check/zstd'])
  expect(plan(['zstd'], { files: { ...files, compressions: ['none'] } })).toEqual(['suite/check/zstd not-applicable'])
})

it('names hooks only when adding them would let the check run', () => {
  expect(plan(['plant', 'live', 'cross-process'])).toEqual(['suite/check needs-hook plant live writers'])
  expect(plan(['live', 'files'])).toEqual(['suite/check not-applicable'])
  expect(plan(['plant', 'history'], { formatVersion: 0 })).toEqual(['suite/check not-applicable'])
  expect(plan(['cross-process'], { writers: { exclusion: 'instance' } })).toEqual(['suite/check not-applicable'])
  expect(plan(['plant', 'failWrites', 'raw'], { files })).toEqual(['suite/check/raw'])
})

it('skips what the adapter puts out of reach, and nothing else', () => {
  const outOfReach = (entry: object) => ({ files, outOfReach: [{ why: 'not-observable', reason: 'native', ...entry }] })
  expect(plan(['raw'], outOfReach({ rules: ['API-1'] }))).toEqual(['suite/check/raw not-observable'])
  expect(plan(['raw'], outOfReach({ rules: ['API-10'] }))).toEqual(['suite/check/raw'])
  expect(plan([], outOfReach({ checks: ['**/zstd'] }))).toEqual(['suite/check/raw', 'suite/check/zstd not-observable'])
})

it('list gives every check its rules and a unique id, and passes none', async () => {
  const { status, report } = await cliReport(['list', '--format-version', '2', '--publishes', 'on-any-open'])
  expect(status).toBe(0)
  expect(report.subject).toMatchObject({ formatVersion: 2, publishes: 'on-any-open' })
  expect(new Set(report.results.map(({ id }: any) => id)).size).toBe(report.summary.skipped)
  expect(report.results.filter(({ details }: any) => details.rules.length === 0 || !details.needs)).toEqual([])
})

it.each([
  [['run', 'dsh', '--exec', 'port'], /not both/],
  [['run', 'dsh', '--format-version', '2'], /for the reference/],
  [['run', '--format-version', '9'], /9/],
])('%j is refused in one line', async (args, message) => {
  const { status, stderr } = await cli(args)
  expect([status, stderr.trim().split('\n')]).toEqual([2, [expect.stringMatching(message)]])
})

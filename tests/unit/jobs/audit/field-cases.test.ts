import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { audit } from '../../../../src/jobs/audit/audit.ts'
import { repository } from '../../../support/cli.ts'
import { snapshotTree } from '../../../support/stores.ts'

const folder = join(repository, 'tests/fixtures/field-cases')
const cases = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory())

test.each(cases.map(({ name }) => name))('%s gets its verdict, each of its findings and no other', async (name) => {
  const root = join(folder, name)
  const expected = JSON.parse(readFileSync(join(root, 'case.json'), 'utf8'))
  const before = snapshotTree(root)

  const { results } = await audit({ root, target: expected.target ?? 3, only: [`*/${expected.session ?? '*'}`] })

  expect(snapshotTree(root)).toEqual(before)
  for (const { status, details, findings } of results) {
    expect([status, details.opens, details.breaksListing]).toEqual([
      expected.opens ? 'passed' : 'failed',
      expected.opens,
      expected.breaksListing ?? false,
    ])
    expect(findings.filter(({ intact, hint = '' }) => !intact && /intact|nothing (is|was) lost/i.test(hint))).toEqual(
      [],
    )
    const alarms = findings.filter(({ severity }) => severity !== 'note')
    expect(new Set(alarms.map(({ line }) => line ?? null))).toEqual(
      new Set(expected.findings.map(({ line }: any) => line)),
    )
    for (const { line, seq, type, mentions, file = '' } of expected.findings) {
      const found = alarms.find(
        (finding) => (finding.line ?? null) === line && finding.message.toLowerCase().includes(mentions.toLowerCase()),
      )
      expect([found?.severity, found?.seq ?? null, found?.eventType ?? null]).toEqual([
        expected.opens ? 'warning' : 'error',
        seq,
        type,
      ])
      expect(found?.file).toContain(file)
    }
  }
})

test('both private members of one event are named at once', async () => {
  const { results } = await audit({ root: join(folder, 'compaction-extra-members'), target: 3 })
  expect(results[0].findings).toMatchObject([{ message: expect.stringMatching(/depthLevel.*blockLabel/) }])
})

test('the plugin is named where the log tells', async () => {
  const { results } = await audit({ root: join(folder, 'four-faults-after-upgrade'), target: 3 })
  expect(results[0].findings.map(({ plugin }) => plugin).slice(2)).toEqual(['demo-rota', 'demo-meter'])
  expect(results[0].findings.every(({ intact }) => intact)).toBe(true)
})

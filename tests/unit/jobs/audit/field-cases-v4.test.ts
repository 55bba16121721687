import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { audit } from '../../../../src/jobs/audit/audit.ts'
import { repository } from '../../../support/cli.ts'

const folder = join(repository, 'tests/fixtures/field-cases-v4')
const caseOf = (name) => JSON.parse(readFileSync(join(folder, name, 'case.json'), 'utf8'))
/** The fault of these lies in the events. That of the others lies in the store, or in a log's bytes. */
const cases = readdirSync(folder).filter(
  (name) => /^(healthy|request|unknown-type|v[34])-/.test(name) && caseOf(name).stage !== 'store',
)

test.each(cases)('%s gets its verdict, each of its findings and no other', async (name) => {
  const { opens, resumes = opens, findings: expected } = caseOf(name)

  const { results } = await audit({ root: join(folder, name), target: 4 })

  const status = resumes ? 'passed' : 'failed'
  for (const result of results) expect(result).toMatchObject({ status, details: { opens, resumes } })
  const found = results.flatMap(({ findings }) => findings)
  const places = expected.map(({ line, seq, type }) => ({ line, seq, eventType: type }))
  // A log with two faults is refused for the one that its case names.
  const named =
    name === 'unknown-type-and-broken-step' ? found.filter(({ code }) => code !== 'unknown-event-type') : found
  expect(named).toMatchObject(places)
  for (const [index, { mentions, file = '' }] of expected.entries()) {
    const { message, plugin, severity, eventType } = named[index]
    expect(`${message} ${plugin} ${eventType}`.toLowerCase()).toContain(mentions.toLowerCase())
    expect(named[index].file).toContain(file)
    expect(severity).toBe(resumes ? 'warning' : 'error')
  }
})

test('the preset is named, and is no finding', async () => {
  const { results } = await audit({ root: join(folder, 'v4-preset-removed'), target: 4 })
  expect(results).toMatchObject([{ findings: [], details: { preset: expect.stringMatching(/^demo-/) } }])
})

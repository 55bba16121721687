import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { glob } from 'tinyglobby'
import { expect, test } from 'vitest'
import { corpusFixtures, expectationPath, expectedFiles } from '../../../scripts/corpus/expectations.ts'
import { loadFixture } from '../../../src/jobs/gate/fixtures/read.ts'
import { REFUSAL_CODES } from '../../../src/jobs/codes.ts'
import { cliReport, repository } from '../../support/cli.ts'
import { vocabularyOf } from '../../support/vocabulary.ts'

const corpus = join(repository, 'corpus')
const fixtures = await corpusFixtures(corpus)
const refused = fixtures.filter((name) => name.startsWith('refused/'))
const expectationOf = (name: string) => JSON.parse(readFileSync(expectationPath(join(corpus, name)), 'utf8'))

test.for(fixtures)('%s gives the result that is stored beside it', async (name) => {
  for (const [path, text] of await expectedFiles(join(corpus, name))) expect(text).toBe(readFileSync(path, 'utf8'))
})

test('every file is a fixture or belongs to one', async () => {
  const owned = ['README.md', ...fixtures].map((name) => join(corpus, name))
  for (const name of fixtures) owned.push(...(await expectedFiles(join(corpus, name))).keys())
  expect((await glob('**', { cwd: corpus })).map((name) => join(corpus, name)).sort()).toEqual(owned.sort())
})

test.for([0, 1, 2, 3, 4])('the v%i fixtures hold every event type of that format', async (version) => {
  const logs = await Promise.all(
    fixtures.filter((name) => name.startsWith(`v${version}/`)).map((name) => loadFixture(join(corpus, name))),
  )
  const present = new Set(logs.flatMap(({ rows }) => rows.map((row) => row.type)))
  expect(vocabularyOf(version).filter((type) => !present.has(type))).toEqual([])
})

test('every refusal that a log can cause has the fixture that is named after it', () => {
  const faultsOfCatalogs = ['invalid-catalog', 'missing-edge', 'broken-contract', 'foreign-refusal']
  const codes = Object.values(REFUSAL_CODES).flatMap((table) => Object.keys(table))
  const shown = refused.map((name) => {
    const { code, replay } = expectationOf(name).targets[4]
    expect(name).toMatch(new RegExp(`/v\\d+-${code ?? replay}\\.jsonl$`))
    return code ?? replay
  })
  expect([...shown, ...faultsOfCatalogs].sort((a, b) => a.localeCompare(b))).toEqual(
    codes.sort((a, b) => a.localeCompare(b)),
  )
})

test('the gate discovers and restores exactly the fixtures outside refused/', async () => {
  const { status, report } = await cliReport(['gate', 'corpus'])
  expect(status).toBe(0)
  expect(report.results.map(({ id }) => id).sort()).toEqual(
    fixtures.filter((name) => !refused.includes(name)).map((name) => `corpus/${name}`),
  )
})

test('the gate refuses a named fixture of refused/ with the stored code and line', async () => {
  const alone = refused.filter((name) => expectationOf(name).children === undefined)
  const { report } = await cliReport(['gate', ...alone.map((name) => `corpus/${name}`)])
  expect(report.results).toHaveLength(alone.length)
  for (const { id, details, findings } of report.results) {
    const { verdict, code, line } = expectationOf(id.replace('corpus/', '')).targets[4]
    const first = findings.find(({ severity }) => severity === 'error')
    expect([id, details.verdict, first?.code, first?.line]).toEqual([id, verdict, code, line])
  }
})

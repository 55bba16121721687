// The gate on DSH's own fixtures, against the verdicts that DSH's published code gave them.

import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { cli, cliReport, repository } from '../support/cli.ts'
import { required } from '../support/environment.ts'
import { scratch } from '../support/scratch.ts'

const corpus = required('DSH_UPSTREAM_CORPUS')
const measured: Record<string, any> = JSON.parse(readFileSync(join(corpus, 'verdicts.json'), 'utf8')).files
const publishedCatalog = (target: number) => join(repository, `tests/upstream/formats/catalog-v${target}.js`)

async function resultsOf(args: string[], cwd = corpus): Promise<Record<string, any>> {
  const { report } = await cliReport(['gate', ...args], { cwd })
  return Object.fromEntries(report.results.map((result: any) => [result.id, result]))
}

function copyOf(folder: string) {
  const cwd = scratch()
  cpSync(join(corpus, folder), join(cwd, folder), { recursive: true })
  const edit = (id: string, change: (text: string) => string) =>
    writeFileSync(join(cwd, id), change(readFileSync(join(cwd, id), 'utf8')))
  return { cwd, edit }
}

describe.each([1, 3])('at target %i', (target) => {
  test.each([
    ['the reference', ['--target', String(target)]],
    ["DSH's published code", ['--catalog', publishedCatalog(target)]],
  ])('%s gives every measured verdict, class, line and event count', async (_catalog, args) => {
    const results = await resultsOf(args)
    expect(Object.keys(measured)).toHaveLength(157 + 17)
    for (const [id, { sourceVersion, [`v${target}`]: expected }] of Object.entries(measured)) {
      const { details, findings, status } = results[id]
      if (expected.verdict === 'restored') {
        expect({ id, status, details }).toEqual({ id, status: 'passed', details: { sourceVersion, ...expected } })
        continue
      }
      const verdict = expected.error === 'SessionFormatUnsupportedMigrationError' ? 'unsupported' : 'malformed'
      const line = expected.line ?? findings[0].line
      expect({ id, status, verdict: details.verdict, line: findings[0].line }).toEqual({
        id,
        status: 'failed',
        verdict,
        line,
      })
    }
  })

  test("the reference restores the same events as DSH's published code", async () => {
    const snapshots = ['--snapshots', scratch()]
    await resultsOf(['v0', '--catalog', publishedCatalog(target), ...snapshots, '--update-snapshots'])
    const results = Object.values(await resultsOf(['v0', '--target', String(target), ...snapshots]))
    expect(results.filter(({ status }) => status === 'passed')).toHaveLength(target === 1 ? 120 : 100)
  })
})

describe('at target 4', () => {
  const laterVocabulary = 'generations/snapshots/acp/cancel-tool-calls/session.v4.jsonl'

  test('what restores at v3 keeps its verdict and count, and one v4 file uses a later vocabulary', async () => {
    const results = await resultsOf([])
    for (const [id, { v3 }] of Object.entries(measured)) {
      expect({ id, events: results[id].details.events }).toEqual({ id, events: v3.events })
    }
    const native = Object.values(results).filter(({ details }) => details.sourceVersion === 4)
    expect(native).toHaveLength(11)
    expect(native.filter(({ status }) => status !== 'passed')).toMatchObject([
      {
        id: laterVocabulary,
        details: { verdict: 'unsupported' },
        findings: [{ seq: 15, eventType: 'job/registered' }],
      },
    ])
    expect((await cli(['gate', laterVocabulary, '--target', 'latest'], { cwd: corpus })).status).toBe(0)
  })

  test('every generation that restores also opens through the reference provider', async () => {
    const results = Object.values(await resultsOf(['generations', '--through', 'reference']))
    const restored = results.filter(({ details }) => details.verdict === 'restored')
    expect(restored).toHaveLength(25)
    expect(restored.flatMap(({ findings }) => findings)).toEqual([])
  })

  test('a baseline makes the gate pass, and any change in a refusal fails it again', async () => {
    const { cwd, edit } = copyOf('generations')
    writeFileSync(
      join(cwd, 'conformance.config.json'),
      JSON.stringify({ gate: { paths: ['generations'] }, baseline: 'known.json' }),
    )
    await cli(['gate', '--update-baseline'], { cwd })
    expect(await cliReport(['gate'], { cwd })).toMatchObject({
      status: 0,
      report: { summary: { passed: 25, expected: 3, failed: 0 } },
    })

    const changes: [string, (text: string) => string][] = [
      ['baseline-fails-differently', (text) => text.replace('\n', '\n\n')],
      ['baseline-not-allowed', (text) => text.replace('\n', '\n{\n')],
      ['baseline-no-longer-fails', (text) => text.slice(0, text.indexOf('\n'))],
    ]
    const original = readFileSync(join(cwd, laterVocabulary), 'utf8')
    for (const [code, change] of changes) {
      edit(laterVocabulary, () => change(original))
      const { status, findings } = (await resultsOf([], cwd))[laterVocabulary]
      expect([status, findings.at(-1).code]).toEqual(['failed', code])
    }
  })
})

test('the config lists the 12 unversioned files as such', async () => {
  const { cwd } = copyOf('v0')
  const unversioned = Object.keys(measured).filter((id) => typeof measured[id].sourceVersion !== 'number')
  writeFileSync(join(cwd, 'conformance.config.json'), JSON.stringify({ gate: { unversioned } }))
  const { report } = await cliReport(['gate', '--target', '1'], { cwd })
  expect(report.summary).toEqual({ passed: 120, failed: 25, expected: 0, skipped: 12 })
})

test('every scenario that restores can be refreshed, and the result passes the gate', async () => {
  const { cwd } = copyOf('v0')
  const { report } = await cliReport(['refresh', 'v0'], { cwd })
  const written = report.results.filter(({ title }: any) => title === 'written').map(({ id }: any) => id)
  expect(written.length).toBeGreaterThan(70)
  expect(
    report.results.flatMap(({ findings }: any) => findings).filter(({ message }: any) => message.includes('no longer')),
  ).toEqual([])
  expect(await cliReport(['gate', ...written], { cwd })).toMatchObject({
    status: 0,
    report: { summary: { passed: written.length } },
  })
})

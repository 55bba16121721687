import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import { jobsOf } from '../../../../src/jobs/verify/jobs.ts'
import type { Report } from '../../../../src/report/model.ts'
import { cli, cliReport, repository } from '../../../support/cli.ts'
import { LOGS } from '../../../support/reports.ts'
import { scratch } from '../../../support/scratch.ts'

/** The reference provider behind an adapter that has no `live` hook. */
const ADAPTER = `
import { referenceAdapter } from '${pathToFileURL(join(repository, 'dist/adapters/index.js')).href}'
export default { ...referenceAdapter(), name: 'acme', live: undefined, files: undefined }`

const project = (config: object) =>
  scratch({
    'conformance.config.json': JSON.stringify(config),
    'store.mjs': ADAPTER,
    'logs/a/session.jsonl': LOGS.restored,
    'logs/b/session.jsonl': LOGS.unsupported,
  })
const outcomes = ({ results }: Report) =>
  new Set(results.map(({ status, findings }) => (status === 'failed' ? findings[0]?.code : status)))

test('each job has a prefix of its own', () => {
  const adapters = ['reference', './a/store.ts', 'b\\store.mjs', './pg/src/index.ts', '@acme/dsh-store']
  expect(jobsOf({ dir: '.', adapters, gate: {}, release: {} }).map(({ prefix }) => prefix)).toEqual([
    'run/reference/',
    'run/store/',
    'run/store-2/',
    'run/pg/',
    'run/dsh-store/',
    'gate/',
    'release/',
  ])
})

test('a check that lacks its hook fails verify until the baseline has it, and run shares that baseline', async () => {
  const cwd = project({ adapters: ['./store.mjs'], gate: { paths: ['logs'] }, baseline: 'known.json' })
  writeFileSync(join(cwd, 'known.json'), '{"schema":1,"entries":[]}')
  const only = ['--only', 'live', '--only', 'gate']

  const strict = await cliReport(['verify', ...only], { cwd: join(cwd, 'logs') })
  expect(strict.status).toBe(1)
  expect(strict.report.parts).toMatchObject([{ prefix: 'run/store/', subject: { name: 'acme' } }, { prefix: 'gate/' }])
  expect(outcomes(strict.report)).toEqual(new Set(['needs-hook', 'passed', 'unknown-event-type']))

  const accepted = await cliReport(['verify', ...only, '--update-baseline'], { cwd })
  expect([accepted.status, outcomes(accepted.report)]).toEqual([0, new Set(['expected', 'passed'])])

  const run = await cliReport(['run', './store.mjs', '--only', 'live', '--only', 'snapshots'], { cwd })
  expect([run.status, outcomes(run.report)]).toEqual([0, new Set(['passed', 'skipped'])])
})

test('shards merge into the whole, even when a job has fewer items than there are shards', async () => {
  const cwd = project({ adapters: ['reference'], gate: { paths: ['logs'] } })
  const verify = ['verify', '--only', 'gate', '--only', 'projection-cache/current-record-is-served']
  const shards = await Promise.all(
    [1, 2].map((index) => cli([...verify, '--shard', `${index}/2`, '--out', `out/${index}.json`], { cwd })),
  )
  expect(shards.map(({ stderr }) => stderr)).toEqual(['', ''])
  expect(await cliReport(['merge', 'out'], { cwd })).toEqual(await cliReport(verify, { cwd }))
})

test.each([
  [{}, [], 'names no job'],
  [{ gate: { paths: ['logs'] } }, ['--only', 'nothing'], 'Ids in verify start with gate/'],
  [{ gate: { paths: ['logs'] }, adapters: ['./absent.mjs'] }, [], 'Cannot find the adapter'],
])('%j cannot run', async (config, args, message) => {
  expect(await cli(['verify', ...args], { cwd: project(config) })).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(message),
  })
})

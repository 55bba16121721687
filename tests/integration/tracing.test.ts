import { join } from 'node:path'
import { expect, test } from 'vitest'
import { runSuites } from '../../src/harness/run.ts'
import { cli, repository } from '../support/cli.ts'
import { edit, project } from '../support/project.ts'
import { python } from '../support/python.ts'

const POWER_CUT = 'crashes/flushed-events-survive/first-write'
const FAILED_APPEND = 'io-errors/failed-append-rolls-back'
const FAILED_WRITE = 'io-errors/write-is-kept-or-refused/first-write'

async function resultOf(adapter, check: string, cwd = repository): Promise<any> {
  return (await runSuites({ adapter, cwd, only: [check], jobs: 1 })).results[0]
}

const port = (shape: string) => ({ kind: 'exec', command: `${python} -S tests/fixtures/providers/shapes.py ${shape}` })

test.each(['replace', 'preallocate', 'shell'])('a sound port passes: %s', async (shape) => {
  const { status, details } = await resultOf(port(shape), POWER_CUT)

  expect(status).toBe('passed')
  expect(details.tried.crashStates).toBeGreaterThan(5)
})

test.each([
  ['append no-file-sync', POWER_CUT, /unsynced data of.*Sync a file/],
  ['append late-sync no-directory-sync', 'crashes/flushed-events-survive/append', /unsynced data/],
  ['append no-directory-sync', POWER_CUT, /unsynced entry.*sync the directory/],
  ['rewrite', POWER_CUT, /Never overwrite acknowledged data/],
  ['rewrite no-file-sync no-directory-sync', FAILED_APPEND, /"open".*SIGKILL after it/],
  ['append ignores-sync-errors', FAILED_WRITE, /EIO, and a power cut/],
  ['append counts-characters', POWER_CUT, /JSON|Expecting/],
  ['append hides-errors', 'io-errors/never-means-absent/stat', /reported-absent/],
])('a port is caught: %s, by %s', async (shape, check, words) => {
  const { status, findings } = await resultOf(port(shape), check)

  expect([status, JSON.stringify(findings[0])]).toEqual(['failed', expect.stringMatching(words)])
})

test.each([
  ['mapped', 'mmap'],
  ['ring', 'io_uring'],
  ['append remembers-its-path', 'does not work elsewhere'],
])('a port that the model cannot follow is not judged: %s', async (shape, means) => {
  const { details, findings } = await resultOf(port(shape), POWER_CUT)

  expect([details.why, findings[0].message]).toEqual(['not-observable', expect.stringContaining(means)])
})

test('a port that only repeats a failed sync is warned', async () => {
  const { status, findings } = await resultOf(port('append retries-syncs'), FAILED_WRITE)

  expect([status, findings]).toMatchObject(['passed', [{ code: 'risks-data' }]])
})

test('an error that also falls on an earlier call, in another thread, fails no port', async () => {
  const { status, details } = await resultOf(port('append trims-in-a-thread'), FAILED_APPEND)

  expect([status, details.tried.faults > 3]).toEqual(['passed', true])
})

test.each([
  ['native-directory-sync', 'passed'],
  ['worker', 'passed'],
  ['worker-without-sync', 'failed'],
])("a provider in DSH's layout whose disk is %s has %s", async (disk, status) => {
  const adapter = { kind: 'module', path: 'tests/fixtures/providers/plain.ts', argument: { disk } }

  expect((await resultOf(adapter, 'crashes/flushed-empty-session-survives')).status).toBe(status)
})

test('SQLite with its journal off is caught', async () => {
  const cwd = project(['better-sqlite3'])
  await cli(['init', 'sqlite'], { cwd })
  edit(join(cwd, 'conformance/sqlite.ts'), 'journal_mode = WAL', 'journal_mode = OFF')
  // Without this the driver ignores that setting.
  edit(join(cwd, 'conformance/sqlite.ts'), 'new Sqlite(file)', 'new Sqlite(file).unsafeMode()')

  const { status, findings } = await resultOf('conformance/sqlite.ts', POWER_CUT, cwd)

  expect([status, findings[0].hint]).toEqual(['failed', expect.stringContaining('journal_mode = WAL')])
})

import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync } from 'node:fs'
import { describe, expect, it, vi } from 'vitest'
import { runSuites } from '../../src/harness/run.ts'
import { adapterProject, QUICK } from '../support/adapter-project.ts'
import { binary } from '../support/cli.ts'
import { isRunning } from '../support/processes.ts'
import { scratch } from '../support/scratch.ts'

const NEVER = 'await new Promise(() => {})'
const START_HELPER = `
  const helper = (await import('node:child_process')).spawn(process.execPath, ['-e', 'setInterval(() => {}, 1e3)'])
  log(process.pid + ' ' + helper.pid)`

/** Four checks in a row, of which the second is the first on Zstandard storage. */
async function runFour(cwd: string, timeoutMs?: number) {
  const only = ['io-errors/failed-sync-is-not-acknowledged']
  const { results } = await runSuites({ cwd, adapter: 'adapter.mjs', only, jobs: 1, timeoutMs })
  expect(results.map(({ status }) => status)).toEqual(['passed', 'failed', 'passed', 'passed'])
  return results[1]!.findings
}

const firstTime = (code: string) => `if (!existsSync('log')) { log('once'); console.log('last words'); ${code} }`

describe('a provider fails one check, and the run goes on, when it', () => {
  it.each([
    ['hangs', NEVER, { code: 'timeout', after: 'create({ id: "s1" })' }],
    ['spins', 'for (;;);', { code: 'timeout', observed: 'an event loop that is blocked' }],
    ['throws from a timer', `setTimeout(() => { throw new Error('boom') }); ${NEVER}`, { code: 'uncaught-error' }],
    ['drops a rejection', `Promise.reject(new Error('boom')); ${NEVER}`, { code: 'uncaught-error' }],
    ['exits with status 0', 'process.exit(0)', { code: 'process-ended' }],
    ['is killed', `process.kill(process.pid, 'SIGKILL')`, { code: 'process-ended' }],
  ])('%s', async (_name, code, finding) => {
    const { cwd } = adapterProject({ onCreate: firstTime(code) })
    const findings = await runFour(cwd, finding.code === 'timeout' ? 3000 : undefined)
    expect(findings).toMatchObject([finding, { message: expect.stringContaining('last words') }])
  })
})

it.each([
  ["throw new Error('late')", 'uncaught-error'],
  ["Promise.reject(new Error('late'))", 'uncaught-error'],
  ['process.exit(3)', 'process-ended'],
])('blames %s on the check that set the timer, not on the one that is running', async (late, code) => {
  const { cwd } = adapterProject({
    onCreate: firstTime(
      `globalThis.timer = setInterval(() => { if (globalThis.due) { clearInterval(timer); ${late} } })`,
    ),
    members: `async createStorage(options) {
      if (globalThis.timer && options.compression === 'none') { globalThis.due = true; await new Promise((done) => setTimeout(done, 20)) }
      return base.createStorage(options)
    },`,
  })
  expect(await runFour(cwd)).toMatchObject([{ code }])
})

it('waits less for a method that keeps hanging', async () => {
  const only = ['io-errors/failed-sync-is-not-acknowledged/*/zstd', 'rivals/first-write/zstd', 'aborts/write/zstd']
  const { cwd } = adapterProject({ onCreate: NEVER })
  const { results } = await runSuites({ cwd, adapter: 'adapter.mjs', only, jobs: 1, timeoutMs: 3000 })
  expect(results.map(({ findings }) => /[\d.]+ s/.exec(findings[0]!.message)?.[0])).toEqual([
    '3 s',
    '3 s',
    '3 s',
    '0.3 s',
  ])
})

it('a runner that is killed leaves no process and no scratch directory', async () => {
  const { child, pids, leftovers } = await startRun(`${START_HELPER}; ${NEVER}`)
  child.kill('SIGKILL')
  await vi.waitUntil(() => !pids.some(isRunning), { timeout: 10_000 })
  expect(leftovers()).toEqual([])
})

it('a runner that is killed leaves no worker that loops, and its teardown still runs', async () => {
  const members = `setup: () => 'server',
    async teardown(shared) { await new Promise((done) => setTimeout(done, 3000)); log('stopped ' + shared) },`
  const { child, pids, logged } = await startRun('log(process.pid); for (;;);', members)
  child.kill('SIGKILL')
  await vi.waitUntil(() => !pids.some(isRunning) && logged().length > 1, { timeout: 20_000 })
  expect(logged().slice(1)).toEqual(['stopped server'])
})

it.each([
  ['ends soon is torn down', 'await new Promise((done) => setTimeout(done, 1000))', ['stopped server']],
  ['loops is stopped', 'for (;;);', []],
])('after SIGTERM, a setup that %s', async (_name, wait, lines) => {
  const members = `async setup() { log(process.pid); ${wait}; return 'server' },
    teardown(shared) { log('stopped ' + shared) },`
  const { child, pids, logged } = await startRun('', members)

  child.kill('SIGTERM')

  expect(await once(child, 'exit')).toEqual([143, null])
  expect(logged().slice(1)).toEqual(lines)
  expect(pids.filter(isRunning)).toEqual([])
})

it('Ctrl-C leaves no process and no scratch directory', async () => {
  const { child, pids, leftovers } = await startRun(`${START_HELPER}; for (;;);`)

  child.kill('SIGINT')

  expect(await once(child, 'exit')).toEqual([130, null])
  await vi.waitUntil(() => !pids.some(isRunning), { timeout: 10_000 })
  expect(leftovers()).toEqual([])
})

it('a slow teardown runs to its end after SIGTERM', async () => {
  const teardown = `async teardown() { await new Promise((done) => setTimeout(done, 4000)); log('torn down') },`
  const { child, logged } = await startRun(`log(process.pid); ${NEVER}`, teardown)

  child.kill('SIGTERM')

  expect(await once(child, 'exit')).toEqual([143, null])
  expect(logged().at(-1)).toBe('torn down')
})

/** Resolves once `onCreate` has logged its process ids. */
async function startRun(onCreate: string, members = '') {
  const { cwd, logged } = adapterProject({ onCreate, members })
  const temporary = scratch()
  const args = [binary, 'run', 'adapter.mjs', '--only', `${QUICK}/zstd`]
  const child = spawn(process.execPath, args, { cwd, env: { ...process.env, TMPDIR: temporary } })
  await vi.waitUntil(() => logged()[0], { timeout: 60_000 })
  const leftovers = () => readdirSync(temporary).filter((name) => name.startsWith('dsh-'))
  return { child, pids: logged()[0]!.split(' '), leftovers, logged }
}

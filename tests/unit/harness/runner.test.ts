import { describe, expect, it } from 'vitest'
import { type RunOptions, runSuites } from '../../../src/harness/run.ts'
import { adapterProject, QUICK } from '../../support/adapter-project.ts'
import { cliReport } from '../../support/cli.ts'

function run(cwd: string, options: RunOptions = {}) {
  return runSuites({ cwd, adapter: 'adapter.mjs', only: [QUICK], jobs: 1, ...options })
}

it('names the call that threw', async () => {
  const { cwd } = adapterProject({ onCreate: `throw new RangeError('no room')` })
  const { results } = await run(cwd, { only: ['aborts/write/zstd'] })
  expect(results[0]!.findings[0]).toMatchObject({
    code: 'unexpected-error',
    after: 'create({ id: "s1" })',
    observed: expect.stringMatching(/^RangeError: no room\n.*adapter\.mjs/),
  })
})

it('keeps what a provider prints out of --json', async () => {
  const { cwd } = adapterProject({ onCreate: `console.log('noise'); (await import('node:fs')).writeSync(1, 'more')` })
  const { status, report } = await cliReport(['run', 'adapter.mjs', '--only', QUICK], { cwd })
  expect([status, report.summary.passed]).toEqual([0, 2])
})

it('sets up once, destroys every storage even after a crash, and tears down last', async () => {
  const { cwd, logged } = adapterProject({
    onCreate: `process.kill(process.pid, 'SIGKILL')`,
    members: `
      setup() { log('setup'); return { port: 7 } },
      createStorage(options) { log('create ' + options.shared.port); return base.createStorage(options) },
      destroyStorage() { log('destroy') },
      teardown(shared) { log('teardown ' + shared.port) },`,
  })

  await run(cwd)

  const lines = logged()
  expect([lines[0], lines.at(-1)]).toEqual(['setup', 'teardown 7'])
  const created = lines.filter((line) => line.startsWith('create')).length
  expect(created).toBeGreaterThan(4)
  expect(lines.slice(1, -1).sort()).toEqual([...Array(created).fill('create 7'), ...Array(created).fill('destroy')])
})

it('a teardown that fails is a failure of its own, and the verdicts stand', async () => {
  const { results } = await run(
    adapterProject({ members: `teardown() { throw new Error('container is stuck') },` }).cwd,
  )
  expect(results).toMatchObject([
    { status: 'passed' },
    { status: 'passed' },
    { id: 'adapter/teardown', findings: [{ message: expect.stringContaining('container is stuck') }] },
  ])
})

describe('the run cannot start when the adapter', () => {
  it.each([
    ['lacks members', 'mount: undefined, formatVersion: "4",', /formatVersion: must be the number[^]*mount: missing/],
    ['names an unknown policy', `publishes: 'always',`, /publishes: .*on-write-open/],
    ['mounts nothing', 'mount: () => ({}),', /persistence: missing[^]*dispose: missing/],
    ['cannot mount', `mount() { throw new Error('set PGURL') },`, /mount failed: set PGURL/],
    ['hands out a live object', 'createStorage: (o) => ({ ...base.createStorage(o), db: new Map() }),', /"db" is not/],
    [
      'shares its storage',
      `createStorage: (o) => base.createStorage({ ...o, scratchDir: process.cwd() }),`,
      /not isolated/,
    ],
    ['fails in setup', `setup() { throw new Error('no docker') },`, /setup failed: no docker/],
    ['hangs in setup', 'setup: () => new Promise(() => {}), setupTimeoutMs: 50,', /setup failed: Nothing settled/],
    ['exits as it loads', `name: process.exit(1),`, /does not load: .*ended its process/],
  ])('%s', async (_name, members, message) => {
    const refusal = { name: 'CannotRunError', message: expect.stringMatching(message) }
    await expect(run(adapterProject({ members }).cwd)).rejects.toMatchObject(refusal)
  })

  it('is missing, exports nothing, or is given as an object', async () => {
    const { cwd } = adapterProject({ files: { 'empty.mjs': 'export const adapter = {}' } })
    await expect(run(cwd, { adapter: 'nowhere.ts' })).rejects.toThrow(/Cannot find the adapter nowhere\.ts/)
    await expect(run(cwd, { adapter: 'empty.mjs' })).rejects.toThrow(/exports no adapter/)
    await expect(run(cwd, { adapter: { mount() {} } as never })).rejects.toThrow(/path of the module/)
  })
})

it('a skip from within the adapter beats a check that takes any rejection, and is marked as its choice', async () => {
  const { cwd } = adapterProject({
    onCreate: `(await import('dsh-session-conformance')).skip('not-applicable', 'no create')`,
  })
  const { results } = await run(cwd, { only: [`${QUICK}/zstd`] })
  expect(results).toMatchObject([{ status: 'skipped', details: { why: 'not-applicable', declared: true } }])
})

it('an adapter that wraps the reference provider is asked for a live hook of its own, not failed', async () => {
  const members = `async mount(storage) {
    const { persistence, dispose } = await base.mount(storage)
    const methods = ['create', 'open', 'stat', 'list', 'flush'].map((name) => [name, persistence[name].bind(persistence)])
    return { persistence: Object.fromEntries(methods), dispose }
  },`
  const { results } = await run(adapterProject({ members }).cwd, { only: ['live/later-writer-takes-over/raw'] })
  expect(results).toMatchObject([{ status: 'skipped', details: { why: 'needs-hook' } }])
})

it.each([
  ['rejects', `Promise.reject(new Error('no'))`],
  ['resolves', 'undefined'],
])('a provider whose every call %s passes no check', async (_, answer) => {
  const members = `mount() {
    const methods = ['create', 'open', 'stat', 'list', 'flush'].map((name) => [name, async () => ${answer}])
    return { persistence: Object.fromEntries(methods), dispose() {} }
  },`
  const only = ['{cancellation,stored-history,encodings,source-preservation,corruption}/**/raw']
  const { summary } = await run(adapterProject({ members }).cwd, { only })
  expect(summary.passed).toBe(0)
  expect(summary.failed).toBeGreaterThan(20)
})

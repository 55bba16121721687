import { execFile } from 'node:child_process'
import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { adapterProject, QUICK } from '../support/adapter-project.ts'
import { repository } from '../support/cli.ts'

const RUNNERS = {
  vitest: [join(repository, 'node_modules/vitest/vitest.mjs'), 'run', '--reporter=tap-flat', '--reporter=default'],
  'node-test': ['--test', '--test-reporter=tap', 'one.test.mjs'],
}

const HEADER = '{"type":"session","version":3,"id":"a","createdAt":1,"isSeeded":false,"delegationDepth":0}\n'
const baseline = (...entries: object[]) => ({
  'conformance.config.json': '{ "baseline": "known.json" }',
  'known.json': JSON.stringify({ schema: 1, entries }),
})

describe.each(Object.entries(RUNNERS))('under %s', (binding, args) => {
  function runTests(call: string, options: Parameters<typeof adapterProject>[0] = {}, pattern?: string) {
    const filter =
      pattern === undefined ? [] : [`--${binding === 'vitest' ? 'testNamePattern' : 'test-name-pattern'}=${pattern}`]
    const test = `import { testFixtures, testProvider } from 'dsh-session-conformance/${binding}'\n${call}`
    const { cwd } = adapterProject({ ...options, files: { ...options.files, 'one.test.mjs': test } })
    symlinkSync(join(repository, 'node_modules/vitest'), join(cwd, 'node_modules/vitest'), 'junction')
    return new Promise<{ status: number | null; output: string }>((resolve) => {
      const child = execFile(process.execPath, args.toSpliced(2, 0, ...filter), { cwd }, (_error, stdout, stderr) =>
        resolve({ status: child.exitCode, output: stdout + stderr }),
      )
    })
  }
  const quick = `testProvider(new URL('adapter.mjs', import.meta.url), { only: ['${QUICK}'] })`
  const onCreate = `setTimeout(() => { throw new Error('boom') }); await new Promise(() => {})`

  it('each check is a test that passes or fails by itself', async () => {
    const { status, output } = await runTests(quick, { onCreate })
    expect(status).toBe(1)
    expect(output).toMatch(/^\s*ok .*file\/raw/m)
    expect(output).toMatch(/^\s*not ok .*file\/zstd[^]*boom/m)
  })

  it('skips and expected failures are skipped tests', async () => {
    const files = baseline({ id: `${QUICK}/zstd`, code: 'uncaught-error', reason: 'known leak' })
    const members = `outOfReach: [{ checks: ['**/raw'], why: 'not-observable', reason: 'native' }],`
    const { status, output } = await runTests(quick, { onCreate, members, files })
    expect(status, output).toBe(0)
    expect(output).toMatch(/file\/raw.*# SKIP/)
    expect(output).toMatch(/file\/zstd.*# SKIP/)
  })

  it('a baseline entry that names nothing fails the run', async () => {
    const { status, output } = await runTests(quick, {
      files: baseline({ id: `${QUICK}/gone`, code: 'x', reason: 'old' }),
    })
    expect([status, output]).toEqual([1, expect.stringContaining('no such result')])
  })

  it('a run that judged nothing fails', async () => {
    const { status, output } = await runTests(quick, { members: 'files: undefined,' })
    expect([status, output]).toEqual([1, expect.stringContaining('Nothing was judged')])
  })

  it('a name filter runs the checks that it names, and fails when it names none', async () => {
    const named = await runTests(quick, { onCreate }, 'file/zstd')
    expect([named.status, named.output]).toEqual([1, expect.stringContaining('boom')])
    expect((await runTests(quick, { onCreate }, 'file/raw')).status).toBe(0)
    const none = await runTests(quick, {}, 'misspelt')
    expect([none.status, none.output]).toEqual([1, expect.stringContaining('selects no test')])
  })

  it('an adapter that does not load fails the run', async () => {
    const { status, output } = await runTests(`testProvider('missing.ts')`)
    expect([status, output]).toEqual([1, expect.stringContaining('Cannot find the adapter')])
  })

  it('each fixture is a test', async () => {
    const files = { 'logs/good/session.v3.jsonl': HEADER, 'logs/bad/session.v3.jsonl': `${HEADER}{"type":\n` }
    const { status, output } = await runTests(`testFixtures({ paths: ['logs'], target: 3 })`, { files })
    expect(status).toBe(1)
    expect(output).toMatch(/^\s*ok .*logs\/good/m)
    expect(output).toMatch(/^\s*not ok .*logs\/bad/m)
  })
})

import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { describe, expect, it, onTestFinished } from 'vitest'
import { adapterProject, QUICK } from '../support/adapter-project.ts'
import { repository } from '../support/cli.ts'
import { edit, project } from '../support/project.ts'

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

describe('a provider that a vitest project reaches by an alias', () => {
  const VITEST = RUNNERS.vitest[0]!

  function aliased(adapter: string) {
    return project(['vitest', '@vitest/coverage-v8'], {
      'vitest.config.mjs': `import { resolve } from 'node:path'
        export default { resolve: { alias: { '@': resolve('src') } } }`,
      'src/store.ts': `import { JsonlProvider } from 'dsh-session-conformance'
        export function start(root: string) {
          return new JsonlProvider({ root })
        }
        export function unused() {}`,
      'src/other.ts': '',
      'adapter.ts': `import { start } from '@/store'
        export default {
          name: 'aliased',
          formatVersion: 4,
          createStorage: ({ scratchDir }) => scratchDir,
          mount(root) {
            const persistence = start(root)
            return { persistence, dispose: () => persistence.dispose() }
          },
        }`,
      'one.test.mjs': `import { testProvider } from 'dsh-session-conformance/vitest'
        testProvider(${adapter}, { only: ['handles/fresh-instance-continues'] })`,
    })
  }

  it('is found by related, and has its coverage measured', async () => {
    const cwd = aliased(`() => import('./adapter.ts')`)
    const related = (...args: string[]) =>
      promisify(execFile)(process.execPath, [VITEST, 'related', '--run', ...args], { cwd })

    await related('src/store.ts', '--coverage', '--coverage.include=src/*', '--coverage.reporter=json-summary')

    const { total } = JSON.parse(readFileSync(join(cwd, 'coverage/coverage-summary.json'), 'utf8'))
    expect(total.functions).toMatchObject({ total: 2, covered: 1 })
    expect((await related('src/other.ts')).stdout).toContain('No test files found')
  })

  it('is judged again when it is edited in watch mode', async () => {
    const cwd = aliased(`'./adapter.ts'`)
    const child = execFile(process.execPath, [VITEST, '--watch'], { cwd })
    onTestFinished(() => void child.kill())
    let output = ''
    for (const stream of [child.stdout!, child.stderr!]) stream.on('data', (text) => (output += text))
    const printed = async (pattern: RegExp) => {
      while (!pattern.test(output)) await once(child.stdout!, 'data')
    }

    await printed(/for file changes/)
    expect(output).toContain('1 passed')
    edit(join(cwd, 'src/store.ts'), '({ root })', '({ root: `${root}/${Math.random()}` })')
    await printed(/for file changes[^]*for file changes/)

    expect(output).toContain('1 failed')
  })
})

// Installs the package outside the checkout, in each way that users do, and uses it there.

import { cpSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { repository } from '../support/cli.ts'
import { required } from '../support/environment.ts'
import { copyCheckout, pack, shell } from '../support/package.ts'
import { only } from '../support/project.ts'
import { scratch } from '../support/scratch.ts'

const NAME = 'dsh-session-conformance'
const NODES = { 'this Node': process.execPath, 'Node 24': required('DSH_NODE24') }
const folder = mkdtempSync(join(tmpdir(), 'dsh-package-'))
const sources = { tarball: '', git: '' }

/** Between them, these need the native libraries, the crash model, a worker and a second process. */
const CHECKS = only('processes/lease-ends-with-its-holder/zstd', 'crashes/flushed-empty-session-survives/raw')

beforeAll(async () => {
  sources.tarball = await pack(folder)
  const origin = join(folder, 'origin')
  await copyCheckout(origin)
  const git = (...args: string[]) =>
    shell(['git', '-c', 'user.name=test', '-c', 'user.email=test@localhost', ...args], origin)
  await git('init')
  await git('add', '--all')
  await git('commit', '--no-gpg-sign', '--message', 'Everything')
  sources.git = `git+${pathToFileURL(origin).href}#${(await git('rev-parse', 'HEAD')).trim()}`
})

afterAll(() => rmSync(folder, { recursive: true, force: true }))

function userProject(files: Record<string, string> = {}) {
  // pnpm builds a package from git only when it is allowed to, by name and commit.
  const manifest = { private: true, type: 'module', pnpm: { onlyBuiltDependencies: [`${NAME}@${sources.git}`] } }
  return scratch({ 'package.json': JSON.stringify(manifest), ...files })
}

async function expectCommandsToWork(cwd: string, node: string) {
  const judge = async (...args: string[]) =>
    JSON.parse(await shell([join(cwd, 'node_modules/.bin/dsh-conformance'), ...args, '--json'], cwd, node))

  expect((await judge('run', 'conformance/adapter.ts', ...CHECKS)).summary).toMatchObject({
    passed: 2,
    failed: 0,
    skipped: 0,
  })
  expect((await judge('gate', 'fixtures')).results).toMatchObject([{ details: { verdict: 'restored' } }])
  expect((await judge('audit', 'store')).results).toMatchObject([{ status: 'passed', details: { opens: true } }])
}

test.each([
  ['npm', 'tarball', 'this Node'],
  ['pnpm', 'tarball', 'Node 24'],
  ['npm', 'git', 'Node 24'],
  ['pnpm', 'git', 'this Node'],
] as const)(
  'installed by %s from %s on %s, it runs the suites, the gate and the audit',
  async (manager, source, node) => {
    const cwd = userProject()
    await shell([manager, 'add', '--save-dev', sources[source]], cwd, NODES[node])
    await shell([join(cwd, 'node_modules/.bin/dsh-conformance'), 'init', 'files'], cwd, NODES[node])
    cpSync(join(cwd, 'node_modules', NAME, 'corpus/v0/tools'), join(cwd, 'fixtures'), { recursive: true })
    cpSync(join(repository, 'tests/fixtures/field-cases/healthy-zstd-torn-tail'), join(cwd, 'store'), {
      recursive: true,
    })

    for (const each of Object.values(NODES)) await expectCommandsToWork(cwd, each)
  },
)

test('publint and attw find nothing', async () => {
  expect(await shell(['publint', '--strict', sources.tarball], folder)).toContain('All good')
  const attw = ['attw', '--profile', 'esm-only', '--no-definitely-typed', sources.tarball]
  expect(await shell(attw, folder)).toMatch(/node16 \(from ESM\).*🟢/)
})

test('every entry has types that TypeScript 5 and 7 accept, and CommonJS can require it', async () => {
  const compilerOptions = {
    module: 'nodenext',
    strict: true,
    noEmit: true,
    types: ['node'],
    lib: ['es2023', 'esnext.disposable'],
  }
  const cwd = userProject({
    'tsconfig.json': JSON.stringify({ compilerOptions }),
    'use.ts': `
      import { gate, type Report } from '${NAME}'
      import { referenceAdapter } from '${NAME}/adapters'
      import { sessions } from '${NAME}/generators'
      import { testProvider } from '${NAME}/node-test'
      import { testFixtures } from '${NAME}/vitest'

      const report: Report = await gate({ paths: ['fixtures'] })
      // @ts-expect-error
      await gate({ paths: 1 })
      // @ts-expect-error
      referenceAdapter({ publishes: 'never' })
      // @ts-expect-error
      sessions('4')
      // @ts-expect-error
      testProvider(1)
      // @ts-expect-error
      testFixtures(1)`,
    'use.cjs': `
      const entries = ['', '/adapters', '/generators', '/node-test'].map((entry) => require('${NAME}' + entry))
      console.log(entries[1].referenceAdapter().name)`,
  })
  await shell(['npm', 'add', '--save-dev', sources.tarball, '@types/node@20'], cwd)

  for (const tsc of ['tsc', join(repository, 'node_modules/.bin/tsc')]) expect(await shell([tsc], cwd)).toBe('')
  expect(await shell(['node', 'use.cjs'], cwd)).toBe('reference\n')
})

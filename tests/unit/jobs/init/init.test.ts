import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { init } from '../../../../src/jobs/init/init.ts'
import { loadConfig } from '../../../../src/project/config/load.ts'
import type { Report } from '../../../../src/report/model.ts'
import { checkoutFiles } from '../../../support/checkout.ts'
import { cli, cliReport } from '../../../support/cli.ts'
import { scratch } from '../../../support/scratch.ts'

const steps = ({ results }: Report) => results.flatMap(({ findings }) => findings.map(({ message }) => message))

test('writes the files, a config that names the adapter, and the next steps', async () => {
  const cwd = scratch({ 'node_modules/dsh-session-conformance/package.json': '{}' })

  const report = await init({ kind: 'sqlite', cwd, dir: "my tests/it's" })

  expect(await loadConfig(cwd)).toMatchObject({ adapters: ["./my tests/it's/sqlite.ts"] })
  expect(readdirSync(join(cwd, "my tests/it's"))).toHaveLength(report.results.length - 1)
  expect(steps(report)).toEqual([
    'Install what it imports: npm install --save-dev better-sqlite3@12',
    `Run the suites: npx dsh-conformance run "my tests/it's/sqlite.ts"`,
  ])
})

test('the config imports only from this package', async () => {
  const cwd = scratch()
  await init({ kind: 'basic', cwd })
  const imports = readFileSync(join(cwd, 'conformance.config.ts'), 'utf8').match(/from '.*'/g)
  expect(imports).toEqual(["from 'dsh-session-conformance'"])
})

test('writes nothing if one file differs', async () => {
  const cwd = scratch({ 'conformance/logs.ts': 'mine' })

  await expect(init({ kind: 'sqlite', cwd })).rejects.toThrow(
    'Nothing was written, since that would replace conformance/logs.ts',
  )

  expect(readdirSync(cwd, { recursive: true })).toEqual(['conformance', join('conformance', 'logs.ts')])
  expect(readFileSync(join(cwd, 'conformance/logs.ts'), 'utf8')).toBe('mine')
})

test('a write that fails takes back the files before it', async () => {
  const cwd = scratch()
  mkdirSync(join(cwd, 'edge'))
  symlinkSync('nowhere', join(cwd, 'edge/tests'))

  await expect(init({ kind: 'edge', cwd, dir: 'edge' })).rejects.toThrow('Cannot write the starter')
  expect(readdirSync(cwd, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())).toEqual([])
})

test('a rerun finishes what a killed run began, and removes what that had staged', async () => {
  const cwd = scratch()
  await init({ kind: 'port', cwd })
  const whole = readdirSync(join(cwd, 'conformance'))
  rmSync(join(cwd, 'conformance.config.ts'))
  const stage = `const real = process.getBuiltinModule('node:fs').promises
    real.link = () => process.kill(process.pid, 'SIGKILL')`
  writeFileSync(join(cwd, 'kill.mjs'), stage)
  rmSync(join(cwd, 'conformance/port.py'))
  await cli(['init', 'port'], { cwd, env: { NODE_OPTIONS: '--import ./kill.mjs' } })
  expect(readdirSync(join(cwd, 'conformance')).some((name) => !whole.includes(name))).toBe(true)

  expect((await cli(['init', 'port'], { cwd })).status).toBe(0)
  expect(readdirSync(join(cwd, 'conformance'))).toEqual(whole)
  expect(readdirSync(cwd)).toEqual(['conformance', 'conformance.config.ts', 'kill.mjs'])
})

test('a rerun finishes the edge that a killed run began in a checkout, and starts no later one', async () => {
  const cwd = scratch({
    ...checkoutFiles(),
    'packages/session/session-format/package.json': '{ "name": "@deepseek-ai/dsh-session-format" }',
    'kill.cjs': `const real = process.getBuiltinModule('node:fs').promises, link = real.link
      real.link = (from, to) => (to.endsWith('edge.spec.ts') ? process.kill(process.pid, 'SIGKILL') : link(from, to))`,
  })
  const folders = () => readdirSync(join(cwd, 'packages/session'))
  const before = folders()
  expect((await cli(['init', 'edge'], { cwd, env: { NODE_OPTIONS: '--require ./kill.cjs' } })).status).toBe(null)
  const begun = folders()
  expect(begun).toHaveLength(before.length + 1)

  const { results } = await init({ kind: 'edge', cwd })

  expect(folders()).toEqual(begun)
  expect(results.find(({ id }) => id.endsWith('package.json'))).toMatchObject({ title: 'written' })
  expect(results.find(({ id }) => id.endsWith('events.ts'))).toMatchObject({ title: 'already there' })
})

test('does not write into a store', async () => {
  const cwd = scratch({ 'store/--srv--/s1/session.jsonl': '' })
  await expect(init({ kind: 'basic', cwd, dir: 'store/adapter' })).rejects.toThrow('inside the session store')
  expect(readdirSync(cwd)).toEqual(['store'])
})

test('does not write through a dangling link', async () => {
  const cwd = scratch()
  symlinkSync('elsewhere', join(cwd, 'conformance.config.ts'))

  await expect(init({ kind: 'basic', cwd })).rejects.toThrow('would replace conformance.config.ts')
  expect(readdirSync(cwd)).toEqual(['conformance.config.ts'])
})

test('a second kind shares the files that are the same, and leaves the config to the user', async () => {
  const cwd = scratch()
  await init({ kind: 'sqlite', cwd })
  const configFile = join(cwd, 'conformance.config.ts')
  writeFileSync(configFile, 'export default {}')

  const report = await init({ kind: 'postgres', cwd })

  expect(report.results.filter(({ title }) => title === 'written').map(({ id }) => id)).toEqual([
    'conformance/postgres.ts',
  ])
  expect(steps(report)).toContainEqual(expect.stringContaining("adapters: [ './conformance/postgres.ts' ]"))
  expect(readFileSync(configFile, 'utf8')).toBe('export default {}')
})

test('writes no config where one of any kind governs already', async () => {
  const root = scratch({ 'conformance.config.json': '{}', 'package/README.md': '' })

  const { report } = await cliReport(['init'], { cwd: join(root, 'package') })

  expect(report.results.map(({ id }: { id: string }) => id)).toEqual(['conformance/adapter.ts'])
  expect(steps(report)).toContainEqual(expect.stringContaining('../conformance.config.json needs'))
})

test('a folder that is a file, or an unknown kind, is one message and exit status 2', async () => {
  const cwd = scratch({ conformance: '' })

  expect(await cli(['init'], { cwd })).toMatchObject({ status: 2, stderr: expect.stringContaining('Cannot write') })
  expect(await cli(['init', 'mongo'], { cwd })).toMatchObject({ status: 2, stderr: expect.stringContaining('sqlite') })
})

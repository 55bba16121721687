import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { ownTrouble } from '../../../src/base/own-trouble.ts'
import { adapterProject, QUICK } from '../../support/adapter-project.ts'
import { binary, cli, repository } from '../../support/cli.ts'
import { scratch } from '../../support/scratch.ts'

const run = (project: { cwd: string }, env = {}, id = `${QUICK}/zstd`) =>
  cli(['run', 'adapter.mjs', '--only', id, '--jobs', '1'], { cwd: project.cwd, env })
const FILL = `(await import('node:fs')).writeFileSync('/dev/full', 'x')`

it('finds the trouble behind causes, and none in other errors', () => {
  const coded = (code: string) => Object.assign(new Error(code), { code })
  expect(ownTrouble(new AggregateError([new Error('', { cause: coded('EMFILE') })]))?.lack).toBe('descriptors')
  expect([coded('EIO'), 'ENOSPC', null].map((error) => ownTrouble(error))).toEqual([undefined, undefined, undefined])
})

it.runIf(process.platform === 'linux').each([
  ['a full disk, which the provider hides', `try { ${FILL} } catch { throw new Error('no') }`, 'The disk is full'],
  ["the provider's own missing module", `await import('no-such-addon')`, 'Install again'],
  [
    'a temporary folder that has gone',
    `(await import('node:fs')).rmSync(storage.root.split('check-')[0], { recursive: true }); throw 1`,
    'temporary folder',
  ],
])('%s is no verdict', async (_name, onCreate, message) => {
  expect(await run(adapterProject({ onCreate }))).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(message),
  })
})

it.each([
  ['koffi', ['run', '--only', `${QUICK}/raw`]],
  ['@mongodb-js/zstd', ['gate', join(repository, 'corpus/v0/tools/session.jsonl'), '--through', 'reference']],
])('a missing %s is no verdict of %j', async (addon, args) => {
  const cwd = scratch({
    'hide.cjs': `const Module = require('node:module'), load = Module._load
      Module._load = (name, ...rest) => load(name === '${addon}' ? './absent.node' : name, ...rest)`,
  })
  const outcome = await cli(args, { cwd, env: { NODE_OPTIONS: `--require ${JSON.stringify(join(cwd, 'hide.cjs'))}` } })
  expect(outcome).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(`native code of ${addon}`) })
})

it.each([
  ['a small heap that runs out is no verdict', 128, { status: 2, stderr: expect.stringContaining('no memory') }],
  ['a provider that fills a large heap fails', 1024, { status: 1, stdout: expect.stringContaining('resource-leak') }],
])('%s', async (_name, megabytes, outcome) => {
  const project = adapterProject({ onCreate: 'for (const kept = []; ; ) kept.push(new Array(1e6).fill(1))' })
  expect(await run(project, { NODE_OPTIONS: `--max-old-space-size=${megabytes}` })).toMatchObject(outcome)
})

it.runIf(process.platform === 'linux').each([
  ['a provider that leaks descriptors fails', `'same'`, 1, 'resource-leak'],
  ['too few descriptors for as many files is no verdict', 'count', 2, 'No file descriptor is left'],
])('%s', (_name, file, status, text) => {
  const onCreate = `const { openSync } = await import('node:fs')
    for (let count = 0; count < 600; count++) openSync('open-' + ${file}, 'w')`
  const command = [process.execPath, binary, 'run', 'adapter.mjs', '--only', `${QUICK}/zstd`]
  const { cwd } = adapterProject({ onCreate })
  const ended = spawnSync('sh', ['-c', 'ulimit -n 512 && exec "$@" 2>&1', 'sh', ...command], { cwd, encoding: 'utf8' })
  expect(ended).toMatchObject({ status, stdout: expect.stringContaining(text) })
})

it('a temporary folder that cannot be used is named', async () => {
  const project = adapterProject()
  const outcome = await run(project, { TMPDIR: join(project.cwd, 'adapter.mjs') })
  expect(outcome).toMatchObject({ status: 2, stderr: expect.stringContaining('Set TMPDIR') })
})

it('a provider that only claims a full disk fails', async () => {
  const onCreate = `throw Object.assign(new Error('full'), { code: 'ENOSPC' })`
  expect((await run(adapterProject({ onCreate }), {}, 'aborts/write/zstd')).status).toBe(1)
})

it.runIf(process.platform === 'linux')("a real error in the adapter's own outage is an injected one", async () => {
  const members = `async failWrites() { try { ${FILL} } catch {}; return () => {} },`
  const { stdout } = await run(adapterProject({ members }), {}, 'failed-writes/**/raw')
  expect(stdout).toContain('not-observable')
})

it('the flock checks need no command', async () => {
  const { stdout } = await run(adapterProject(), { PATH: '' }, 'processes/flock-*/raw')
  expect(stdout).toContain('PASS 2 passed\n')
})

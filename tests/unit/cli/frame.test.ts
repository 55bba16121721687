import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { binary, cli, cliReport } from '../../support/cli.ts'
import { LOGS } from '../../support/reports.ts'
import { scratch } from '../../support/scratch.ts'

const CORPUS = {
  'a/session.jsonl': LOGS.restored,
  'b/session.jsonl': LOGS.unsupported,
  'c/session.jsonl': LOGS.restored,
}
const withConfig = (source: string) => scratch({ ...CORPUS, 'conformance.config.mjs': source })

test('--help names every command, and loads no library but the argument parser', async () => {
  const spy = 'process.on("exit", () => console.error(JSON.stringify(Object.keys(require.cache))))'
  const cwd = scratch({ 'spy.cjs': spy })
  const { status, stdout, stderr } = await cli(['--help'], { cwd, env: { NODE_OPTIONS: '--require ./spy.cjs' } })
  expect(status).toBe(0)
  for (const name of 'run list gate edge release record refresh audit repair migrate verify init merge'.split(' ')) {
    expect(stdout).toMatch(new RegExp(`^  ${name} `, 'm'))
  }
  expect(JSON.parse(stderr).filter((file: string) => /node_modules.(?!commander)/.test(file))).toEqual([])
})

test('exits 0 when nothing failed and 1 when something did, with nothing on standard error', async () => {
  const cwd = scratch(CORPUS)
  expect(await cli(['gate', 'a'], { cwd })).toMatchObject({ status: 0, stderr: '' })
  expect(await cli(['gate'], { cwd })).toMatchObject({ status: 1, stderr: '' })
})

test.each([
  [['gaet'], 'Did you mean gate?'],
  [['gate', '--shard', '3/2'], 'i from 1 to n'],
  [['gate', '--jobs', '1.5'], 'whole number'],
  [['gate', '--only', 'z'], 'Nothing is selected'],
  [['gate', '--baseline', 'none.json'], '--update-baseline creates it'],
  [['gate', '--update-baseline'], 'no baseline to update'],
  [['verify'], 'Nothing to verify'],
  [['merge', 'a/session.jsonl'], 'schema: expected 1'],
])('%j exits 2 with one message', async (args, message) => {
  const { status, stdout, stderr } = await cli(args, { cwd: scratch(CORPUS) })
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' })
  expect(stderr).toContain(message)
  expect(stderr).not.toMatch(/^\s+at /m)
})

describe("a user's module", () => {
  test('cannot print into the JSON report, or keep the process alive', async () => {
    const cwd = withConfig('console.log("hello"); setInterval(() => {}, 1000); export default {}')
    const { status, stdout, stderr } = await cli(['gate', 'a', '--json'], { cwd })
    expect({ status, stderr, command: JSON.parse(stdout).command }).toEqual({
      status: 0,
      stderr: 'hello\n',
      command: 'gate',
    })
  })

  test.each([
    ['exits', 'process.exit(0)', 'before it had a verdict'],
    ['waits for nothing', 'await new Promise(() => {})', 'before it had a verdict'],
    ['throws from a timer', 'await new Promise(() => setTimeout(() => { throw new Error("late") }))', 'error: late\n'],
  ])('that %s does not give a pass', async (_, source, message) => {
    expect(await cli(['gate', 'a'], { cwd: withConfig(source) })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    })
  })

  test.skipIf(process.platform === 'win32')('cannot hold up Ctrl-C, after which nothing is written', async () => {
    const cwd = withConfig('console.error("ready"); await new Promise(() => setInterval(() => {}, 1000))')
    const child = spawn(process.execPath, [binary, 'gate', '--out', 'r.json'], { cwd })
    await once(child.stderr, 'data')
    child.kill('SIGINT')
    expect(await once(child, 'close')).toEqual([130, null])
    expect(existsSync(join(cwd, 'r.json'))).toBe(false)
  })
})

test('a closed pipe is quiet, and costs neither the status nor the files', async () => {
  const cwd = scratch(CORPUS)
  const child = spawn(process.execPath, [binary, 'gate', '--out', 'r.json'], { cwd })
  child.stdout.destroy()
  const [stderr, [status]] = await Promise.all([child.stderr.toArray(), once(child, 'close')])
  expect({ stderr, status, written: existsSync(join(cwd, 'r.json')) }).toEqual({ stderr: [], status: 1, written: true })
})

test('FORCE_COLOR colours a pipe, unless NO_COLOR is set', async () => {
  const cwd = scratch(CORPUS)
  const isColoured = async (env: object) => (await cli(['gate'], { cwd, env })).stdout.includes('\u001b[')
  expect(await isColoured({ FORCE_COLOR: '1', NO_COLOR: undefined })).toBe(true)
  expect(await isColoured({ FORCE_COLOR: '1', NO_COLOR: '1' })).toBe(false)
  expect(await isColoured({ FORCE_COLOR: undefined, NO_COLOR: undefined, CI: 'true' })).toBe(false)
})

test('a baseline is written, holds, and fails the run once its fixture is repaired', async () => {
  const cwd = scratch({ ...CORPUS, 'conformance.config.json': '{"baseline":"known.json"}' })
  expect((await cli(['gate', '--update-baseline'], { cwd })).status).toBe(0)
  expect(JSON.parse(readFileSync(join(cwd, 'known.json'), 'utf8'))).toMatchObject({
    schema: 1,
    entries: [{ id: 'b/session.jsonl', sourceVersion: 0, line: 2 }],
  })
  expect(await cliReport(['gate'], { cwd: join(cwd, 'b') })).toMatchObject({
    status: 0,
    report: { summary: { expected: 1 } },
  })

  writeFileSync(join(cwd, 'b/session.jsonl'), LOGS.restored)
  expect((await cli(['gate'], { cwd })).status).toBe(1)
  expect((await cli(['gate', 'a'], { cwd })).status).toBe(0)
})

test('merge gives the bytes of an unsharded run, and can take a baseline', async () => {
  const cwd = scratch(CORPUS)
  for (const index of [1, 2])
    await cli(['gate', '--target=3', '--shard', `${index}/2`, '--out', `shards/${index}/r.json`], { cwd })
  expect(await cli(['merge', 'shards', '--json'], { cwd })).toEqual(
    await cli(['gate', '--jobs', '1', '--target=3', '--json'], { cwd }),
  )
  expect((await cli(['merge', 'shards/*/r.json', '--baseline', 'b.json', '--update-baseline'], { cwd })).status).toBe(0)
  expect(await cli(['merge', 'shards/1'], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('2/2 is missing'),
  })
})

test('a report file has the command that the terminal shows', async () => {
  const cwd = scratch({ 'session.jsonl': '{' })
  const { stdout } = await cli(['gate', '--out', 'report.md'], { cwd })
  expect(stdout).toContain(binary)
  expect(readFileSync(join(cwd, 'report.md'), 'utf8')).toContain(`${binary} gate --only session.jsonl`)
})

describe('an output', () => {
  test.each([
    [['--out', 'a/session.jsonl'], 'it is a session log'],
    [['--reporter', 'junit=store/junit.xml'], 'inside the session store'],
    [['--baseline', 'store/known.json', '--update-baseline'], 'inside the session store'],
    [['--baseline', 'known.json', '--out', 'known.json'], 'this command reads'],
    [['--baseline', 'new.json', '--update-baseline', '--out', 'new.json'], 'two outputs'],
    [['--reporter', 'junit=r', '--reporter', 'json=./r'], 'two outputs'],
  ])('%j is refused before the job runs', async (args, message) => {
    const known = '{"schema":1,"entries":[]}'
    const cwd = scratch({ ...CORPUS, 'store/--p--/s/session.jsonl': LOGS.restored, 'known.json': known })
    expect(await cli(['gate', 'a', ...args], { cwd })).toEqual({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining(message),
    })
    expect(readFileSync(join(cwd, 'a/session.jsonl'), 'utf8')).toBe(LOGS.restored)
  })

  test("is added to what the step's job summary holds", async () => {
    const cwd = scratch({ ...CORPUS, summary: 'Built.' })
    const file = join(cwd, 'summary')
    await cli(['gate', 'a', '--reporter', `markdown=${file}`], { cwd, env: { GITHUB_STEP_SUMMARY: file } })
    expect(readFileSync(file, 'utf8')).toMatch(/^Built\.\n\n## PASS/)
  })
})

test('--only refuses a pattern that matches nothing beside one that does, and takes brackets as they are', async () => {
  const cwd = scratch({ ...CORPUS, '[ab]/session.jsonl': LOGS.restored })
  expect(await cli(['gate', '--only', 'a', '--only', 'z'], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no id matches z.'),
  })
  const { report } = await cliReport(['gate', '--only', '[ab]/session.jsonl'], { cwd })
  expect(report.results).toMatchObject([{ id: '[ab]/session.jsonl' }])
})

// A user's code that loops or never settles is stopped by the timeout, and cannot hold up a signal.

import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { describe, expect, test } from 'vitest'
import { CannotRunError } from '../../../src/base/job.ts'
import { gate } from '../../../src/jobs/gate/gate.ts'
import { toLines } from '../../../src/logs/bytes/encode.ts'
import { loadConfig } from '../../../src/project/config/load.ts'
import { NothingSelectedError } from '../../../src/report/selection.ts'
import { adapterProject } from '../../support/adapter-project.ts'
import { checkoutFiles, edgeFolder } from '../../support/checkout.ts'
import { binary, cli } from '../../support/cli.ts'
import { project } from '../../support/project.ts'
import { complete, header, log, turn } from '../jobs/gate/logs.ts'

const LOG = log()
const ANNOUNCE = `import { writeSync } from 'node:fs'\nconst announce = () => writeSync(2, 'stuck')\n`
const LOOP = 'announce(); for (;;);'
const WAIT = 'announce(); await new Promise(() => setInterval(() => {}, 1000))'
/** Long enough for a sound module to load on a busy machine. */
const TIMEOUT = 3000

const catalogThat = (onRow: string) => `${ANNOUNCE}
  import { catalogFor, referenceCatalog } from 'dsh-session-conformance'
  const { createScan, ...ours } = catalogFor(referenceCatalog(), [])
  export const sessionFormatCatalog = { ...ours, createRestore(header, options) {
    const restore = ours.createRestore(header, options)
    return { header: restore.header, finish: () => restore.finish(), decodeRow(row) { ${onRow}; restore.decodeRow(row) } }
  } }`

const LOOPING_EDGE = `${ANNOUNCE}
  import { referenceEdge } from 'dsh-session-conformance'
  const { createMigration, ...edge } = referenceEdge(3)
  export default { ...edge, targetRestorer() { ${LOOP} } }`

const withFiles = (files: Record<string, string>) => project([], { 'a/session.jsonl': LOG, ...files })

const HANGS = {
  'a catalog that loops on a row': {
    files: { 'c.mjs': catalogThat(LOOP) },
    args: ['gate', '--catalog', './c.mjs'],
    signal: 'SIGTERM',
    message: /The catalog \.\/c\.mjs made no progress for 3000 ms on a\/session\.jsonl/,
  },
  'a catalog that loops while it is imported': {
    files: { 'c.mjs': `${ANNOUNCE}await 0; ${LOOP}` },
    args: ['gate', '--catalog', './c.mjs'],
    signal: 'SIGHUP',
    message: /The catalog c\.mjs made no progress/,
  },
  'a catalog that never finishes loading': {
    files: { 'c.mjs': ANNOUNCE + WAIT },
    args: ['gate', '--catalog', './c.mjs'],
    signal: 'SIGINT',
    message: /The catalog c\.mjs made no progress/,
  },
  'an edge that loops': {
    files: { 'e.mjs': LOOPING_EDGE },
    args: ['edge', './e.mjs', '--only', 'history'],
    signal: 'SIGTERM',
    message: /The edge made no progress for 3000 ms on (the law history|our logs), with /,
  },
  'a config that is a promise and never settles': {
    files: { 'conformance.config.mjs': `${ANNOUNCE}export default (async () => { ${WAIT} })()` },
    args: ['gate'],
    signal: 'SIGTERM',
    message: /The config conformance\.config\.mjs made no progress/,
  },
  'a catalog that loops in a getter, outside any call': {
    files: { 'c.mjs': catalogThat('').replace('header: restore.header', `get header() { ${LOOP} }`) },
    args: ['gate', '--catalog', './c.mjs'],
    signal: 'SIGTERM',
    message: /A loaded module made no progress for 10000 ms on a\/session\.jsonl/,
  },
  'a catalog that is blocked in a system call': {
    files: { 'c.mjs': `${ANNOUNCE}announce(); (await import('node:fs')).readSync(0, Buffer.alloc(1))` },
    args: ['gate', '--catalog', './c.mjs'],
    signal: 'SIGINT',
    message: /The catalog c\.mjs made no progress/,
  },
  'a config that loops, in verify': {
    files: { 'conformance.config.mjs': ANNOUNCE + LOOP },
    args: ['verify'],
    signal: 'SIGTERM',
    message: /The config conformance\.config\.mjs made no progress/,
  },
  "a checkout's source that loops": {
    files: { ...checkoutFiles(), [`${edgeFolder(0)}/src/index.ts`]: ANNOUNCE + LOOP },
    args: ['release'],
    signal: 'SIGTERM',
    message: /The source .*v0-to-v1.src.index\.ts made no progress/,
  },
} as const

describe.each(Object.entries(HANGS))('%s', (_, { files, args, signal, message }) => {
  test('meets the timeout, and is named', async () => {
    const { status, stderr } = await cli([...args, '--timeout', `${TIMEOUT}`], { cwd: withFiles(files) })
    expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringMatching(message) })
  })

  test.skipIf(process.platform === 'win32')(`ends on ${signal}, with no report`, async () => {
    const cwd = withFiles(files)
    const child = spawn(process.execPath, [binary, ...args, '--timeout', '600000', '--out', 'r.json'], { cwd })
    expect(String(await once(child.stderr, 'readable').then(() => child.stderr.read()))).toBe('stuck')
    child.kill(signal)
    expect(await once(child, 'close')).toEqual([{ SIGHUP: 129, SIGINT: 130, SIGTERM: 143 }[signal], null])
    expect(existsSync(join(cwd, 'r.json'))).toBe(false)
  })
})

test.each([[['refresh', 'a']], [['record', 'a/session.jsonl', 'b']]])(
  '%j names the log that a catalog loops on',
  async (args) => {
    const stored = toLines([header(0, { id: 's1', cwd: '/srv' }), ...complete(turn())])
    const cwd = withFiles({ 'c.mjs': catalogThat(LOOP), 'a/session.jsonl': stored })
    const { status, stderr } = await cli([...args, '--catalog', './c.mjs', '--timeout', `${TIMEOUT}`], { cwd })
    expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining('ms on a/session.jsonl.') })
  },
)

test('a catalog that loops beside a provider leaves nothing set up', async () => {
  const members = `setup() { log('setup') }, teardown() { log('teardown') },`
  const catalog = catalogThat(`if (header.id === 'loops') { ${LOOP} }`)
  const files = { 'c.mjs': catalog, 'a/session.jsonl': LOG, 'b/session.jsonl': log(0, undefined, { id: 'loops' }) }
  const { cwd, logged } = adapterProject({ members, files })
  const judging = gate({ cwd, catalog: './c.mjs', through: './adapter.mjs', timeoutMs: TIMEOUT })
  await expect(judging).rejects.toThrow('on b/session.jsonl')
  expect(logged()).toEqual([])
})

test('a catalog that is slow but gets on outlasts the timeout', async () => {
  const pause = `Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ${TIMEOUT * 0.6})`
  const cwd = withFiles({ 'c.mjs': catalogThat(pause) })
  const report = await gate({ cwd, catalog: './c.mjs', timeoutMs: TIMEOUT })
  expect(report.results).toMatchObject([{ status: 'passed', details: { events: 2 } }])
})

test('a catalog that loops only in one of the threads that share the fixtures is stopped too', async () => {
  const onRow = `if (!isFirst) for (;;); Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50)`
  const fixtures = Array.from({ length: 100 }, (_, index) => [`b/${index}/session.jsonl`, LOG])
  const source = `import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads'
    const isFirst = !getEnvironmentData('loaded'); setEnvironmentData('loaded', true)\n${catalogThat(onRow)}`
  const cwd = withFiles({ ...Object.fromEntries(fixtures), 'c.mjs': source })
  await expect(gate({ cwd, catalog: './c.mjs', jobs: 2, timeoutMs: TIMEOUT })).rejects.toThrow(
    /no progress .* on b\/\d+/,
  )
})

test('a library call gets the timeout, its errors keep their classes, and the next call works', async () => {
  const cwd = withFiles({ 'conformance.config.mjs': 'for (;;);', 'c.mjs': catalogThat('') })
  await expect(loadConfig(cwd, undefined, { timeoutMs: 200 })).rejects.toThrow(CannotRunError)
  await expect(gate({ cwd, catalog: './c.mjs', only: ['z'] })).rejects.toThrow(NothingSelectedError)
  const seen: string[] = []
  await gate({ cwd, catalog: './c.mjs', onProgress: ({ id }) => seen.push(id) })
  expect(seen).toEqual(['a/session.jsonl'])
})

test('a program that is given on the command line can call a job, and then ends', async () => {
  const program = `import { gate } from 'dsh-session-conformance'
    console.log(String((await gate({ catalog: './c.mjs' })).summary.passed))`
  const cwd = withFiles({ 'c.mjs': catalogThat('') })
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', program], { cwd })
  expect(stdout).toBe('1\n')
})

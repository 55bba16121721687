// Input that is meant to exhaust us, through the built command line: each file gets a finding, and the run goes on.

import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { toLines } from '../../../src/logs/bytes/encode.ts'
import { encodeFrame } from '../../../src/logs/bytes/zstd.ts'
import type { Report } from '../../../src/report/model.ts'
import { binary, cliReport } from '../../support/cli.ts'
import { scratch } from '../../support/scratch.ts'
import { chatLog, logOf } from '../../support/stores.ts'

const isWindows = process.platform === 'win32'
const MOST_MEGABYTES = 500

const headerOf = (id: string) => toLines([logOf(0, [], { id }).header])

function soundLog(id: string) {
  const { header, rows } = chatLog(0, { id })
  return toLines([header, ...rows])
}

/** 65,536 blocks that each repeat one byte 131,072 times. */
function frameOfZeros() {
  const blocks = Buffer.alloc(4 * 2 ** 16, Buffer.from([0x02, 0x00, 0x10, 0x00]))
  blocks[blocks.length - 4]! |= 1
  return Buffer.concat([Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x00, 0x58]), blocks])
}

/** The verdict and first code of each session, by its id, once it is known that memory stayed bounded. */
async function outcomes(cwd: string, ...args: string[]) {
  const meter = scratch({
    'meter.cjs': `process.on('exit', () => require('fs').writeFileSync(__dirname + '/peak', '' + process.resourceUsage().maxRSS))`,
  })
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(join(meter, 'meter.cjs'))}` }
  const { status, report } = await cliReport([...args, '--target', '4'], { cwd, env })
  expect(status).toBe(1)
  expect(Number(readFileSync(join(meter, 'peak'), 'utf8')) / 1024).toBeLessThan(MOST_MEGABYTES)
  return Object.fromEntries(
    (report as Report).results.map(({ id, details, findings }) => [
      id.split('/')[1],
      [details.verdict ?? details.state, findings[0]?.code].filter(Boolean).join(' '),
    ]),
  )
}

describe.each([
  { command: 'gate', sound: 'restored', broken: 'malformed' },
  { command: 'audit', sound: 'migration-required', broken: 'damaged' },
])('$command', ({ command, sound, broken }) => {
  test('refuses an 8 GB frame of zeros as past a limit', async () => {
    const files = {
      '--srv--/zeros/session.jsonl.zstd': Buffer.concat([await encodeFrame(headerOf('zeros')), frameOfZeros()]),
      '--srv--/sound/session.jsonl.zstd': await encodeFrame(headerOf('sound')),
    }
    const paths = command === 'gate' ? Object.keys(files).map((path) => `./${path}`) : ['.']
    expect(await outcomes(scratch(files), command, ...paths)).toEqual({ zeros: 'not-judged frame-size-limit', sound })
  })

  test('refuses two million nested arrays, an endless range and a line of 1 GB', async () => {
    const row = (type: string, more: object) => toLines([{ type, seq: 0, time: 0, data: { turn: 1 }, ...more }])
    const cwd = scratch({
      '--srv--/nested/session.jsonl': `${headerOf('nested')}${'['.repeat(2e6)}${']'.repeat(2e6)}\n`,
      '--srv--/range/session.jsonl':
        headerOf('range') +
        row('turn/start', { sourceEventSeqs: [[0, 9007199254740990]] }) +
        row('turn/end', { seq: 1, data: { turn: 1, reason: { kind: 'completed' } } }),
      '--srv--/line/session.jsonl': headerOf('line'),
      '--srv--/sound/session.jsonl': soundLog('sound'),
    })
    truncateSync(join(cwd, '--srv--/line/session.jsonl'), 1e9)
    expect(await outcomes(cwd, command, '.')).toEqual({
      nested: 'not-judged nesting-limit',
      range: `${broken} invalid-seq-list`,
      line: 'not-judged line-size-limit',
      sound,
    })
  })

  test('judges a million lines that are no JSON, and half a million events of an unknown type', async () => {
    const unknown = Array.from({ length: 5e5 }, (_, seq) => ({ type: 'acme/note', seq, time: 0, data: {} }))
    const turnEnd = { type: 'turn/end', seq: 0, time: 0, data: { turn: 1, reason: { kind: 'completed' } } }
    const cwd = scratch({
      '--srv--/junk/session.jsonl': headerOf('junk') + 'x\n'.repeat(1e6) + toLines([turnEnd]),
      '--srv--/early/session.jsonl': headerOf('early') + toLines(unknown),
      '--srv--/late/session.v4.jsonl': toLines([logOf(4, [], { id: 'late' }).header]) + toLines(unknown),
    })
    expect(await outcomes(cwd, command, '.', '--jobs', '1')).toEqual({
      junk: `${broken} invalid-json`,
      early: 'unsupported unknown-event-type',
      late: 'unsupported unknown-event-type',
    })
  })

  test.skipIf(isWindows)('neither waits for a pipe nor follows a link cycle', async () => {
    const cwd = scratch({ '--srv--/sound/session.jsonl': soundLog('sound') })
    mkdirSync(join(cwd, '--srv--/pipe'))
    execFileSync('mkfifo', [join(cwd, '--srv--/pipe/session.jsonl')])
    symlinkSync('..', join(cwd, '--srv--/sound/above'))
    symlinkSync('itself', join(cwd, '--srv--/sound/itself'))
    expect(await outcomes(cwd, command, '.')).toEqual({ pipe: 'not-judged not-a-regular-file', sound })
  })

  test.skipIf(isWindows)('ends at Ctrl-C, however many threads are at work, and writes no report', async () => {
    const ids = Array.from({ length: 1000 }, (_, index) => `s${index}`)
    const cwd = scratch({
      ...Object.fromEntries(ids.map((id) => [`store/--srv--/${id}/session.jsonl`, headerOf(id)])),
      // A worker never comes back from this catalog, so the run can end only by being interrupted.
      'catalog.mjs': `
        import { writeSync } from 'node:fs'
        import { isMainThread } from 'node:worker_threads'
        import { referenceCatalog } from 'dsh-session-conformance'
        const catalog = referenceCatalog(3).sessionFormatCatalog
        export const sessionFormatCatalog = { ...catalog, parts: undefined, createScan(...args) {
          if (!isMainThread) for (writeSync(2, 'busy');;);
          Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100)
          return catalog.createScan(...args)
        } }`,
    })
    await interrupt(cwd, [command, 'store', '--catalog', './catalog.mjs', '--jobs', '2', '--out', 'report.json'])
    expect(existsSync(join(cwd, 'report.json'))).toBe(false)
  })
})

test.skipIf(isWindows)('Ctrl-C during gate --through leaves no scratch directory', async () => {
  const temporary = scratch()
  const cwd = scratch({
    'session.jsonl': soundLog('s'),
    'adapter.mjs': `
      import { referenceAdapter } from 'dsh-session-conformance/adapters'
      import { writeFileSync } from 'node:fs'
      export default { ...referenceAdapter(), mount: () => new Promise(() => writeFileSync('busy', '')) }`,
  })
  const env = { ...process.env, TMPDIR: temporary }
  const child = spawn(process.execPath, [binary, 'gate', '--through', './adapter.mjs'], { cwd, env })
  await expect.poll(() => existsSync(join(cwd, 'busy')), { timeout: 60_000 }).toBe(true)
  child.kill('SIGINT')
  expect(await once(child, 'close')).toEqual([130, null])
  expect(readdirSync(temporary).filter((name) => name.startsWith('dsh-'))).toEqual([])
})

test.skipIf(isWindows).for([
  ['record', 'first/session.jsonl', 'recorded'],
  ['refresh', 'first', 'second'],
])('Ctrl-C stops %s before it writes more', async (args) => {
  const cwd = scratch({
    'first/session.jsonl': soundLog('s'),
    'second/session.jsonl': soundLog('s'),
    'catalog.mjs': `
      import { referenceCatalog } from 'dsh-session-conformance'
      const catalog = referenceCatalog(3).sessionFormatCatalog
      export const sessionFormatCatalog = { ...catalog, createScan(...args) {
        process.kill(process.pid, 'SIGINT')
        return catalog.createScan(...args)
      } }`,
  })
  const child = spawn(process.execPath, [binary, ...args, '--catalog', './catalog.mjs'], { cwd })
  expect(await once(child, 'close')).toEqual([130, null])
  expect([existsSync(join(cwd, 'recorded')), readdirSync(join(cwd, 'second'))]).toEqual([false, ['session.jsonl']])
})

/** Presses Ctrl-C once the command has said that it is busy. */
async function interrupt(cwd: string, args: string[]) {
  const child = spawn(process.execPath, [binary, ...args], { cwd })
  expect(String(await once(child.stderr, 'data'))).toContain('busy')
  child.kill('SIGINT')
  expect(await once(child, 'close')).toEqual([130, null])
}

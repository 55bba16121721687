// A log, a folder or a zip, as someone on Windows sends it.

import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { zipSync } from 'fflate'
import { expect, onTestFinished, test, vi } from 'vitest'
import { audit } from '../../../../src/jobs/audit/audit.ts'
import { migrate } from '../../../../src/jobs/migrate/migrate.ts'
import { toLines } from '../../../../src/logs/bytes/encode.ts'
import { cliReport } from '../../../support/cli.ts'
import { scratch } from '../../../support/scratch.ts'
import { createStore, logOf, turn } from '../../../support/stores.ts'

const cwd = 'C:\\Code'
const UNKNOWN = { type: 'acme/note', seq: 2, time: 1, data: {} }
const bytesOf = ({ header, rows }) => Buffer.from(toLines([header, ...rows]))
const SOUND = bytesOf(logOf(4, turn(1), { cwd }))
const FAULTY = bytesOf(logOf(4, [...turn(1), UNKNOWN], { cwd, id: 'child', origin: 'subagent', parentSession: 's' }))
const EXPORT = {
  'session.v4.jsonl': SOUND,
  'subagents/child/session.v4.jsonl': FAULTY,
  'files/a/session.jsonl': FAULTY,
}
const OPENS = [true, 'windows-session']
const REFUSED = [false, 'unknown-event-type', 'windows-session']
const below = (folder, files) =>
  Object.fromEntries(Object.keys(files).map((name) => [`${folder}/${name}`, files[name]]))
const zipped = (files) => join(scratch({ 'sent.zip': zipSync(files) }), 'sent.zip')

async function gists(root, options = {}) {
  const { results } = await audit({ root, target: 4, ...options })
  return Object.fromEntries(
    results.map(({ id, details, findings }) => [id, [details.opens, ...findings.map(({ code }) => code)]]),
  )
}

test.each(['session.v4.jsonl', 'session.v4 (1).jsonl', 'log.txt'])(
  'one log named %s shows its real fault',
  async (name) => {
    const path = join(scratch({ [name]: FAULTY.toString().replaceAll('\n', '\r\n'), 'other.jsonl': SOUND }), name)
    const { results } = await audit({ root: path, target: 4 })
    expect(results).toMatchObject([{ id: name, findings: [{ code: 'unknown-event-type', file: name, line: 4 }, {}] }])
  },
)

test('a renamed log is read by its content, and a misnamed generation by its name', async () => {
  const compressed = readFileSync(await createStore('zstd').plant(logOf(3, turn(1), { cwd })))
  const files = {
    'a.bin': compressed,
    'session-cut.jsonl.zstd': 'junk',
    'b/session.v3.jsonl': SOUND,
    'notes.txt': 'hello',
  }
  expect(await gists(join(scratch(below('sent', files)), 'sent'))).toEqual({
    'sent/a.bin': OPENS,
    'sent/b': [false, 'name-version-mismatch', 'windows-session'],
    'sent/session-cut.jsonl.zstd': [false, 'invalid-frame'],
  })
})

test('an export is judged with its children and without its attachments, zipped or not', async () => {
  const wrapped = { out: OPENS, 'out/subagents/child': REFUSED }
  expect(await gists(join(scratch(below('out', EXPORT)), 'out'))).toEqual(wrapped)
  expect(await gists(zipped({ ...below('out', EXPORT), '__MACOSX/out/._session.v4.jsonl': SOUND }))).toEqual(wrapped)
  const backslashed = Object.fromEntries(
    Object.entries(EXPORT).map(([name, bytes]) => [name.replaceAll('/', '\\'), bytes]),
  )
  expect(await gists(zipped(backslashed))).toEqual({ 'session.v4.jsonl': OPENS, 'subagents/child': REFUSED })
})

test("a store's root is judged for the platform, and one session of it for its writer", async () => {
  const root = scratch({ '--C-Code--/s/session.v4.jsonl': SOUND, '--C-Code--/child/session.v4.jsonl': FAULTY })
  expect(await gists(root, { platform: 'linux' })).toEqual({
    '--C-Code--/s': [false, 'other-platform'],
    '--C-Code--/child': [false, 'other-platform', 'unknown-event-type'],
  })
  expect((await gists(root))['--C-Code--/s'][0]).toBe(process.platform === 'win32')
  expect(await gists(join(root, '--C-Code--/s'))).toEqual({ '--C-Code--/s': OPENS })
  const { report } = await cliReport(['audit', root, '--target', '4', '--platform', 'windows'])
  expect(report.results.map(({ details }) => [details.listed, details.opens])).toEqual([
    [true, false],
    [true, true],
  ])
})

test('a project among downloads is not blamed for the folders beside it', async () => {
  const downloads = scratch({ '--C-Code--/s/session.v4.jsonl': SOUND, 'data/prices.jsonl': '{}' })
  expect(await gists(join(downloads, '--C-Code--'))).toEqual({ '--C-Code--/s': OPENS })
})

test('a zipped store keeps the faults of a store', async () => {
  const store = { 'sessions/--C-Code--/s/session.v4.jsonl': SOUND }
  const id = 'sessions/--C-Code--/s'
  expect(await gists(zipped(store))).toEqual({ [id]: OPENS })
  expect((await gists(zipped({ ...store, 'sessions/--C-Code--/x.jsonl': SOUND })))[id]).toContain('blocked-by-store')
  expect((await gists(zipped({ ...store, 'sessions/--D--/s/session.v4.jsonl': SOUND })))['sessions/--D--/s']).toContain(
    'misplaced-log',
  )
  expect((await gists(zipped({ ...store, 'sessions/.segments/sessions.sqlite': SOUND })))[id]).toContain('in-database')
})

const whole = Buffer.from(zipSync({ 'session.v4.jsonl': SOUND }, { level: 0 }))

test.for([
  ['cut short', whole.subarray(0, -30), 'Cannot read the zip'],
  ['damaged', Buffer.from(whole.toString('latin1').replace('turn/end', 'turn/enD'), 'latin1'), 'checksum'],
  ['too large', zipSync({ 'session.jsonl': Buffer.alloc(2000) }), '--max-frame-bytes'],
  ['naming a path outside itself', zipSync({ '../session.v4.jsonl': SOUND }), 'invalid relative path'],
  ['without a log', zipSync({ 'notes.txt': SOUND }), 'No sessions were found'],
] as const)('a zip that is %s gets no verdict, and leaves no file', async ([, bytes, message]) => {
  const [root, temporary] = [join(scratch({ 'a.zip': bytes }), 'a.zip'), scratch()]
  vi.stubEnv('TMPDIR', temporary)
  onTestFinished(() => void vi.unstubAllEnvs())
  await expect(gists(root, { limits: { maxFrameBytes: 1000 } })).rejects.toThrow(message)
  expect(readdirSync(temporary)).toEqual([])
})

test('migrate takes nothing that is outside a store', async () => {
  await expect(migrate({ root: scratch(EXPORT), through: 'reference', target: 4 })).rejects.toThrow('No sessions')
})

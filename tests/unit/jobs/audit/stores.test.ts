// What a store, its host and its volume do to sound logs.

import { execFileSync } from 'node:child_process'
import {
  chmodSync,
  cpSync,
  mkdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs'
import fs from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { referenceCatalog } from '../../../../src/formats/reference.ts'
import { audit } from '../../../../src/jobs/audit/audit.ts'
import { hasHardLinks } from '../../../../src/jobs/audit/volume.ts'
import { migrate } from '../../../../src/jobs/migrate/migrate.ts'
import { record } from '../../../../src/jobs/record/record.ts'
import { findDatabase } from '../../../../src/logs/bytes/database.ts'
import { repository } from '../../../support/cli.ts'
import { scratch } from '../../../support/scratch.ts'
import { chatLog, createStore, logOf, snapshotTree, turn } from '../../../support/stores.ts'

vi.mock('../../../../src/jobs/audit/volume.ts', { spy: true })

const folder = join(repository, 'tests/fixtures/field-cases-v4')
const OURS = { through: 'reference', target: 4 } as const
const codesOf = ({ results }) =>
  Object.fromEntries(results.map(({ id, findings }) => [basename(id), findings.map(({ code }) => code)]))

/** Permissions do not bind the superuser, so a child process gives that up once it has loaded the audit. */
function auditWithModes(source, modes: Record<string, string>) {
  const root = scratch()
  cpSync(source, root, { recursive: true })
  execFileSync('chmod', ['-R', 'a+rwX', root])
  const script = `
    const { audit } = await import(${JSON.stringify(pathToFileURL(join(repository, 'dist/src/index.js')))})
    const run = () => audit({ root: process.argv[1], target: 4, jobs: 1 })
    await run()
    if (process.geteuid() === 0) process.setuid(65534)
    console.log(JSON.stringify(await run()))`
  for (const [path, mode] of Object.entries(modes)) chmodSync(join(root, path), mode)
  try {
    return JSON.parse(execFileSync(process.execPath, ['--input-type=module', '-e', script, root], { encoding: 'utf8' }))
  } finally {
    for (const path of Object.keys(modes)) chmodSync(join(root, path), 0o700)
  }
}

test.each([
  ['id-probe-file-in-other-project', 'lookup-fails'],
  ['id-probe-jsonl-directory', 'lookup-fails'],
  ['lock-is-directory', 'not-writable'],
  ['newer-header-with-retired-field', 'retired-header-field'],
  ['torn-frame-bad-content-size', 'torn-tail'],
  ['unreadable-directory', 'unreadable'],
  ['unreadable-log', 'unreadable'],
  ['unwritable-session', 'not-writable'],
  ['v4-repair-script-one-frame', 'first-frame-not-header'],
  ['v4-synced-copy-from-windows', 'duplicate-session-id'],
  ['v4-windows-log-in-linux-store', 'other-platform'],
  ['v4-zero-filled-tail', 'invalid-frame'],
  ['zstd-length-hides-later-frames', 'hidden-rows'],
])('the field case %s gets its verdict, and %s', async (name, code) => {
  const root = join(folder, name)
  const expected = JSON.parse(readFileSync(join(root, 'case.json'), 'utf8'))
  const { opens, resumes = opens, breaksListing = false, modes } = expected

  const { results } = modes ? auditWithModes(root, modes) : await audit({ root, target: 4, platform: 'linux' })

  const subject =
    results.find(({ id }) => id.endsWith('/session-a')) ?? results.find(({ findings }) => findings.length > 0)
  expect(subject).toMatchObject({ status: resumes ? 'passed' : 'failed', details: { opens, resumes } })
  if (opens) expect(subject.details.events).toBe(6)
  expect(results.some(({ details }) => details.breaksListing)).toBe(breaksListing)
  const found = results.flatMap(({ findings }) => findings).filter((finding) => finding.code === code)
  expect(found).not.toEqual([])
  for (const { line, mentions } of expected.findings) {
    const message = expect.stringMatching(new RegExp(mentions, 'i'))
    expect(found).toContainEqual(expect.objectContaining({ message, ...(line && { line }) }))
  }
})

test.for([
  [4, 'session.v4.jsonl', '444', false],
  [4, 'session.lock', '444', false],
  [4, '.', '555', true],
  [3, 'session.v3.jsonl', '444', true],
  [3, '.', '555', false],
] as const)('a v%i session with a lock file and %s at %s resumes: %s', async ([version, name, mode, resumes]) => {
  const store = createStore()
  await store.plant(logOf(version))
  writeFileSync(join(store.directory, 'session.lock'), '')
  const { results } = auditWithModes(store.root, { [`--srv--/s/${name}`]: mode })
  expect(results[0].details).toMatchObject({ opens: true, resumes })
})

test('the search for an id fails on a looping link and a long name, but not on a dangling link or an empty folder', async () => {
  const store = createStore()
  const long = 'x'.repeat(245)
  for (const id of ['loop', 'dangling', 'empty', long]) await store.plant(logOf(4, turn(1), { id }))
  mkdirSync(join(store.root, '--other--/empty'), { recursive: true })
  symlinkSync('loop', join(store.root, '--other--/loop'))
  symlinkSync('gone', join(store.root, '--other--/dangling.jsonl'))
  const codes = codesOf(await audit({ root: store.root, target: 4, only: ['--srv--/*'] }))
  expect(codes).toEqual({ loop: ['lookup-fails'], dangling: [], empty: [], [long]: ['lookup-fails'] })
})

test("a sync tool's copies of a log and of a directory are named as such", async () => {
  const store = createStore()
  const log = await store.plant(logOf(4))
  cpSync(store.directory, `${store.directory} (conflicted copy)`, { recursive: true })
  cpSync(log, log.replace('.jsonl', '.sync-conflict-20260101-ABC.jsonl'))
  const report = await audit({ root: store.root, target: 4 })
  expect(codesOf(report)).toEqual({ s: ['log-passed-over'], 's (conflicted copy)': ['misplaced-log', 'conflict-copy'] })
  expect(report.results[0].findings[0].message).toContain('conflict copy')
})

test.runIf(process.platform === 'linux')('a lock is named while it is held, also by a dry run', async () => {
  const store = createStore()
  await store.plant(logOf(3))
  const catalog = referenceCatalog(3)
  const handle = await store.mount({ catalog }).open('s', 'write')
  expect(codesOf(await audit({ root: store.root, target: 4 }))).toEqual({ s: ['session-held'] })
  expect((await migrate({ root: store.root, ...OURS, dryRun: true })).results[0].details.outcome).toBe('held')
  await handle.close()
  expect(codesOf(await audit({ root: store.root, target: 4 }))).toEqual({ s: [] })
})

describe('hard links', () => {
  const forbidden = Object.assign(new Error('no'), { code: 'EPERM' })

  /** A volume refuses only a new name. A sandbox refuses every call. */
  async function migrateOn({ known, refuser, isApart }: any, dryRun = true) {
    const store = createStore()
    await store.plant(logOf(3))
    vi.mocked(hasHardLinks).mockReturnValue(known)
    const { link, stat } = fs
    const spies = [
      vi
        .spyOn(fs, 'link')
        .mockImplementation((from, to) =>
          refuser === 'sandbox' || (refuser && from !== to) ? Promise.reject(forbidden) : link(from, to),
        ),
      vi
        .spyOn(fs, 'stat')
        .mockImplementation(((path, options) =>
          isApart && path === tmpdir() ? Promise.resolve({ dev: -1 }) : stat(path, options)) as any),
    ]
    onTestFinished(() => {
      for (const spy of spies) spy.mockRestore()
      vi.mocked(hasHardLinks).mockReset()
    })
    utimesSync(store.root, 0, 0)
    const report = await migrate({ root: store.root, ...OURS, dryRun })
    return { report, isRootTouched: statSync(store.root).mtimeMs !== 0 }
  }

  test.for([
    ['is of a kind that has none', { known: false }, 'failed', false],
    ['is in a sandbox that forbids the call', { known: true, refuser: 'sandbox' }, 'failed', false],
    ['is of an unknown kind, and refuses a trial', { refuser: 'volume' }, 'failed', false],
    ['is of an unknown kind, and passes a trial', {}, 'would-publish', false],
    ['has no place for a trial', { refuser: 'volume', isApart: true }, 'would-publish', true],
  ] as const)('a dry run leaves the store alone on a volume that %s', async ([, volume, outcome, isUnforeseen]) => {
    const { report, isRootTouched } = await migrateOn(volume)
    expect([report.results[0].details.outcome, codesOf(report).s, isRootTouched]).toEqual([
      outcome,
      outcome === 'failed' ? ['no-hard-links'] : [],
      false,
    ])
    expect(report.subject.description?.includes('not foreseen')).toBe(isUnforeseen)
  })

  test('a real run tries them in the root', async () => {
    const { report, isRootTouched } = await migrateOn({ isApart: true }, false)
    expect([report.results[0].details.outcome, isRootTouched]).toEqual(['published', true])
  })
})

describe('a SQLite store', () => {
  const pointer = (digit) => `.segments/${digit.repeat(64)}.json`
  async function rootWithDatabase(files = {}) {
    const root = scratch({
      '.segments/sessions.sqlite': '',
      [pointer('a')]: '{"id":"stale"}',
      [pointer('b')]: '{"id":"native"}',
      [pointer('c')]: '{"id":"un/placed"}',
      [pointer('d')]: '{"id":',
      [pointer('e')]: '{"id":1}',
      [`${pointer('f')}/keep`]: '',
      '--srv--/native/session.lock': '',
      ...files,
    })
    const store = createStore()
    await store.plant(chatLog(4, { id: 'stale' }))
    await store.plant(chatLog(3, { id: 'no-pointer' }))
    cpSync(store.root, root, { recursive: true })
    return root
  }
  const names = ['no-pointer', 'stale', 'native', 'un~002Fplaced', 'sessions.sqlite']

  test.for([audit, (options) => migrate({ ...options, ...OURS })])(
    'leaves every session unjudged and unchanged (%#)',
    async (job) => {
      const root = await rootWithDatabase({ '--srv--/stale/session.migration.a.jsonl.tmp': '' })
      const before = snapshotTree(root)
      const report = await job({ root, target: 4 })
      expect(codesOf(report)).toEqual(Object.fromEntries(names.map((name) => [name, ['in-database']])))
      expect([report.summary.failed, snapshotTree(root)]).toEqual([names.length, before])
    },
  )

  test('is noticed from one session or log, by audit and by record', async () => {
    const root = await rootWithDatabase()
    const paths = ['--srv--/stale', '--srv--/stale/session.v4.jsonl'].map((path) => join(root, path))
    for (const path of paths)
      expect(codesOf(await audit({ root: path, target: 4 }))).toEqual({ stale: ['in-database'] })
    for (const session of [...paths, 'stale', 'native']) {
      await expect(record({ session, root, scenario: scratch(), target: 4 })).rejects.toThrow('was not judged')
    }
  })

  test('that was set aside is named, and a folder without its files is none', async () => {
    const root = await rootWithDatabase()
    renameSync(join(root, '.segments/sessions.sqlite'), join(root, '.segments/sessions.sqlite.unreadable-1'))
    expect(codesOf(await audit({ root, target: 4 }))['sessions.sqlite']).toEqual(['in-database', 'database-set-aside'])
    expect(findDatabase(scratch({ '.segments/notes.txt': '' }))).toBeUndefined()
    const unreadable = scratch()
    symlinkSync('.segments', join(unreadable, '.segments'))
    expect(findDatabase(unreadable)).toEqual({ knownIds: [], hasSetAside: false })
  })
})

// What the gate was asked to judge and did not find, or found and did not judge.

import fs, { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import { byNeighbour } from '../../../../src/jobs/gate/fixtures/left-out.ts'
import { encodeLog } from '../../../../src/logs/bytes/encode.ts'
import { scratch } from '../../../support/scratch.ts'
import { cannotRun, complete, gateFiles, gateIn, header, log, outline, turn } from './logs.ts'

const ok = { 's/ok/session.jsonl': log() }
const leftOut = ({ results }) =>
  results.flatMap(({ findings }) => findings.filter(({ code }) => code === 'log-left-out').map(({ file }) => file))

async function unseen() {
  const cwd = scratch({
    ...ok,
    'bad/session.jsonl': log(),
    's/lib/session.jsonl': log(),
    's/case/Session.jsonl': log(),
    's/zstd/session.jsonl.zstd': await encodeLog(header(), [complete(turn())], 'zstd'),
    's/emptied/notes.jsonl': '{"type":"note"}\n',
    's/link/README': '',
  })
  symlinkSync(join(cwd, 'bad/session.jsonl'), join(cwd, 's/link/session.jsonl'))
  symlinkSync(join(cwd, 'bad'), join(cwd, 's/linked'), 'junction')
  return cwd
}

test.each([{ paths: ['s/ok', 's/emptied'] }, { paths: ['s/ok', 's/z*'] }, { settings: { paths: ['s/ok', 's/case'] } }])(
  'a path without a fixture stops the gate although another has one: %j',
  async (options) => {
    await expect(gateIn(await unseen(), options)).rejects.toMatchObject(
      cannotRun(/no session\*\.jsonl fixture in .*s.(emptied|z\*|case)/),
    )
  },
)

describe('a scenario', () => {
  test('fails if discovery finds no fixture in it, or its pattern no folder', async () => {
    const report = await gateIn(await unseen(), { settings: { paths: ['s'], scenarios: ['s/*', 'typo/*', 'bad'] } })
    const failed = Object.entries(outline(report)).filter(([, outcome]) => outcome.startsWith('failed scenario-empty'))
    expect(failed.map(([id]) => id)).toEqual([
      'bad',
      's/case',
      's/emptied',
      's/lib',
      's/link',
      's/linked',
      's/zstd',
      'typo/*',
    ])
  })

  test('may borrow its fixture, be excluded, keep other folders, or lie outside the paths that were given', async () => {
    const files = {
      ...ok,
      's/ok/workspace/file': '',
      's/borrows/snapshot.yml': 'session:\n  source: ../ok/session.jsonl\n',
      's/drafts/file': '',
      's/parked/session.jsonl': '{',
    }
    const settings = { scenarios: ['s/**', 'gone'], exclude: ['s/drafts', 's/parked/session.jsonl'] }
    expect(outline(await gateFiles(files, { settings, paths: ['s'] }))).toEqual({ 's/ok/session.jsonl': 'passed' })
    expect((await gateFiles(files, { paths: ['s/ok', 's/borrows'] })).summary.passed).toBe(1)
  })

  test('fails if what it borrows is gone', async () => {
    const files = { ...ok, 's/borrows/snapshot.yml': 'session:\n  source: ../gone/session.jsonl\n' }
    expect(outline(await gateFiles(files, { settings: { scenarios: ['s/*'] } }))['s/borrows']).toBe(
      'failed scenario-empty',
    )
  })
})

test('a glob in the unversioned list must match', async () => {
  expect(outline(await gateFiles(ok, { settings: { unversioned: ['toys/*'] } }))['toys/*']).toBe(
    'failed unversioned-names-nothing',
  )
})

describe('a log that is left out', () => {
  test('is named, unless it is excluded, named as a path, or a link to a fixture', async () => {
    const cwd = await unseen()
    const all = [
      'case/Session.jsonl',
      'lib/session.jsonl',
      'link/session.jsonl',
      'linked/session.jsonl',
      'zstd/session.jsonl.zstd',
    ]
    const report = await gateIn(cwd, { paths: ['s'] })
    expect(leftOut(report)).toEqual(all.map((id) => `s/${id}`))
    expect(report.summary).toMatchObject({ passed: 1, failed: 0, skipped: 0 })
    const options = { paths: ['.', 's/case/Session.jsonl'], settings: { exclude: ['**/*.zstd', 's/lib/*'] } }
    expect(leftOut(await gateIn(cwd, options))).toEqual([])
  })

  test('is told by the nearest fixture, and many are counted', async () => {
    const many = Object.fromEntries(Array.from({ length: 23 }, (_, index) => [`z/dist/a/${index}.jsonl`, log()]))
    const { results } = await gateFiles({
      ...ok,
      ...many,
      'z/session.jsonl': log(),
      'z/lib/node_modules/session.jsonl': log(),
    })
    expect(results.map(({ findings }) => findings.length)).toEqual([0, 20])
    expect(results[1]!.findings.at(-1)!.message).toMatch(/Nor were 3 more$/)
  })
})

test('a log on another network share than any fixture is told by the first', () => {
  const entry = { id: '//server/share/seed.jsonl', path: '', why: 'name' } as const
  expect([...byNeighbour([entry], ['a/session.jsonl']).keys()]).toEqual(['a/session.jsonl'])
})

test('a broken link leaves nothing out, and a log outside the project is told too', async () => {
  const dir = scratch({ 'project/session.jsonl': log(), 'other/seed.jsonl': log(), 'other/session.jsonl': log() })
  const cwd = join(dir, 'project')
  symlinkSync('gone', join(cwd, 'gone'))
  symlinkSync('gone', join(cwd, 'gone.jsonl'))
  symlinkSync(join(dir, 'other'), join(cwd, 'node_modules'), 'junction')
  const report = await gateIn(cwd, { paths: ['.', '../other'], settings: { scenarios: ['.'] } })
  expect(leftOut(report)).toEqual(['../other/seed.jsonl'])
  expect(report.summary).toMatchObject({ passed: 2, failed: 0 })
})

test('a folder that cannot be listed hides no other finding', async () => {
  const cwd = scratch({ ...ok, 's/dist/session.jsonl': log(), 's/denied/file': '' })
  const { readdirSync } = fs
  const spy = vi.spyOn(fs, 'readdirSync').mockImplementation(((path, options) => {
    if (/(dist|denied)$/.test(path)) throw Object.assign(new Error('no'), { code: 'EACCES' })
    return readdirSync(path, options)
  }) as any)
  const report = await gateIn(cwd, { settings: { scenarios: ['s/denied'] } }).finally(() => spy.mockRestore())
  expect(outline(report)).toEqual({ 's/denied': 'failed unreadable', 's/ok/session.jsonl': 'passed' })
})

test('snapshots are not written into a store', async () => {
  const files = { ...ok, 'store/--srv--/s1/session.jsonl': log() }
  const options = { paths: ['s'], snapshots: 'store/kept', updateSnapshots: true }
  await expect(gateFiles(files, options)).rejects.toMatchObject(cannotRun(/inside the session store/))
})

test('a snapshot does not replace a log', async () => {
  const files = { ...ok, 'kept/s/ok/restored.session.jsonl': log() }
  const report = await gateFiles(files, { paths: ['s'], snapshots: 'kept', updateSnapshots: true })
  expect(outline(report)).toEqual({ 's/ok/session.jsonl': 'failed snapshot-unusable' })
})

test('a job thread finds the gate', async () => {
  const { default: job } = await import('../../../../src/jobs/gate/gate.entry.ts')
  expect((await job({ cwd: scratch(ok) })).summary.passed).toBe(1)
})

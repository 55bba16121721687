import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { compareLogs } from '../../../../src/jobs/gate/compare.ts'
import { scratch } from '../../../support/scratch.ts'
import { cannotRun, gateIn, log, outline, step, textChunks, turn, userMessage } from './logs.ts'

const fixture = log(0, turn(1, ...step(userMessage('private words'), textChunks('a', 'b'))))
const options = { settings: { snapshots: 'kept' }, target: 1 }

async function accepted() {
  const cwd = scratch({ 'a/session.jsonl': fixture })
  await gateIn(cwd, { ...options, updateSnapshots: true })
  const path = join(cwd, 'kept/a/restored.session.jsonl')
  const rewrite = (change: (text: string) => string) => writeFileSync(path, change(readFileSync(path, 'utf8')))
  const check = async (more = {}) => (await gateIn(cwd, { ...options, ...more })).results[0]!
  return { cwd, path, rewrite, check }
}

test('a fixture fails until its snapshot is written, and the snapshot is no fixture', async () => {
  const cwd = scratch({ 'a/session.jsonl': fixture })
  expect(outline(await gateIn(cwd, options))).toEqual({ 'a/session.jsonl': 'failed snapshot-missing' })
  expect(existsSync(join(cwd, 'kept'))).toBe(false)
  expect(outline(await gateIn(cwd, { ...options, updateSnapshots: true }))).toEqual({
    'a/session.jsonl': 'passed snapshot-written',
  })
  expect(outline(await gateIn(cwd, { ...options, updateSnapshots: true }))).toEqual({ 'a/session.jsonl': 'passed' })
  expect(outline(await gateIn(cwd, { target: 1, snapshots: 'kept' }))).toEqual({ 'a/session.jsonl': 'passed' })
  expect(readFileSync(join(cwd, 'kept/a/restored.session.jsonl'), 'utf8').trimEnd().split('\n')).toHaveLength(1 + 7)
})

test('a change fails with its place and no message text, until it is accepted', async () => {
  const { rewrite, check } = await accepted()
  rewrite((text) => text.replace('private words', 'private'))
  const result = await check()
  expect(result).toMatchObject({ status: 'failed', details: { verdict: 'restored' } })
  expect(result.findings).toMatchObject([
    {
      code: 'snapshot-differs',
      file: 'kept/a/restored.session.jsonl',
      line: 4,
      message: 'the user/message event at restored seq 2 differs in 1 member',
      expected: 'data.content[0].text: text of length 7',
      observed: 'data.content[0].text: text of length 13',
    },
  ])
  expect(JSON.stringify(result)).not.toContain('private')
  await check({ updateSnapshots: true })
  expect((await check()).status).toBe('passed')
})

test('an event after the last one kept is blamed on the last line', async () => {
  const { rewrite, check } = await accepted()
  rewrite((text) => text.replace(/.*\n$/, ''))
  expect((await check()).findings).toMatchObject([{ line: 7, message: expect.stringMatching(/turn\/end .* is new/) }])
})

test('line ends, a byte-order mark and the order of keys do not count', async () => {
  const { rewrite, check } = await accepted()
  rewrite((text) => `\uFEFF${text.replaceAll('"turn":1,"step":1', '"step":1,"turn":1').replaceAll('\n', '\r\n\r\n')}`)
  expect((await check()).status).toBe('passed')
})

test.each(['<<<<<<< private', '', 'null'])('a snapshot of %j is unusable', async (text) => {
  const { rewrite, check } = await accepted()
  rewrite(() => text)
  expect((await check()).findings).toMatchObject([
    { code: 'snapshot-unusable', message: expect.not.stringContaining('private') },
  ])
})

test('a snapshot that cannot be written fails', async () => {
  const cwd = scratch({ 'session.jsonl': fixture })
  mkdirSync(join(cwd, 'kept/restored.session.jsonl'), { recursive: true })
  expect(outline(await gateIn(cwd, { ...options, updateSnapshots: true }))).toEqual({
    'session.jsonl': 'failed snapshot-unusable',
  })
})

test('the snapshot of a fixture outside the project stays inside the folder', async () => {
  const root = scratch({ 'project/.keep': '', 'other/session.jsonl': fixture })
  await gateIn(join(root, 'project'), { ...options, paths: ['../other'], updateSnapshots: true })
  expect(existsSync(join(root, 'project/kept/__/other/restored.session.jsonl'))).toBe(true)
})

test('a snapshot whose fixture is gone fails within the searched paths, and is never deleted', async () => {
  const gone = ['b/restored.session.jsonl', 'b/restored.session.v1.zstd.jsonl', '__/other/restored.session.jsonl']
  const { cwd } = await accepted()
  for (const name of gone) {
    mkdirSync(dirname(join(cwd, 'kept', name)), { recursive: true })
    writeFileSync(join(cwd, 'kept', name), '')
  }
  const report = await gateIn(cwd, { ...options, updateSnapshots: true })
  expect(outline(report)).toEqual({
    'a/session.jsonl': 'passed',
    'b/session.jsonl': 'failed snapshot-orphaned',
    'b/session.v1.jsonl.zstd': 'failed snapshot-orphaned',
  })
  expect(report.results[1]!.findings[0]!.file).toBe('kept/b/restored.session.jsonl')
  expect(gone.filter((name) => !existsSync(join(cwd, 'kept', name)))).toEqual([])
  expect(outline(await gateIn(cwd, { ...options, paths: ['a'] }))).toEqual({ 'a/session.jsonl': 'passed' })
  const whole = await gateIn(cwd, { target: 1, settings: { snapshots: 'kept', paths: ['a'] } })
  expect(outline(whole)).toHaveProperty(['../other/session.jsonl'], 'failed snapshot-orphaned')
})

test('updating needs a folder', async () => {
  await expect(gateIn(scratch(), { updateSnapshots: true })).rejects.toMatchObject(cannotRun(/needs a folder/))
})

describe('the differences shown', () => {
  const events = (...types: string[]) => [{ version: 1 }, ...types.map((type, seq) => ({ type, seq }))]
  const messages = (...logs: Parameters<typeof compareLogs>) => compareLogs(...logs).map(({ message }) => message)

  test('an added or removed event, not the renumbering after it', () => {
    expect(messages(events('a', 'b', 'c', 'd'), events('a', 'new', 'b', 'c', 'd'))).toEqual([
      'the new event at restored seq 1 is new',
    ])
    expect(messages(events('a', 'b', 'c'), events('a', 'c'))).toEqual(['the b event at restored seq 1 is gone'])
  })

  test('renumbering, when that is all', () => {
    expect(compareLogs([{ type: 'a', seq: 0 }], [{ type: 'a', seq: 1 }])).toMatchObject([
      { expected: 'seq: 0', observed: 'seq: 1' },
    ])
  })

  test('the first three, however different the logs are', () => {
    const many = (type: string) => events(...Array.from({ length: 2000 }, () => type))
    expect(compareLogs(many('a'), many('b'))).toMatchObject([
      { expected: 'type: "a"', observed: 'type: "b"' },
      {},
      { message: expect.stringContaining('1997 more') },
    ])
  })

  test('vocabulary and shapes, but no other string', () => {
    const before = { kind: 'user', mode: 'two words', list: ['x'], gone: { a: 'x' }, flag: true }
    const after = { kind: 'tool', mode: 'one words', list: 'x', flag: null }
    expect(compareLogs([before], [after])).toMatchObject([
      {
        message: 'the header differs in 5 members',
        expected: 'kind: "user"\nmode: text of length 9\nlist: a list of 1\ngone: {a}\nflag: true',
        observed: 'kind: "tool"\nmode: text of length 9\nlist: text of length 1\ngone: absent\nflag: null',
      },
    ])
    expect(compareLogs([{ text: 'a' }], [{ text: 'b' }])[0]!.observed).toBe('text: text of length 1 (other text)')
  })
})

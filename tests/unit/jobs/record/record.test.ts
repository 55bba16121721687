import { spawnSync } from 'node:child_process'
import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, test, vi } from 'vitest'
import { stageBeside } from '../../../../src/base/stages.ts'
import { referenceCatalog } from '../../../../src/formats/reference.ts'
import { sessionFamilies } from '../../../../src/generators/index.ts'
import { record } from '../../../../src/jobs/index.ts'
import { encodeText, toLines } from '../../../../src/logs/bytes/encode.ts'
import { walkFrame } from '../../../../src/logs/bytes/frames.ts'
import { scratch } from '../../../support/scratch.ts'
import { cannotRun, gateIn, header, outline, turn } from '../gate/logs.ts'
import { childOf, CWD, store, stored } from './recording.ts'

describe('recording', () => {
  test('writes a session and its descendants by age, each in its stored format', async () => {
    const { run, lines } = await store(
      [
        stored('top'),
        stored('a-late', childOf('top', 9)),
        stored('b-early', { ...childOf('top', 2), cwd: '/srv/other' }, turn(), 0),
        stored('grandchild', { ...childOf('b-early', 5), cwd: `${CWD}/sub` }),
        stored('fork', { parentSession: 'top' }),
        stored('stranger', childOf('someone-else', 1)),
      ],
      'zstd',
    )
    expect(outline(await run())).toEqual({
      'out/session.v4.jsonl': 'passed',
      'out/session.1.jsonl': 'passed',
      'out/session.2.v4.jsonl': 'passed',
      'out/session.3.v4.jsonl': 'passed',
    })
    expect(lines('session.v4.jsonl')).toEqual([header(4), ...turn()])
    expect(lines('session.1.jsonl')[0]).toMatchObject({
      id: '{{session:2}}',
      parentSession: '{{session:1}}',
      cwd: '{{cwd}}/elsewhere-1',
    })
    expect(lines('session.2.v4.jsonl')[0]).toMatchObject({ parentSession: '{{session:2}}', cwd: '{{cwd}}/elsewhere-2' })
  })

  test.each([0, 1, 2, 3, 4])('any v%i family restores and opens afterwards, without its ids', async (version) => {
    const out = scratch()
    for (const [index, { parent, children }] of fc
      .sample(sessionFamilies(version), { seed: 3, numRuns: 4 })
      .entries()) {
      const { cwd, run } = await store([parent, ...children])
      const { results } = await run({ scenario: join(out, `${index}`) })
      expect(results.map(({ status }) => status)).toEqual([parent, ...children].map(() => 'passed'))
      const text = results.map(({ id }) => readFileSync(join(cwd, id), 'utf8')).join('')
      for (const { id } of [parent, ...children]) expect(text).not.toContain(JSON.stringify(id))
    }
    expect((await gateIn(out, { through: 'reference' })).results.flatMap(({ findings }) => findings)).toEqual([])
  })

  test("takes a log, a session's folder, or an id in DSH's own store", async () => {
    const { cwd, paths, run } = await store([stored('top'), stored('child', childOf('top', 2))])
    expect((await run({ session: paths[0], scenario: 'a' })).summary.passed).toBe(2)
    expect(
      (await run({ session: dirname(paths[0]!), scenario: 'b', config: { dir: join(cwd, 'b') } })).results[0]!.id,
    ).toBe('session.v4.jsonl')
    vi.stubEnv('DSH_HOME', cwd)
    const report = await record({ session: 'top', scenario: join(cwd, 'c'), target: 4 }).finally(vi.unstubAllEnvs)
    expect(report.summary.passed).toBe(2)
  })

  test('takes an unzipped export, even one from Windows', async () => {
    const text = ({ header, rows }: any) => toLines([header, ...rows])
    const cwd = scratch({
      'export/session.v4.jsonl': text(stored('top', { cwd: 'C:\\work\\app' })),
      'export/subagents/child/session.v4.jsonl': text(stored('child', { ...childOf('top', 2), cwd: undefined })),
      'export/subagents/again/session.v4.jsonl': text(stored('top', childOf('child', 3))),
    })
    expect((await record({ cwd, session: 'export', scenario: 'out' })).summary).toMatchObject({ passed: 2, failed: 0 })
  })

  test('warns of a torn tail, and of a log that might be a child', async () => {
    const { cwd, paths, run } = await store([stored('top'), stored('blank')])
    symlinkSync('cycle', join(cwd, 'sessions/cycle'))
    writeFileSync(join(dirname(paths[0]!), '../flat.jsonl'), '')
    appendFileSync(paths[0]!, '{"type":"tur')
    writeFileSync(paths[1]!, '')
    expect(outline(await run())).toEqual({
      'out/session.v4.jsonl': 'passed possible-child-unreadable possible-child-unreadable torn-tail-left-out',
    })
  })

  test.each([
    ['a gap, which projecting would hide', '{"type":"turn/start","seq":7,"time":1,"data":{"turn":2}}\n', 'seq-gap'],
    [
      'a reference beyond the log',
      '{"type":"x","seq":2,"time":1,"data":{},"sourceEventSeqs":[[0,1e9]]}\n',
      'invalid-seq-list',
    ],
    [
      'a bad clock, which projecting would hide',
      '{"type":"turn/start","seq":2,"time":"x","data":{"turn":2}}\n',
      'invalid-row',
    ],
    ['invalid JSON', '{\n', 'invalid-json'],
  ])('writes nothing when a child has %s', async (_fault, tail, code) => {
    const { cwd, paths, run } = await store([stored('top'), stored('child', childOf('top', 2))])
    appendFileSync(paths[1]!, tail)
    expect((await run({ signal: new AbortController().signal })).results.at(-1)).toMatchObject({
      status: 'failed',
      id: expect.stringContaining('child/session.v4.jsonl'),
      findings: [{ code, line: 4 }],
    })
    expect(existsSync(join(cwd, 'out'))).toBe(false)
  })

  test('writes nothing that would not restore with its tokens', async () => {
    const real = referenceCatalog().createSessionFormatCatalogWithChildren([])
    const createScan = (physical: any, options: any) =>
      real.createScan({ ...physical, ...(physical.id !== 'top' && { id: 7 }) }, options)
    const { cwd, run } = await store([stored('top')])
    expect((await run({ catalog: { ...real, createScan } })).results[0]!.findings[0]!.message).toContain(
      'no longer restore',
    )
    expect(existsSync(join(cwd, 'out'))).toBe(false)
  })

  test('cannot run on an id that is missing or ambiguous, or into a folder that cannot be written', async () => {
    const { cwd, run } = await store([stored('top'), stored('twice'), stored('twice', { cwd: '/elsewhere' })])
    await expect(run({ session: 'absent' })).rejects.toMatchObject(cannotRun(/neither a stored session nor/))
    await expect(run({ session: 'twice' })).rejects.toMatchObject(cannotRun(/is both/))
    mkdirSync(join(cwd, 'out/session.v4.jsonl'), { recursive: true })
    await expect(run({ force: true })).rejects.toMatchObject(cannotRun(/Cannot read/))
    expect(readdirSync(join(cwd, 'out'))).toEqual(['session.v4.jsonl'])
    writeFileSync(join(cwd, 'file'), '')
    await expect(run({ scenario: 'file/out' })).rejects.toMatchObject(cannotRun(/Cannot write/))
    await expect(run({ root: 'file' })).rejects.toMatchObject(cannotRun(/Cannot look for sessions/))
  })
})

describe('recording again', () => {
  test('replaces only the current generation, only when forced, and removes nothing', async () => {
    const { cwd, run } = await store([
      stored('top'),
      stored('child', childOf('top', 2)),
      stored('later', {}, [...turn(1), ...turn(2)]),
    ])
    await run()
    const snapshot = () => readdirSync(join(cwd, 'out')).map((name) => readFileSync(join(cwd, 'out', name), 'utf8'))
    const [child, parent] = snapshot()
    expect((await run()).results.map(({ title }) => title)).toEqual(['unchanged', 'unchanged'])
    expect(outline(await run({ session: 'later' }))).toEqual({ 'out/session.v4.jsonl': 'failed fixture-exists' })
    expect(snapshot()).toEqual([child, parent])
    await run({ session: 'later', force: true })
    expect(snapshot()).toEqual([child, expect.stringContaining('"turn":2')])
  })

  test('never replaces an older generation, and then holds the other roles back', async () => {
    const { cwd, run } = await store([stored('top', {}, turn(), 0), stored('child', childOf('top', 2))])
    mkdirSync(join(cwd, 'out'))
    writeFileSync(join(cwd, 'out/session.jsonl'), 'older')
    expect(outline(await run({ force: true }))).toEqual({
      'out/session.jsonl': 'failed fixture-exists',
      'out/session.1.v4.jsonl': 'failed held-back',
    })
    expect(readdirSync(join(cwd, 'out'))).toEqual(['session.jsonl'])
  })
})

test('a whole last row that lacks only its newline is recorded', async () => {
  const { paths, run, lines } = await store([stored('top')])
  writeFileSync(paths[0]!, readFileSync(paths[0]!, 'utf8').trimEnd())
  expect(outline(await run())).toEqual({ 'out/session.v4.jsonl': 'passed' })
  expect(lines('session.v4.jsonl').at(-1).type).toBe('turn/end')
})

test('blank lines at the end of a log are passed over, but not before a row', async () => {
  const { run, paths } = await store([stored('s')])
  appendFileSync(paths[0]!, '\n\r\n')
  expect(outline(await run())).toEqual({ 'out/session.v4.jsonl': 'passed' })
  appendFileSync(paths[0]!, '{}\n')
  expect((await run()).results[0]!.findings).toMatchObject([{ code: 'blank-line', line: 4 }])
})

describe('a refused log', () => {
  const refused = turn(1, { type: 'acme/unheard-of', data: { note: 'private' } })

  test('is recorded with its family, and fails as its fixture does in the gate', async () => {
    const { cwd, run } = await store([stored('top', {}, refused), stored('child', childOf('top', 2))])
    const expected = { 'out/session.v4.jsonl': 'failed unknown-event-type', 'out/session.1.v4.jsonl': 'passed' }
    expect(outline(await run())).toEqual(expected)
    expect(outline(await gateIn(cwd, { paths: ['out'] }))).toEqual(expected)
    rmSync(join(cwd, 'out/session.1.v4.jsonl'))
    expect((await run()).results.map(({ title }) => title)).toEqual(['unchanged', 'written'])
  })

  test('never replaces a fixture', async () => {
    const { run } = await store([stored('top'), stored('bad', {}, refused)])
    await run()
    expect(outline(await run({ session: 'bad', force: true }))).toEqual({
      'out/session.v4.jsonl': 'failed fixture-exists',
    })
  })

  test.each([
    ['a later gap', (log: any) => log.rows[2].seq++],
    ['no valid version', (log: any) => (log.header.version = 'four')],
  ])('with %s is not recorded', async (_fault, damage) => {
    const log = stored('top', {}, refused)
    damage(log)
    const { cwd, run } = await store([log])
    expect((await run()).summary).toMatchObject({ passed: 0, failed: 1 })
    expect(existsSync(join(cwd, 'out'))).toBe(false)
  })
})

describe('stored logs are safe', () => {
  test.each(['sessions', 'sessions/new/below', 'link', 'own'])('nothing is written into %s', async (place) => {
    const { cwd, paths, run } = await store([stored('top')], 'zstd')
    symlinkSync(dirname(paths[0]!), join(cwd, 'link'))
    const before = readdirSync(join(cwd, 'sessions'), { recursive: true })
    const scenario = place === 'own' ? dirname(paths[0]!) : place
    await expect(run({ session: paths[0], root: undefined, scenario, force: true })).rejects.toMatchObject(
      cannotRun(/inside the session store/),
    )
    expect(readdirSync(join(cwd, 'sessions'), { recursive: true })).toEqual(before)
  })

  test('a log outside any store gets no fixture beside it, and is not replaced', async () => {
    const { header, rows } = stored('top')
    const files = { 'a/session.v4.jsonl': toLines([header, ...rows]), 'b/session.v4.jsonl': JSON.stringify(header) }
    const cwd = scratch({
      ...files,
      'c/session.v4.jsonl': toLines([header, ...rows]),
      'd/session.v4.jsonl': toLines([header, ...turn()]),
    })
    const into = (scenario: string) => record({ cwd, session: 'a', scenario, force: true })
    await expect(into('a')).rejects.toMatchObject(cannotRun(/the session is stored there/))
    for (const other of ['b', 'c']) await expect(into(other)).rejects.toMatchObject(cannotRun(/it is a stored log/))
    for (const [name, text] of Object.entries(files)) expect(readFileSync(join(cwd, name), 'utf8')).toBe(text)
    expect((await into('d')).results[0]!.title).toBe('written')
  })

  test('a rerun removes what a killed run staged, even with nothing to write', async () => {
    const { cwd, run } = await store([stored('top')])
    await run()
    cpSync(join(cwd, 'out'), join(cwd, 'killed'), { recursive: true })
    const { pid } = spawnSync(process.execPath, ['--version'])
    writeFileSync(stageBeside(join(cwd, 'killed/x')).replace(`.${process.pid}.`, `.${pid}.`), '{"type":"sess')
    expect((await run({ scenario: 'killed' })).results[0]!.title).toBe('unchanged')
    expect(readdirSync(join(cwd, 'killed'))).toEqual(['session.v4.jsonl'])
  })
})

test('a log of many pieces is recorded whole', async () => {
  const notes = ['a', 'b', 'a'].map((each) => ({ type: 'acme/note', ignorable: true, data: each.repeat(200_000) }))
  const { run, lines } = await store([stored('top', {}, turn(1, ...notes))])
  await run()
  expect(
    lines('session.v4.jsonl')
      .slice(2, -1)
      .map(({ data }) => data),
  ).toEqual(['{{text:1}}', '{{text:2}}', '{{text:1}}'])
})

test('a damaged frame that looks like a torn tail is not recorded as one', async () => {
  const log = stored('top', {}, [...turn(1), ...turn(2)])
  const { cwd, paths, run } = await store([log], 'zstd')
  const frames = await Promise.all(
    [[log.header], log.rows.slice(0, 2), log.rows.slice(2)].map((rows) => encodeText(toLines(rows), 'zstd')),
  )
  // The block of the middle frame now claims to run past the end of the file.
  frames[1]![walkFrame(frames[1]!, 0).blocksStart + 1]! |= 0x40
  writeFileSync(paths[0]!, Buffer.concat(frames))
  expect((await run()).results).toMatchObject([{ status: 'failed', findings: [{ code: 'damaged-frame' }] }])
  expect(existsSync(join(cwd, 'out'))).toBe(false)
})

test('a fixture that was checked out with CRLF is unchanged', async () => {
  const { cwd, run } = await store([stored('top')])
  await run()
  const path = join(cwd, 'out/session.v4.jsonl')
  writeFileSync(path, readFileSync(path, 'utf8').replaceAll('\n', '\r\n'))

  expect((await run()).results).toMatchObject([{ status: 'passed', title: 'unchanged' }])
})

test('a log beside a SQLite store is not recorded, because it may be stale', async () => {
  const { cwd, run } = await store([stored('top')])
  mkdirSync(join(cwd, 'sessions/.segments'))
  writeFileSync(join(cwd, 'sessions/.segments/sessions.sqlite'), '')

  await expect(run()).rejects.toMatchObject(cannotRun(/has a SQLite store/))
})

test('a log whose header cannot be read fails, and nothing is written', async () => {
  const { cwd, paths, run } = await store([stored('top')])
  writeFileSync(paths[0]!, '{broken\n')

  expect((await run({ session: paths[0] })).results).toMatchObject([
    { status: 'failed', findings: [{ code: 'invalid-json', line: 1 }] },
  ])
  expect(existsSync(join(cwd, 'out'))).toBe(false)
})

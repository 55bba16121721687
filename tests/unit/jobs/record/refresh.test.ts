import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { referenceCatalog } from '../../../../src/formats/reference.ts'
import { refresh } from '../../../../src/jobs/record/refresh.ts'
import { scratch } from '../../../support/scratch.ts'
import { cannotRun, complete, gateIn, header, log, outline, request, step, turn, unsupported } from '../gate/logs.ts'

function project(files: Record<string, string>) {
  const cwd = scratch(files)
  const read = (id: string) => readFileSync(join(cwd, id), 'utf8')
  const lines = (id: string) =>
    read(id)
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line))
  const run = async (options = {}) => {
    const report = await refresh({ cwd, scenarios: ['s'], ...options })
    for (const [id, text] of Object.entries(files)) expect(read(id)).toBe(text)
    return report
  }
  return { cwd, run, lines }
}

const child = {
  id: '{{session:2}}',
  parentSession: '{{session:1}}',
  origin: 'subagent',
  delegationDepth: 1,
  createdAt: 5,
}
const descriptor = (members = {}) => ({
  type: 'subagent/descriptor',
  data: { version: 3, mode: 'one-shot', provider: 'spawn', ...members },
})

test("adds each role's current generation from its highest, and leaves a recording alone", async () => {
  const { cwd, run, lines } = project({
    's/session.jsonl': log(0),
    's/session.v2.jsonl': log(2, [...turn(1), ...turn(2)]),
    's/session.1.jsonl': log(0),
    's/session.1.v4.jsonl': log(4, []),
    's/session.expected.jsonl': log(0),
    'other/session.jsonl': log(0),
  })
  const progress = vi.fn()
  expect((await run({ onProgress: progress })).results.map(({ id, title }) => [id, title])).toEqual([
    ['s/session.v4.jsonl', 'written'],
    ['s/session.1.v4.jsonl', 'already current'],
  ])
  expect(progress).toHaveBeenCalledWith({ done: 1, total: 1, id: 's' })
  expect(lines('s/session.v4.jsonl')).toEqual([header(4), ...turn(1), ...turn(2)])
  expect((await gateIn(cwd)).summary).toMatchObject({ passed: 7, failed: 0 })
  expect((await run()).results.map(({ title }) => title)).toEqual(['already current', 'already current'])
})

test('keeps tokens as tokens, and a complete fixture complete', async () => {
  const schemas = [{ name: 'a', description: 'd', parameters: {} }]
  const requests = ['{{tools}}', ['a', 'b'], schemas].map((tools, index) =>
    request({ tools }, index ? 'change' : 'initial'),
  )
  const { run, lines } = project({
    's/a/session.jsonl': log(0, turn(1, ...step(...requests)), { cwd: '{{cwd}}/sub' }),
    's/b/session.jsonl': log(0, complete(turn()), { cwd: '/dsh-snapshot-cwd2' }),
  })
  await run()
  const [first, ...rows] = lines('s/a/session.v4.jsonl')
  expect(first.cwd).toBe('{{cwd}}/sub')
  expect(rows.filter(({ type }) => type === 'request/header')).toEqual(requests)
  expect(lines('s/b/session.v4.jsonl')).toEqual([header(4, { cwd: '/dsh-snapshot-cwd2' }), ...complete(turn())])
})

test.each([
  ['its descriptor', descriptor(), 'one-shot'],
  ['its header alone, when its descriptor is invalid', descriptor({ provider: 7 }), 'unknown'],
])('a parent learns of a child from %s', async (_source, row, mode) => {
  const { run, lines } = project({ 's/session.v3.jsonl': log(3), 's/session.1.v4.jsonl': log(4, [row], child) })
  await run()
  expect(lines('s/session.v4.jsonl').at(-1)).toMatchObject({
    type: 'subagent/catalog',
    data: { childId: child.id, mode },
  })
})

test('a parent that disagrees with its child is migrated alone, with a warning', async () => {
  const entry = {
    type: 'subagent/catalog',
    data: { version: 0, childId: child.id, childCreatedAt: 4, mode: 'one-shot' },
  }
  const { run } = project({
    's/session.v3.jsonl': log(3, [entry]),
    's/session.1.v3.jsonl': log(3, [descriptor()], child),
  })
  expect(outline(await run())).toEqual({
    's/session.v4.jsonl': 'passed children-disagree',
    's/session.1.v4.jsonl': 'passed',
  })
})

test('skips a pinned scenario', async () => {
  const { cwd, run } = project({
    's/pinned/session.jsonl': log(),
    's/pinned/snapshot.yml': '\uFEFFsessionFormat:\r\n  version: 0\r\n  coverage: [multi-hop]\r\n',
    's/free/session.jsonl': log(),
    's/free/snapshot.yml': 'profile: acp\n',
  })
  expect(outline(await run())).toEqual({
    's/free/session.v4.jsonl': 'passed',
    's/pinned/session.jsonl': 'skipped pinned',
  })
  expect(readdirSync(join(cwd, 's/pinned'))).toHaveLength(2)
})

test.each([
  ['is refused', unsupported, 'unknown-event-type'],
  ['is misnamed', log(2), 'name-disagrees-with-header'],
  ['has no header', '', 'empty-fixture'],
])('a scenario gets nothing when one role %s, and the next still does', async (_fault, text, code) => {
  const { cwd, run } = project({ 's/a/session.jsonl': log(), 's/a/session.1.jsonl': text, 's/b/session.jsonl': log() })
  expect(outline(await run())).toEqual({
    's/a/session.v4.jsonl': 'failed held-back',
    's/a/session.1.jsonl': `failed ${code}`,
    's/b/session.v4.jsonl': 'passed',
  })
  expect(readdirSync(join(cwd, 's/a'))).toHaveLength(2)
})

test('an encoder that fails is a finding', async () => {
  const encodeCurrentEvent = () => {
    throw new Error('no encoder')
  }
  const catalog = { ...referenceCatalog(1).sessionFormatCatalog, encodeCurrentEvent }
  const { results } = await project({ 's/session.jsonl': log() }).run({ catalog, signal: new AbortController().signal })
  expect(results).toMatchObject([{ status: 'failed', findings: [{ message: expect.stringContaining('no encoder') }] }])
})

test("without folders it takes the config's scenarios, but not its unversioned files", async () => {
  const { cwd, run } = project({
    's/a/session.jsonl': log(),
    's/a/below/session.jsonl': log(),
    's/toy/session.jsonl': '{}',
  })
  const config = { dir: cwd, gate: { scenarios: ['s/*'], unversioned: ['s/toy'] } }
  expect(outline(await run({ scenarios: undefined, config }))).toEqual({ 's/a/session.v4.jsonl': 'passed' })
})

test('cannot run without scenarios, without fixtures, or past a manifest that might pin', async () => {
  await expect(refresh()).rejects.toMatchObject(cannotRun(/Name the scenarios/))
  await expect(project({ 's/notes.txt': '' }).run()).rejects.toMatchObject(cannotRun(/no fixture to refresh/))
  const broken = project({ 's/session.jsonl': log(), 's/snapshot.yml': 'sessionFormat: [' })
  await expect(broken.run()).rejects.toMatchObject(cannotRun(/Cannot read .*snapshot\.yml/))
})

test('cannot run when one path holds no fixture, although another does', async () => {
  const { cwd, run } = project({ 's/session.jsonl': log(), 'empty/notes.txt': '' })
  await expect(run({ scenarios: ['s', 'empty'] })).rejects.toMatchObject(cannotRun(/no fixture to refresh in empty/))
  expect(readdirSync(join(cwd, 's'))).toEqual(['session.jsonl'])
})

test('adds nothing to a store, nor to the scenarios that were named with it', async () => {
  const live = 'store/--srv--/one'
  const { cwd, run } = project({ 's/session.jsonl': log(), [`${live}/session.jsonl`]: log(0, complete(turn())) })
  await expect(run({ scenarios: ['.'] })).rejects.toMatchObject(cannotRun(/inside the session store/))
  for (const folder of ['s', live]) expect(readdirSync(join(cwd, folder))).toEqual(['session.jsonl'])
})

test('a scenario may borrow its fixture, but some scenario must have one', async () => {
  const { run } = project({ 's/session.jsonl': log(), 'b/snapshot.yml': 'session:\n  source: ../s/session.jsonl\n' })
  expect(outline(await run({ scenarios: ['s', 'b'] }))).toEqual({ 's/session.v4.jsonl': 'passed' })
  await expect(run({ scenarios: ['b'] })).rejects.toMatchObject(cannotRun(/only borrow/))
})

test('writes nothing through a catalog that loses the events', async () => {
  const real = referenceCatalog().createSessionFormatCatalogWithChildren([])
  const createRestore = (physical: any, options: any) => ({
    header: real.createRestore(physical, options).header,
    decodeRow() {},
    finish: () => real.createRestore(physical, options).finish(),
  })
  const { cwd, run } = project({ 's/session.jsonl': log() })
  const catalog = { ...real, createScan: undefined, createRestore }
  expect(outline(await run({ catalog }))).toEqual({ 's/session.jsonl': 'failed catalog-alters-log' })
  expect(readdirSync(join(cwd, 's'))).toEqual(['session.jsonl'])
})

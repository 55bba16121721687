import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, watch } from 'node:fs'
import { basename, join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { referenceCatalog } from '../../../../src/formats/reference.ts'
import { audit } from '../../../../src/jobs/audit/audit.ts'
import { migrate } from '../../../../src/jobs/migrate/migrate.ts'
import { generationsAmong } from '../../../../src/logs/bytes/layout.ts'
import type { Report } from '../../../../src/report/model.ts'
import { binary, cli, repository } from '../../../support/cli.ts'
import { scratch } from '../../../support/scratch.ts'
import { CHAT, chatLog, childLog, createStore, logOf, snapshotTree, turn } from '../../../support/stores.ts'

const OURS = { through: 'reference', target: 4 }

const outcomes = ({ results }: Report) =>
  Object.fromEntries(
    results.map(({ id, status, details, findings }) => [
      basename(id),
      [status, details.outcome, ...findings.filter(({ severity }) => severity !== 'note').map(({ code }) => code)],
    ]),
  )

const logsIn = (root: string) =>
  Object.fromEntries(
    Object.entries(snapshotTree(root)).filter(([name]) => generationsAmong([basename(name)]).length > 0),
  )

/** The reference provider, with `trap` as the body of a function that sees each file it opens. */
function adapterWith(trap: string) {
  const source = `
    import nodeFs from 'node:fs/promises'
    import { JsonlProvider } from ${JSON.stringify(join(repository, 'dist/src/index.js'))}
    const seen = new Set()
    const open = async (path, ...rest) => {
      const file = await nodeFs.open(path, ...rest)
      ${trap}
      return file
    }
    export default {
      name: 'trapped', formatVersion: 4, createStorage() {}, files: { root: ({ root }) => root, compressions: ['none'] },
      mount: (storage) => ({ persistence: new JsonlProvider({ ...storage, fs: { ...nodeFs, open } }), dispose() {} }),
    }`
  return join(scratch({ 'adapter.mjs': source }), 'adapter.mjs')
}

async function mixedStore() {
  const store = createStore('zstd')
  const unreplayable = chatLog(3, { id: 'unreplayable' })
  unreplayable.rows.find(({ type }) => type === 'assistant/message').data.message.content[0].text = 'edited'
  const logs = [
    chatLog(0),
    childLog(2),
    chatLog(4, { id: 'current' }),
    logOf(0, [{ type: 'acme/note', seq: 0, time: 0, data: {} }], { id: 'refused' }),
    logOf(0, [...turn(1), turn(3)[0]], { id: 'lossy' }),
    unreplayable,
  ]
  for (const log of logs) await store.plant(log)
  return store
}

const expectedOutcomes = (published: string) => ({
  s: ['passed', published],
  child: ['passed', published],
  current: ['passed', 'already-current'],
  refused: ['failed', 'failed', 'unknown-event-type'],
  lossy: ['passed', published, 'dropped-rows'],
  unreplayable: ['failed', 'failed', 'stream-disagrees'],
})

test('each session that can be is published, whatever the others do, and no source changes', async () => {
  const { root } = await mixedStore()
  const sources = logsIn(root)
  expect(outcomes(await migrate({ root, ...OURS }))).toEqual(expectedOutcomes('published'))
  expect(logsIn(root)).toMatchObject(sources)
  expect(Object.keys(logsIn(root))).toHaveLength(9)
  expect(outcomes(await migrate({ root, ...OURS })).s).toEqual(['passed', 'already-current'])
})

test('a dry run predicts the same and writes nothing', async () => {
  const { root } = await mixedStore()
  const before = snapshotTree(root)
  expect(outcomes(await migrate({ root, ...OURS, dryRun: true }))).toEqual(expectedOutcomes('would-publish'))
  expect(snapshotTree(root)).toEqual(before)
})

test.skipIf(process.platform === 'win32')(
  'a dry run knows that our provider passes over a bad entry, and opens no Windows log here',
  async () => {
    const store = createStore()
    await store.plant(logOf(0))
    await store.plant({ ...logOf(0), id: 'misplaced' })
    await store.plant(logOf(0, [], { id: 'windows', cwd: 'C:\\code' }))
    for (const dryRun of [true, false]) {
      const { results } = await migrate({ root: store.root, ...OURS, dryRun })
      expect(results.map(({ id, status }) => `${basename(id)} ${status}`)).toEqual([
        'windows failed',
        'misplaced failed',
        's passed',
      ])
    }
  },
)

test('a session that another writer holds is skipped', async () => {
  const store = createStore()
  await store.plant(logOf(3))
  await store.mount({ catalog: referenceCatalog(3) }).open('s', 'write')
  expect(outcomes(await migrate({ root: store.root, ...OURS }))).toEqual({ s: ['skipped', 'held', 'session-held'] })
  expect(store.names()).toEqual(['session.v3.jsonl'])
})

test('a source that changes is tried again', async () => {
  const store = createStore()
  const source = await store.plant(logOf(0))
  const growth = JSON.stringify(
    turn(2)
      .map((event) => `${JSON.stringify(event)}\n`)
      .join(''),
  )
  const through = adapterWith(
    `if (path.endsWith('.tmp') && !seen.has(1) && seen.add(1)) await nodeFs.appendFile(${JSON.stringify(source)}, ${growth})`,
  )
  expect(outcomes(await migrate({ root: store.root, through }))).toEqual({ s: ['passed', 'published'] })
  expect(await store.events()).toEqual([...turn(1), ...turn(2)])
})

test('on a full disk every source stays as it was, and no part of a successor is left', async () => {
  const store = createStore()
  await store.plant(chatLog(0))
  const sources = logsIn(store.root)
  const through = adapterWith(`file.writeFile = async (bytes) => {
    await file.write(bytes.subarray(0, 20))
    throw Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC' })
  }`)
  expect(outcomes(await migrate({ root: store.root, through }))).toEqual({
    s: ['failed', 'failed', 'migration-failed'],
  })
  expect([logsIn(store.root), store.names()]).toEqual([sources, ['session.jsonl']])
})

test('killed at random moments, it loses nothing and finishes when run again', async () => {
  const store = createStore('zstd')
  for (let index = 0; index < 24; index++)
    await store.plant(chatLog(0, { id: `s${index}`, scenes: Array(5).fill(CHAT) }))
  const sources = logsIn(store.root)
  const args = ['migrate', store.root, '--through', 'reference', '--target', '4']
  const project = join(store.root, '--srv--')
  const signals = []
  for (const changes of fc.sample(fc.integer({ min: 1, max: 12 }), { seed: 9, numRuns: 4, unbiased: true })) {
    const child = spawn(process.execPath, [binary, ...args], { stdio: 'ignore' })
    let seen = 0
    const watchers = readdirSync(project).map((name) =>
      watch(join(project, name), () => ++seen === changes && child.kill('SIGKILL')),
    )
    signals.push((await once(child, 'exit'))[1])
    for (const watcher of watchers) watcher.close()
    expect(logsIn(store.root)).toMatchObject(sources)
    const { results } = await audit({ root: store.root, target: 4 })
    expect(new Set(results.map(({ details }) => details.resumes && details.events)).size).toBe(1)
  }
  expect(signals).toContain('SIGKILL')
  expect((await cli(args)).status).toBe(0)
  expect(Object.keys(logsIn(store.root))).toHaveLength(48)
})

test('an abort stops it', async () => {
  const { root } = await mixedStore()
  const controller = new AbortController()
  await expect(
    migrate({ root, ...OURS, jobs: 1, signal: controller.signal, onProgress: () => controller.abort('stop') }),
  ).rejects.toBe('stop')
  expect(Object.keys(logsIn(root)).length).toBeLessThan(9)
})

describe('the provider is never guessed', () => {
  const adapter = (members: string) => `export default { name: 'other', createStorage() {}, mount() {}, ${members} }`
  const adapters = {
    'sql.mjs': adapter('formatVersion: 4'),
    'legacy.mjs': adapter('formatVersion: 0'),
    'raw.mjs': adapter("formatVersion: 4, files: { root: ({ root }) => root, compressions: ['none'] }"),
  }

  test.each([
    [[], 'is not installed'],
    [['--target', '4'], 'go together'],
    [['--through', 'reference'], 'go together'],
    [['--through', 'reference', '--target', '9'], 'no target 9'],
    [['--through', './sql.mjs'], 'cannot be pointed at a store'],
    [['--through', './legacy.mjs'], 'nothing to migrate to'],
    [['--through', './raw.mjs'], "the store's compression"],
  ])('so with %j nothing is written', async (flags, message) => {
    const { root } = await mixedStore()
    const before = snapshotTree(root)
    expect(await cli(['migrate', root, ...flags], { cwd: scratch(adapters) })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    })
    expect(snapshotTree(root)).toEqual(before)
  })
})

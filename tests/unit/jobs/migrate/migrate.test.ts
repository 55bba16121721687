import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { appendFileSync, chownSync, cpSync, readdirSync, readFileSync, statSync, watch, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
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
  lossy: ['failed', 'failed', 'successor-incomplete', 'dropped-rows'],
  unreplayable: ['failed', 'failed', 'stream-disagrees'],
})

test('each session that can be is published, whatever the others do, and no source changes', async () => {
  const { root } = await mixedStore()
  const sources = logsIn(root)
  expect(outcomes(await migrate({ root, ...OURS }))).toEqual(expectedOutcomes('published'))
  expect(logsIn(root)).toMatchObject(sources)
  expect(Object.keys(logsIn(root))).toHaveLength(8)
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
  const flags = ['--through', 'reference', '--target', '4']
  expect((await cli(['migrate', store.root, ...flags])).status).not.toBe(0)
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
  expect(Object.keys(snapshotTree(store.root)).filter((name) => name.endsWith('.tmp'))).toEqual([])
})

describe('a session whose successor would lack something', () => {
  const row = JSON.stringify(turn(2)[0])

  test.each([
    ['rows after a line that is no JSON', `{broken\n${row}\n`],
    ['rows after a gap', `${JSON.stringify(turn(3)[0])}\n`],
    ['a row after a blank line', `\n${row}\n`],
    ['a whole row with no newline', row],
    ['such a row after a blank line', `\n${row}`],
  ])('such as %s fails, and nothing is written for it', async (_what, tail) => {
    const store = createStore()
    appendFileSync(await store.plant(logOf(0)), tail)
    const before = snapshotTree(store.root)
    for (const options of [OURS, { ...OURS, dryRun: true }, { through: adapterWith('') }]) {
      const [result] = (await migrate({ root: store.root, ...options })).results
      expect([result.status, result.findings[0]]).toMatchObject(['failed', { code: 'successor-incomplete', line: 4 }])
      expect(JSON.stringify(result)).not.toContain('"successor"')
    }
    expect(snapshotTree(store.root)).toEqual(before)
  })

  test.each([row.slice(0, -1), '\r\n\n'])('is not one that ends in %j', async (tail) => {
    const store = createStore()
    appendFileSync(await store.plant(logOf(0)), tail)
    expect(outcomes(await migrate({ root: store.root, ...OURS }))).toEqual({ s: ['passed', 'published'] })
  })

  test('fails too when the loss came after the audit', async () => {
    const store = createStore()
    await store.plant(logOf(0, turn(1), { id: 'a' }))
    const source = await store.plant(logOf(0))
    const through = adapterWith(
      `if (!seen.has(1) && seen.add(1)) await nodeFs.appendFile(${JSON.stringify(source)}, 'broken\\n')`,
    )
    expect(outcomes(await migrate({ root: store.root, through, jobs: 1 })).s).toContain('successor-incomplete')
    expect(store.names()).toEqual(['session.jsonl'])
  })

  test('may be one that the audit could not judge', async () => {
    const store = createStore()
    await store.plant(chatLog(0))
    const report = await migrate({ root: store.root, through: adapterWith(''), limits: { maxNesting: 2 } })
    expect([outcomes(report).s, store.names()]).toEqual([['failed', 'failed', 'nesting-limit'], ['session.jsonl']])
  })

  test.each([
    ['is refused', (text: string) => text.replace('\n', '\nbroken\n')],
    ['loses its descriptor', (text: string) => `${text.split('\n')[0]}\nbroken\n`],
  ])('is the parent of a child that %s, until the child is fixed', async (_what, spoil) => {
    const store = createStore()
    await store.plant(chatLog(3))
    const child = await store.plant(childLog(3))
    const text = readFileSync(child, 'utf8')
    writeFileSync(child, spoil(text))
    const run = async () => outcomes(await migrate({ root: store.root, ...OURS })).s
    expect(await run()).toEqual(['failed', 'failed', 'successor-incomplete', 'child-unread'])
    writeFileSync(child, text)
    expect(await run()).toEqual(['passed', 'published'])
  })
})

describe.skipIf(process.platform === 'win32')('another user than the owner', () => {
  test('writes nothing, through any provider', async () => {
    const store = createStore()
    await store.plant(logOf(0))
    writeFileSync(join(store.directory, 'session.migration.0a.jsonl.tmp'), '')
    const { uid } = statSync(store.root)
    // Only the superuser can give files away, and only this thread can be told that it is someone else.
    const isSuperuser = uid === 0
    if (isSuperuser) chownSync(store.root, 65_534, -1)
    else vi.spyOn(process, 'geteuid').mockReturnValue(uid + 1)
    onTestFinished(() => void vi.restoreAllMocks())
    const before = snapshotTree(store.root)
    for (const options of [OURS, { ...OURS, dryRun: true }, ...(isSuperuser ? [{ through: adapterWith('') }] : [])]) {
      expect(outcomes(await migrate({ root: store.root, ...options })).s).toEqual(['failed', 'failed', 'not-the-owner'])
    }
    expect(snapshotTree(store.root)).toEqual(before)
  })
})

test.each([3, 4])('a stage beside a v%i log is removed, but not while a writer lives', async (version) => {
  const store = createStore()
  const source = await store.plant(logOf(version))
  const [stage, firstWrite] = ['session.migration.0a1b.jsonl.tmp', 'session.v4.jsonl.0a1b.tmp']
  for (const name of [stage, firstWrite]) cpSync(source, join(store.directory, name))
  const writer = await store.mount({ catalog: referenceCatalog(version as 3) }).open('s', 'write')
  await migrate({ root: store.root, ...OURS })
  await writer.close()
  await migrate({ root: store.root, ...OURS, dryRun: true })
  expect(store.names()).toContain(stage)
  const [{ findings }] = (await migrate({ root: store.root, ...OURS })).results
  expect(store.names().filter((name) => name.endsWith('.tmp'))).toEqual([firstWrite])
  expect(findings.map(({ file }) => basename(file!))).toEqual([firstWrite])
})

test("a provider's error does not bring the log into the report", async () => {
  const store = createStore()
  await store.plant(chatLog(0))
  const through = adapterWith(`throw new Error('cannot read row {"text":"a private question"}')`)
  const [{ findings }] = (await migrate({ root: store.root, through })).results
  expect(findings).toMatchObject([{ code: 'migration-failed', message: 'Error: cannot read row …' }])
})

test.each(['for (;;);', 'await new Promise(() => setInterval(() => {}, 1000))'])(
  'a provider that hangs in `%s` is stopped',
  async (trap) => {
    const store = createStore()
    await store.plant(logOf(0))
    const through = adapterWith(trap)
    await expect(migrate({ root: store.root, through, timeoutMs: 3000 })).rejects.toThrow(
      /The adapter trapped made no progress .* on --srv--\/s/,
    )
  },
)

test('an abort stops it', async () => {
  const { root } = await mixedStore()
  const controller = new AbortController()
  await expect(
    migrate({ root, ...OURS, jobs: 1, signal: controller.signal, onProgress: () => controller.abort('stop') }),
  ).rejects.toBe('stop')
  expect(Object.keys(logsIn(root)).length).toBeLessThan(8)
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

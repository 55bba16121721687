import { appendFileSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { referenceCatalog } from '../../../../src/formats/reference.ts'
import { toLines } from '../../../../src/logs/bytes/encode.ts'
import { fileBytes } from '../../../../src/logs/bytes/source.ts'
import { createPolicy } from '../../../../src/logs/open/policy.ts'
import { Disk } from '../../../../src/reference/provider/disk.ts'
import { nativePlatform } from '../../../../src/reference/provider/platform/native.ts'
import { verifiedDigest } from '../../../../src/reference/provider/publish.ts'
import { StoreRoot } from '../../../../src/reference/provider/root.ts'
import { Upgrader } from '../../../../src/reference/provider/upgrader.ts'
import { CHAT, chatLog, childLog, createStore, logOf, turn } from '../../../support/stores.ts'
import { errno, fail, watchedFs } from '../../../support/watched-fs.ts'

const CHANGED = { name: 'JsonlGenerationSourceChangedError' }

async function upgrading(log = logOf(0), catalog: any = referenceCatalog()) {
  const store = createStore()
  const source = await store.plant(log)
  const { fs, before } = watchedFs()
  const policy = createPolicy(catalog)
  const upgrader = new Upgrader(new Disk(fs, nativePlatform(fs)), new StoreRoot(fs, store.root, 'none'), policy)
  const stage = (options = {}, id = 's') => upgrader.stage(id, { projects: [dirname(store.directory)], ...options })
  const upgrade = async (options = {}, id = 's') => (await stage(options, id))()
  return { ...store, source, before, policy, stage, upgrade }
}

test('it holds the lease from the stage to the successor, and then finds nothing to do', async () => {
  const { stage, upgrade, mount, names, events } = await upgrading()
  const commit = await stage()
  await expect(mount().open('s', 'write')).rejects.toMatchObject({ name: 'SessionAlreadyOwnedError' })
  await commit()
  await upgrade()
  expect([names(), await events()]).toEqual([['session.jsonl', 'session.v4.jsonl'], turn(1)])
})

test('a v1 successor has the inherited cut in its header, and every packed chunk', async () => {
  const catalog = referenceCatalog(1)
  const { upgrade, events, directory, source } = await upgrading(chatLog(0, { inherited: [CHAT] }), catalog)
  const migrated = await events('s', { catalog })
  await upgrade()
  const cutIn = (path: string) => JSON.parse(readFileSync(path, 'utf8').split('\n')[0]!).seedLength
  expect([cutIn(join(directory, 'session.v1.jsonl')), await events('s', { catalog })]).toEqual([
    cutIn(source),
    migrated,
  ])
})

test.each([
  ['its source grows', async ({ source }: any) => appendFileSync(source, toLines(turn(2)))],
  [
    'a child appears in another project',
    async ({ plant }: any) => plant(chatLog(3, { id: 'c', cwd: '/c', subagent: SUB })),
  ],
])('nothing is published if %s after the stage, until it is staged again', async (_what, change) => {
  const store = await upgrading()
  const commit = await store.stage()
  await change(store)
  await expect(commit()).rejects.toMatchObject(CHANGED)
  expect(store.names()).toEqual(['session.jsonl'])
  const migrated = await store.events()
  await store.upgrade()
  expect([store.names().length, await store.events()]).toEqual([2, migrated])
})

const SUB = { parent: 's', label: 'helper', descriptor: true }

test('a child whose header comes late is seen, though no project has changed', async () => {
  const { plant, stage, upgrade } = await upgrading()
  const child = await plant(childLog(3))
  const text = readFileSync(child)
  writeFileSync(child, '')
  let seconds = 0
  vi.spyOn(process, 'uptime').mockImplementation(() => (seconds += 10))
  onTestFinished(() => void vi.restoreAllMocks())
  await plant(logOf(0, turn(1), { id: 'other' }))
  await upgrade({}, 'other')
  const commit = await stage()
  writeFileSync(child, text)
  await expect(commit()).rejects.toMatchObject(CHANGED)
})

test('a log that is refused fails as in a write open, unless it changed under the read', async () => {
  const { upgrade, before, source, names } = await upgrading(logOf(0, [{ type: 'acme/x', seq: 0, time: 0, data: {} }]))
  for (const options of [{}, { read: async () => {} }])
    await expect(upgrade(options)).rejects.toMatchObject({ name: 'SessionFormatUnsupportedError' })
  before(/^open session.migration/, () => appendFileSync(source, '\n'))
  await expect(upgrade()).rejects.toMatchObject(CHANGED)
  expect(names()).toEqual(['session.jsonl'])
})

test('nothing is published from a reading that did not open the log', async () => {
  const { upgrade } = await upgrading()
  await expect(upgrade({ read: async () => {} })).rejects.toMatchObject(CHANGED)
})

test('an event that cannot be encoded fails it', async () => {
  const encodeCurrentEvent = () => {
    throw errno('EBADMSG')
  }
  const catalog = { ...referenceCatalog(3).sessionFormatCatalog, encodeCurrentEvent }
  await expect((await upgrading(logOf(0), catalog)).upgrade()).rejects.toMatchObject({ code: 'EBADMSG' })
})

test.each([
  [/^readdir sessions/, 'EIO'],
  [/^open session.lock/, 'EROFS'],
  [/^link/, 'EIO'],
])('a failure at %s leaves only the source, and does not last', async (step, code) => {
  const { upgrade, before, names } = await upgrading()
  before(step, fail(code))
  await expect(upgrade()).rejects.toMatchObject({ code })
  expect(names()).toEqual(['session.jsonl'])
  await upgrade()
  expect(names()).toHaveLength(2)
})

test('an abort after the stage publishes nothing', async () => {
  const { stage, names } = await upgrading()
  const controller = new AbortController()
  const commit = await stage({ signal: controller.signal })
  controller.abort('stop')
  await expect(commit()).rejects.toBe('stop')
  expect(names()).toEqual(['session.jsonl'])
})

test('what passed elsewhere must still be what the stage holds', async () => {
  const { upgrade, policy, names } = await upgrading()
  const follow = (spoil: boolean) => async (stage: any, header: any, writing: Promise<unknown>) => {
    await writing
    const bytes = readFileSync(stage.path)
    if (spoil) writeFileSync(stage.path, bytes.toReversed())
    return verifiedDigest(policy, stage, header, spoil ? [bytes] : fileBytes(stage.path))
  }
  await expect(upgrade({ follow: follow(true) })).rejects.toMatchObject({ code: 'EIO' })
  await upgrade({ follow: follow(false) })
  expect(names()).toEqual(['session.jsonl', 'session.v4.jsonl'])
})

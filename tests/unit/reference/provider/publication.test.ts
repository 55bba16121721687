import { appendFileSync, copyFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { eventsOf } from '../../../../src/contract/api.ts'
import { referenceCatalog } from '../../../../src/formats/reference.ts'
import { toLines } from '../../../../src/logs/bytes/encode.ts'
import { walkFrames } from '../../../../src/logs/bytes/frames.ts'
import { CHAT, chatLog, childLog, createStore, logOf, snapshotTree, turn } from '../../../support/stores.ts'
import { errno, fail, watchedFs } from '../../../support/watched-fs.ts'

const CHANGED = { name: 'JsonlGenerationSourceChangedError' }
const CONFLICT = { name: 'SessionPersistenceCorruptionError', cause: { name: 'JsonlGenerationTargetConflictError' } }

async function migration(log = logOf(0)) {
  const store = createStore()
  const source = await store.plant(log)
  const watched = watchedFs()
  return {
    ...store,
    ...watched,
    source,
    target: join(store.directory, 'session.v4.jsonl'),
    stage: () =>
      join(
        store.directory,
        store.names().find((name) => name.endsWith('.tmp'))!,
      ),
    openForWriting: (signal?: AbortSignal) => store.mount({ fs: watched.fs }).open('s', 'write', { signal }),
  }
}

test.each([0, 1, 2, 3])('a write open of a v%i log publishes v4 alone, and a read open nothing', async (version) => {
  const { root, source, names, events, openForWriting } = await migration(chatLog(version))
  const [tree, bytes] = [snapshotTree(root), readFileSync(source)]
  const migrated = await events()
  expect(snapshotTree(root)).toEqual(tree)
  await openForWriting()
  expect([names().slice(1), readFileSync(source), await events()]).toEqual([['session.v4.jsonl'], bytes, migrated])
})

test('the stage is synced and read before it is linked, and the directory is synced after', async () => {
  const { calls, openForWriting } = await migration()
  await openForWriting()
  const steps = calls
    .filter((call) => /^(sync|link|read|rm) /.test(call))
    .map((call) => call.replace(/session.migration.*/, 'stage'))
  expect(steps.slice(steps.indexOf('sync stage'))).toEqual([
    'sync stage',
    'read stage',
    'link session.v4.jsonl',
    'sync s',
    'read session.v4.jsonl',
    'rm stage',
  ])
})

test('a long log is published in frames of bounded size', async () => {
  const store = createStore('zstd')
  const long = { ...CHAT, prompt: 'x'.repeat(2 ** 21) }
  await store.plant(chatLog(3, { scenes: [long, CHAT] }))
  const migrated = eventsOf(await (await store.mount().open('s', 'write')).read())
  expect(walkFrames(readFileSync(join(store.directory, 'session.v4.jsonl.zstd')))).toHaveLength(3)
  expect(await store.events()).toEqual(migrated)
})

test.each([/^writeFile/, /^sync session.migration/, /^read session.migration/, /^link/])(
  'a failure at %s leaves only the source',
  async (step) => {
    const { before, names, openForWriting } = await migration()
    before(step, fail('EIO'))
    await expect(openForWriting()).rejects.toMatchObject({ code: 'EIO' })
    expect(names()).toEqual(['session.jsonl'])
  },
)

test('an abort before the link publishes nothing', async () => {
  const { before, names, openForWriting } = await migration()
  const controller = new AbortController()
  before(/^sync session.migration/, () => controller.abort('stop'))
  await expect(openForWriting(controller.signal)).rejects.toBe('stop')
  expect(names()).toEqual(['session.jsonl'])
})

test('a stage that does not hold what was written is not published', async () => {
  const { before, stage, names, openForWriting } = await migration()
  before(/^sync session.migration/, () => appendFileSync(stage(), toLines(turn(2))))
  await expect(openForWriting()).rejects.toMatchObject({ code: 'EIO' })
  expect(names()).toEqual(['session.jsonl'])
})

test('a message that disagrees with its stream can be read, but not published', async () => {
  const log = chatLog(3)
  log.rows.find(({ type }) => type === 'assistant/message').data.message.content[0].text = 'edited'
  const { events, names, openForWriting } = await migration(log)
  expect(await events()).toHaveLength(log.rows.length)
  await expect(openForWriting()).rejects.toMatchObject({
    name: 'SessionPersistenceCorruptionError',
    message: expect.stringContaining('verification'),
  })
  expect(names()).toEqual(['session.v3.jsonl'])
})

describe('a rival that publishes first', () => {
  test('is accepted with exactly the staged bytes', async () => {
    const { before, stage, target, openForWriting } = await migration()
    before(/^link/, () => copyFileSync(stage(), target))
    expect(eventsOf(await (await openForWriting()).read())).toEqual(turn(1))
  })

  test.each([
    ['other bytes', (stage: string, target: string) => writeFileSync(target, readFileSync(stage).reverse())],
    ['a tail', (stage: string, target: string) => writeFileSync(target, `${readFileSync(stage, 'utf8')}\n`)],
    ['a link', (stage: string, target: string) => symlinkSync(stage, target)],
    ['a directory', (_stage: string, target: string) => mkdirSync(target)],
    ['a name in another case', () => Promise.reject(errno('EEXIST'))],
  ])('is refused with %s', async (_what, publish) => {
    const { before, stage, target, openForWriting } = await migration()
    before(/^link/, () => publish(stage(), target))
    await expect(openForWriting()).rejects.toMatchObject(CONFLICT)
  })
})

describe('a source that changes', () => {
  test('fails that write open, and the next one includes the change', async () => {
    const { before, source, names, openForWriting } = await migration()
    before(/^sync session.migration/, () => appendFileSync(source, toLines(turn(2))))
    await expect(openForWriting()).rejects.toMatchObject(CHANGED)
    expect(names()).toEqual(['session.jsonl'])
    expect(eventsOf(await (await openForWriting()).read())).toHaveLength(4)
  })

  test('by gaining a higher generation is not published', async () => {
    const { before, plant, openForWriting } = await migration()
    before(/^sync session.migration/, () => plant(logOf(3)).then(() => {}))
    await expect(openForWriting()).rejects.toMatchObject(CHANGED)
  })

  test.each([
    ['read', 1, 'fulfilled'],
    ['write', 2, 'fulfilled'],
    ['read', 3, 'rejected'],
  ] as const)(
    'under a %s open that always publishes, %i times, is migrated again until %s',
    async (access, times, status) => {
      const { before, fs, source, mount, names } = await migration()
      let turns = 1
      before(/^sync session.migration/, () => appendFileSync(source, toLines(turn(++turns))), times)
      const provider = mount({ fs, publishes: 'on-any-open', catalog: referenceCatalog(1) })
      const [outcome] = await Promise.allSettled([provider.open('s', access).then((handle) => handle.read())])
      expect(outcome).toMatchObject(
        status === 'rejected' ? { reason: CHANGED } : { value: { events: { length: 2 * turns } } },
      )
      expect(names().includes('session.v1.jsonl')).toBe(status === 'fulfilled')
    },
  )

  test('into a successor that another writer has extended shows that too', async () => {
    const { before, target, openForWriting } = await migration()
    before(/^sync s$/, () => appendFileSync(target, toLines(turn(2))))
    expect(eventsOf(await (await openForWriting()).read())).toHaveLength(4)
  })
})

describe('children', () => {
  const entriesIn = (events: any[]) =>
    events.filter(({ type }) => type === 'subagent/catalog').map(({ data }) => [data.childId, data.mode])

  test("of any version enter their parent's catalog, a damaged one as unknown", async () => {
    const { plant, events } = await migration()
    await plant(childLog(0, 'a'))
    await plant(childLog(4, 'b'))
    appendFileSync(await plant(childLog(3, 'c')), `x\n${toLines(turn(1))}`)
    await plant(chatLog(3, { id: 'fork', inherited: [CHAT] }))
    expect(entriesIn(await events())).toEqual([
      ['a', 'continuable'],
      ['b', 'continuable'],
      ['c', 'unknown'],
    ])
  })

  test('that cannot be read just now fail the open, since a successor would keep the gap for good', async () => {
    const { plant, before, openForWriting } = await migration()
    await plant(childLog(3))
    before(/^read session.v3/, () => {})
    before(/^read session.v3/, fail('EIO'))
    await expect(openForWriting()).rejects.toMatchObject({ code: 'EIO' })
  })

  test("are part of their parent's revision, and seen by the next open", async () => {
    const { plant, mount } = await migration()
    const provider = mount()
    await provider.open('s', 'read')
    const alone = await provider.stat('s')
    await plant(childLog(3))
    const withChild = await provider.stat('s')
    expect(withChild?.revision).not.toBe(alone?.revision)
    expect(await provider.list()).toContainEqual(withChild)
    expect(entriesIn(eventsOf(await (await provider.open('s', 'read')).read()))).toEqual([['child', 'continuable']])
  })

  test('that appear during a migration stop its publication', async () => {
    const { plant, before, openForWriting } = await migration()
    before(/^sync session.migration/, () => plant(childLog(3)).then(() => {}))
    await expect(openForWriting()).rejects.toMatchObject(CHANGED)
  })
})

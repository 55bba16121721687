import { existsSync, rmSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { referenceAdapter } from '../../../../adapters/reference.ts'
import { eventsOf } from '../../../../src/contract/api.ts'
import { referenceCatalog } from '../../../../src/formats/reference.ts'
import { toLines } from '../../../../src/logs/bytes/encode.ts'
import { referencePlugin } from '../../../../src/reference/provider/plugin.ts'
import { JsonlProvider } from '../../../../src/reference/provider/provider.ts'
import { createStore, HEADER, logOf, turn } from '../../../support/stores.ts'
import { fail, watchedFs } from '../../../support/watched-fs.ts'

const named = (name: string) => ({ name })
const OWNED = named('SessionAlreadyOwnedError')

describe('creating', () => {
  test('the events of a parentSource are stored at once, and refusing them frees the id', async () => {
    const store = createStore()
    const provider = store.mount()
    const forkOf = (events) => ({ parentSource: { sessionId: 'absent', endSeq: 0, events } })
    await expect(provider.create(HEADER, forkOf(turn(2)))).rejects.toThrow('expected 0')
    await provider.create(HEADER, forkOf(turn(1)))
    expect(eventsOf(await (await store.mount().open('s', 'read')).read())).toEqual(turn(1))
  })

  test('a pending session is seen by its own instance only, and closing erases it', async () => {
    const store = createStore()
    const provider = store.mount()
    const handle = await provider.create(HEADER)
    expect(await provider.list()).toEqual([await provider.stat('s')])
    expect(await (await provider.open('s', 'read')).read()).toEqual({ eventState: 'detached', events: [] })
    expect(await handle.append([])).toBeUndefined()
    expect(await store.mount().stat('s')).toBeUndefined()
    await handle[Symbol.asyncDispose]()
    await expect(provider.open('s', 'read')).rejects.toMatchObject({
      name: 'SessionPersistenceNotFoundError',
      sessionId: 's',
    })
    expect(existsSync(store.root)).toBe(false)
  })

  test('a flush stores an empty session, in Zstandard unless told otherwise', async () => {
    const store = createStore('zstd')
    const provider = new JsonlProvider({ root: store.root })
    await provider.create(HEADER)
    await provider.flush()
    await provider.dispose()
    expect([store.names(), await store.events()]).toEqual([['session.v4.jsonl.zstd'], []])
  })

  test('an id is taken while it is pending and once it is stored', async () => {
    const store = createStore()
    const provider = store.mount()
    const [first, second] = await Promise.allSettled([provider.create(HEADER), provider.create(HEADER)])
    expect([first.status, second.status].sort()).toEqual(['fulfilled', 'rejected'])
    await provider.flush()
    await expect(store.mount().create({ ...HEADER, cwd: '/other' })).rejects.toMatchObject(
      named('SessionAlreadyExistsError'),
    )
  })

  test.each([
    [{ createdAt: 1n }, {}, 'TypeError'],
    [{ createdAt: -1 }, {}, 'TypeError'],
    [{ id: '' }, {}, 'TypeError'],
    [{ isSeeded: true }, {}, 'Error'],
    [{}, { inheritedEventCount: 2 }, 'Error'],
    [{ version: 3 }, {}, 'SessionFormatError'],
  ])('a header with %o and options %o is refused', async (members, options, name) => {
    await expect(
      createStore()
        .mount()
        .create({ ...HEADER, ...members }, options),
    ).rejects.toMatchObject({ name })
  })

  test('a fork keeps its inherited count', async () => {
    const store = createStore()
    const handle = await store.mount().create({ ...HEADER, isSeeded: true }, { inheritedEventCount: 2 })
    await handle.append([...turn(1), { type: 'session/end-seed', seq: 2, time: 2, data: { inherited: true } }])
    expect((await store.mount().open('s', 'read')).inheritedEventCount).toBe(2)
  })
})

describe('handles', () => {
  test('a reader sees later appends, in frozen slices', async () => {
    const provider = createStore().mount()
    const writer = await provider.create(HEADER)
    const reader = await provider.open('s', 'read')
    await writer.append([...turn(1), ...turn(2)])
    await writer.flush()
    expect(await reader.read(1, 2)).toEqual({ eventState: 'shared-frozen', events: [turn(1)[1], turn(2)[0]] })
    expect(Object.isFrozen(eventsOf(await writer.read())[0].data)).toBe(true)
  })

  test('bad calls are refused and store nothing', async () => {
    const store = createStore()
    const provider = store.mount()
    const writer = await provider.create(HEADER)
    const reader = await provider.open('s', 'read')
    const signal = AbortSignal.abort('stop')
    await expect(reader.read(-1)).rejects.toThrow('non-negative safe integer')
    await expect(reader.append(turn(1))).rejects.toMatchObject(named('SessionReadOnlyError'))
    await expect(reader.flush()).rejects.toMatchObject(named('SessionReadOnlyError'))
    await expect(writer.append(turn(2))).rejects.toThrow('expected 0')
    await expect(writer.append([{ ...turn(1)[0], data: undefined }])).rejects.toThrow('losslessly JSON-serializable')
    await expect(writer.append(turn(1), { signal })).rejects.toBe('stop')
    await writer.close()
    await expect(writer.append([])).rejects.toMatchObject(named('SessionHandleClosedError'))
    expect(existsSync(store.root)).toBe(false)
  })

  test('a row that could not be read back is not stored', async () => {
    const store = createStore()
    const writer = await store.mount({ limits: { maxNesting: 2 } }).create(HEADER)
    await expect(writer.append(turn(1))).rejects.toMatchObject(named('LimitError'))
    expect(existsSync(store.root)).toBe(false)
  })

  test('a reader never goes back to a shorter log', async () => {
    const store = createStore()
    const log = logOf(4, [...turn(1), ...turn(2)])
    const path = await store.plant(log)
    const reader = await store.mount().open('s', 'read')
    await reader.read()
    truncateSync(path, toLines([log.header, ...turn(1)]).length)
    await expect(reader.read()).rejects.toThrow('shrank')
  })

  test('a read that is overtaken returns no less than the one that overtook it', async () => {
    const store = createStore()
    const { fs, before } = watchedFs()
    const path = await store.plant(logOf(4))
    const reader = await store.mount({ fs }).open('s', 'read')
    const old = await fs.stat(path, { bigint: true })
    writeFileSync(path, toLines(turn(2)), { flag: 'a' })
    before(/^stat session.v4/, () => reader.read().then(() => old))
    before(/^stat session.v4/, () => {}, 2)
    before(/^stat session.v4/, () => old)
    expect(eventsOf(await reader.read())).toHaveLength(4)
  })
})

describe('owning', () => {
  test('one writer at a time, within an instance and across instances', async () => {
    const store = createStore()
    await store.plant(logOf(4))
    const provider = store.mount()
    const opens = await Promise.allSettled([provider.open('s', 'write'), provider.open('s', 'write')])
    expect(opens.filter(({ status }) => status === 'rejected')).toMatchObject([{ reason: OWNED }])
    await expect(store.mount().open('s', 'write')).rejects.toMatchObject(OWNED)
    await provider.dispose()
    expect(eventsOf(await (await store.mount().open('s', 'write')).read())).toEqual(turn(1))
  })

  test('a refused write open keeps no claim, even if the lock file fails to close', async () => {
    const store = createStore()
    const { fs, before } = watchedFs()
    await store.plant(logOf(4, [turn(1)[1]]))
    const provider = store.mount({ fs })
    before(/^close session.lock/, fail('EIO'))
    for (const _attempt of [1, 2]) {
      await expect(provider.open('s', 'write')).rejects.toMatchObject(named('SessionPersistenceCorruptionError'))
    }
  })

  test.each([
    [1, 'fulfilled'],
    [3, 'rejected'],
  ])('when the lock file is removed under the locker %i times, the open is %s', async (times, status) => {
    const store = createStore()
    const { fs, before } = watchedFs()
    await store.plant(logOf(4))
    before(/^stat session.lock/, () => rmSync(join(store.directory, 'session.lock'), { force: true }), 2 * times)
    expect(await Promise.allSettled([store.mount({ fs }).open('s', 'write')])).toMatchObject([{ status }])
  })

  test('a failure to lock is not mistaken for another owner', async () => {
    const store = createStore()
    const { fs, before } = watchedFs()
    await store.plant(logOf(4))
    before(/^open session.lock/, () => ({ fd: -1, close: async () => {} }))
    await expect(store.mount({ fs }).open('s', 'write')).rejects.toMatchObject({ code: 'EBADF' })
  })
})

describe('live events', () => {
  async function liveSession() {
    const store = createStore()
    const watched = watchedFs()
    const warnings: string[] = []
    const provider = store.mount({ fs: watched.fs, onWarning: (message) => warnings.push(message) })
    const handle = await provider.create(HEADER)
    await handle.flush()
    const live = provider.liveSession('s')
    const announce = (number: number) => turn(number).forEach((event) => void live.announce(event))
    return { ...watched, store, provider, handle, live, announce, warnings }
  }

  function fakeTimers() {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
    onTestFinished(() => void vi.useRealTimers())
  }

  test('are stored when the delay ends', async () => {
    const { store, handle, announce } = await liveSession()
    fakeTimers()
    announce(1)
    await handle.flush()
    expect(await store.events()).toEqual([])
    vi.advanceTimersByTime(200)
    await handle.flush()
    expect(await store.events()).toEqual(turn(1))
  })

  test('wait for a flush after a background write failed, and are then stored once', async () => {
    const { store, handle, live, announce, before, warnings } = await liveSession()
    fakeTimers()
    before(/^writeFile/, fail('ENOSPC'))
    announce(1)
    vi.advanceTimersByTime(200)
    await handle.flush()
    announce(2)
    expect([vi.getTimerCount(), warnings]).toEqual([0, [expect.stringContaining('ENOSPC')]])
    await live.flush()
    expect(await store.events()).toEqual([...turn(1), ...turn(2)])
  })

  test('that cannot be stored fail the flush and the close, which still frees the session', async () => {
    const { provider, handle, live, announce, before, warnings } = await liveSession()
    before(/^writeFile/, fail('ENOSPC'), 2)
    announce(1)
    await expect(provider.flush()).rejects.toMatchObject({ name: 'AggregateError', errors: [{ code: 'ENOSPC' }] })
    await Promise.all([live.dispose(), provider.flush()])
    await expect(handle.close()).rejects.toMatchObject({ code: 'ENOSPC' })
    expect(warnings).toEqual([expect.stringContaining('failed to close')])
    await expect(provider.open('s', 'write')).resolves.toMatchObject({ access: 'write' })
  })

  test('go nowhere without a write handle', async () => {
    const { store, handle, live, announce } = await liveSession()
    await handle.close()
    announce(1)
    await live.flush()
    await live.dispose()
    expect(await store.events()).toEqual([])
  })

  test('reach the plugin through its context', async () => {
    const store = createStore()
    const [listeners, services, warnings, disposers]: any[] = [{}, {}, [], []]
    const context = {
      provide: (name: string, service: unknown) => (services[name] = service),
      on: (name: string, listener: unknown) => (listeners[name] = listener),
      effect: (start: () => unknown) => disposers.push(start()),
      logger: { warn: (message: string) => warnings.push(message) },
    }
    writeFileSync(await store.plant(logOf(4, [])), '{"torn', { flag: 'a' })
    referencePlugin.apply(context, { root: store.root, compression: 'none' })
    const endings = [
      () => listeners['session/flush']({ id: 's' }),
      () => listeners['session/disposed']({ id: 's' }),
      disposers[0],
    ]
    for (const [index, end] of endings.entries()) {
      const handle = await services.sessionPersistence.open('s', 'write')
      for (const event of turn(index + 1)) listeners['session/event']({ id: 's' }, event)
      await end()
      expect(await store.events()).toHaveLength(2 * (index + 1))
      await handle.close()
    }
    expect(warnings).toEqual([expect.stringContaining('torn tail')])
  })
})

test("the adapter takes its version from the catalog, and refuses one that isn't the catalog's", () => {
  expect([referenceAdapter(), referenceAdapter({ catalog: referenceCatalog(2) })]).toMatchObject([
    { formatVersion: 4 },
    { formatVersion: 2 },
  ])
  expect(() => referenceAdapter({ formatVersion: 3, catalog: referenceCatalog(2) })).toThrow('the catalog writes v2')
})

test('the provider and its handles work behind a plain proxy, as Cordis and wrappers reach them', async () => {
  const provider = new Proxy(createStore().mount(), {})
  const handle = new Proxy(await provider.create(HEADER), {})
  await handle.append(turn(1))
  expect(eventsOf(await handle.read())).toEqual(turn(1))
  await handle.close()
  expect(await provider.list()).toHaveLength(1)
})

import { appendFileSync, readFileSync, rmSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { eventsOf } from '../../../../src/contract/api.ts'
import { encodeText, toLines } from '../../../../src/logs/bytes/encode.ts'
import { createStore, HEADER, logOf, turn } from '../../../support/stores.ts'
import { fail, watchedFs } from '../../../support/watched-fs.ts'

describe('the first write', () => {
  test('syncs the directories, then the data, and only then gives the log its name', async () => {
    const { fs, calls } = watchedFs()
    await (await createStore().mount({ fs }).create(HEADER)).append(turn(1))
    const steps = calls
      .filter((call) => /^(sync|link)/.test(call))
      .map((call) => call.replace(/dsh-test-.*|\.\w+\.tmp/, '*'))
    expect(steps).toEqual([
      'sync --srv--',
      'sync sessions',
      'sync *',
      'sync session.v4.jsonl*',
      'link session.v4.jsonl',
      'sync s',
    ])
  })

  test.each([/^writeFile/, /^sync .*tmp/, /^link/, /^sync s$/])(
    'that fails at %s leaves nothing, and can be retried',
    async (step) => {
      const store = createStore()
      const { fs, before } = watchedFs()
      const handle = await store.mount({ fs }).create(HEADER)
      before(step, fail('EIO'))
      await expect(handle.append(turn(1))).rejects.toMatchObject({ code: 'EIO' })
      expect(store.names()).toEqual([])
      await handle.append(turn(1))
      expect(await store.events()).toEqual(turn(1))
    },
  )

  test('succeeds although its temporary file can be neither closed nor removed', async () => {
    const store = createStore()
    const { fs, before } = watchedFs()
    before(/^(close|rm) .*tmp/, fail('EIO'), 2)
    await (await store.mount({ fs }).create(HEADER)).append(turn(1))
    expect(await store.events()).toEqual(turn(1))
  })

  test('never replaces what another instance stored meanwhile', async () => {
    const store = createStore()
    const handle = await store.mount().create(HEADER)
    await store.plant(logOf(0))
    await expect(handle.flush()).rejects.toThrow('refusing to materialize')
    expect(store.names()).toEqual(['session.jsonl'])
  })
})

describe.each(['none', 'zstd'] as const)('with compression %s', (compression) => {
  async function writing(tail: Buffer = Buffer.alloc(0)) {
    const store = createStore(compression)
    const path = await store.plant(logOf(4))
    const committed = readFileSync(path)
    appendFileSync(path, tail)
    const watched = watchedFs()
    const handle = await store.mount({ fs: watched.fs }).open('s', 'write')
    return { ...watched, store, path, committed, handle }
  }

  test('an append whose sync fails is rolled back', async () => {
    const { store, path, committed, handle, before } = await writing()
    before(/^(sync|close)/, fail('EIO'), 2)
    await expect(handle.append(turn(2))).rejects.toMatchObject({ code: 'EIO' })
    expect(readFileSync(path)).toEqual(committed)
    await handle.append(turn(2))
    expect(await store.events()).toEqual([...turn(1), ...turn(2)])
  })

  test('an append whose rollback fails too is cut off by the next one', async () => {
    const { store, handle, before } = await writing()
    before(/^(sync|truncate)/, fail('EIO'), 2)
    await expect(handle.append(turn(2))).rejects.toThrow(AggregateError)
    await handle.append(turn(2))
    expect(await store.events()).toEqual([...turn(1), ...turn(2)])
  })

  test('an append to a log that was deleted fails, and makes no new file', async () => {
    const { store, path, handle } = await writing()
    await handle.append(turn(2))
    rmSync(path)
    for (const _attempt of [1, 2]) await expect(handle.append(turn(3))).rejects.toMatchObject({ code: 'ENOENT' })
    expect(store.names()).toEqual([])
  })

  test('a torn tail stays until the first append, which keeps what was read from it', async () => {
    const tail = (await encodeText(toLines(turn(2)), compression)).subarray(0, -1)
    const { store, path, committed, handle, before } = await writing(tail)
    const events = [...turn(1), ...turn(2), ...turn(3)]
    const kept = compression === 'zstd' ? 4 : 3
    await handle.flush()
    expect(readFileSync(path)).toEqual(Buffer.concat([committed, tail]))
    before(/^writeFile/, fail('ENOSPC'))
    await expect(handle.append(events.slice(kept))).rejects.toMatchObject({ code: 'ENOSPC' })
    expect(eventsOf(await handle.read())).toEqual(events.slice(0, kept))
    await handle.append(events.slice(kept))
    // A plain row that lacks only its newline is whole, and so is kept in a copy.
    expect([await store.events(), store.names().length]).toEqual([events, compression === 'zstd' ? 1 : 2])
  })

  test('complete rows that recovery drops are saved before they are cut off', async () => {
    const text = `{"broken\n${toLines([turn(2)[0]])}`
    const tail = (await encodeText(text, compression)).subarray(0, compression === 'zstd' ? -1 : undefined)
    const { store, handle } = await writing(tail)
    await handle.append(turn(2))
    const saved = store.names().find((name) => name.endsWith('.dropped'))!
    expect(readFileSync(join(store.directory, saved))).toEqual(tail)
    expect(await store.events()).toEqual([...turn(1), ...turn(2)])
  })

  test('a log that is repaired while it is being read is read again', async () => {
    const store = createStore(compression)
    const path = await store.plant(logOf(4))
    const { length } = readFileSync(path)
    appendFileSync(path, '{"t')
    const { fs, before } = watchedFs()
    before(/^read session/, () => truncateSync(path, length))
    expect(await store.events('s', { fs })).toEqual(turn(1))
  })
})

test('read-only storage is named as the cause, with the errno kept', async () => {
  const store = createStore()
  await store.plant(logOf(0))
  const { fs, before } = watchedFs()
  before(/^open session.lock/, fail('EROFS'))
  await expect(store.mount({ fs }).open('s', 'write')).rejects.toMatchObject({
    code: 'EROFS',
    message: expect.stringContaining('writable'),
  })
})

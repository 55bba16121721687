import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { eventsOf } from '../../src/contract/api.ts'
import { referenceCatalog } from '../../src/formats/reference.ts'
import { toLines } from '../../src/logs/bytes/encode.ts'
import { walkFrames } from '../../src/logs/bytes/frames.ts'
import { encodeFrame } from '../../src/logs/bytes/zstd.ts'
import { repository } from '../support/cli.ts'
import { required } from '../support/environment.ts'
import { CHAT, chatLog, createStore, HEADER, logOf, turn } from '../support/stores.ts'

function dsh(action: 'read' | 'write', root: string, compression: string, input?: unknown) {
  const script = join(repository, 'tests/fixtures/providers/drive-published-dsh.mjs')
  const options = { cwd: join(repository, 'tests/upstream/provider'), input: JSON.stringify(input), maxBuffer: 2 ** 28 }
  return JSON.parse(
    execFileSync(required('DSH_NODE24'), [script, action, root, compression], options).toString() || 'null',
  )
}

function restored({ header, rows }: ReturnType<typeof logOf>, target: 1 | 4) {
  const catalog = referenceCatalog(target).createSessionFormatCatalogWithChildren([])
  const restore = catalog.createRestore(header, { recovery: 'strict', validation: 'current' })
  for (const row of structuredClone(rows)) restore.decodeRow(row)
  return restore.finish().events
}

const log = chatLog(0, { id: 'a b/开', cwd: '/my proj/开发', scenes: [CHAT, { ...CHAT, prompt: '你好 \u{1F600}\n' }] })
const storedEvents = restored(log, 1)

describe.each(['none', 'zstd'] as const)('with compression %s', (compression) => {
  test("a log that DSH's provider wrote opens and migrates in ours, and DSH still reads it", async () => {
    const store = createStore(compression)
    const { type: _type, ...meta } = log.header
    dsh('write', store.root, compression, { meta, batches: [storedEvents.slice(0, 3), storedEvents.slice(3)] })

    const handle = await store.mount().open(log.id, 'write')

    expect(eventsOf(await handle.read())).toEqual(restored(log, 4))
    expect(await store.events(log.id)).toEqual(restored(log, 4))
    expect(dsh('read', store.root, compression)).toMatchObject([{ events: storedEvents }])
  })

  test("DSH's provider lists and reads a log that we planted", async () => {
    const store = createStore(compression)
    await store.plant(log)
    expect(dsh('read', store.root, compression)).toMatchObject([
      { meta: { id: log.id, cwd: log.header.cwd }, events: storedEvents },
    ])
  })
})

test('we recover the same events as DSH from a frame of several blocks, wherever it is torn', async () => {
  const store = createStore('zstd')
  const todo = (seq: number) => ({
    type: 'todo/write',
    seq,
    time: 1,
    data: {
      todos: [
        {
          content: createHash('shake128', { outputLength: 9000 }).update(String(seq)).digest('hex'),
          status: 'pending',
        },
      ],
    },
  })
  const frame = await encodeFrame(toLines([turn(2)[0], ...Array.from({ length: 20 }, (_, index) => todo(index + 3))]))
  const cuts = [
    ...Array.from({ length: 24 }, (_, index) => Math.ceil((index * frame.length) / 24) + 1),
    frame.length - 5,
    frame.length - 4,
    frame.length - 1,
  ]
  for (const cut of cuts)
    appendFileSync(await store.plant(logOf(0, turn(1), { id: `cut-${cut}` })), frame.subarray(0, cut))

  const theirs = dsh('read', store.root, 'zstd')

  for (const { meta, events } of theirs)
    expect(await store.events(meta.id, { catalog: referenceCatalog(1) })).toEqual(events)
  expect(new Set(theirs.map(({ events }: any) => events.length)).size).toBe(4)
})

test('the zstd command verifies our frames and their checksums', async () => {
  const store = createStore('zstd')
  const handle = await store.mount().create(HEADER)
  await handle.append(turn(1))
  await handle.append(turn(2))
  const path = join(store.directory, 'session.v4.jsonl.zstd')
  const decompress = () => execFileSync('zstd', ['--decompress', '--stdout', path], { encoding: 'utf8', stdio: 'pipe' })
  expect(decompress()).toBe(toLines([logOf(4).header, ...turn(1), ...turn(2)]))

  const bytes = readFileSync(path)
  bytes[walkFrames(bytes)[1].end - 1] ^= 1
  writeFileSync(path, bytes)
  expect(decompress).toThrow('checksum')
})

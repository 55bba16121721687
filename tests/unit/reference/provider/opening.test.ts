import { appendFileSync, mkdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { eventsOf } from '../../../../src/contract/api.ts'
import { createCatalog } from '../../../../src/formats/catalog.ts'
import { referenceCatalog } from '../../../../src/formats/reference.ts'
import { plantLog, toLines } from '../../../../src/logs/bytes/encode.ts'
import { CHAT, chatLog, childLog, createStore, foreignCatalog, HEADER, logOf, turn } from '../../../support/stores.ts'
import { fail, watchedFs } from '../../../support/watched-fs.ts'

const CORRUPT = 'SessionPersistenceCorruptionError'
const UNSUPPORTED = 'SessionFormatUnsupportedError'
const event = (seq: number, type: string, members = {}) => ({ type, seq, time: seq, data: {}, ...members })
const outcomeOf = (call: Promise<unknown>) =>
  call.then(
    (value) => (value ? 'found' : 'absent'),
    ({ name }) => name,
  )

describe('a bad entry', () => {
  const header = (version: number, members = {}) => toLines([logOf(version, [], members).header])

  test.each([
    ['an empty file', 'session.v4.jsonl', '', 'absent', CORRUPT],
    ['a header that is not JSON', 'session.v9.jsonl', '{\n', 'absent', CORRUPT],
    ['a header of the wrong shape', 'session.v4.jsonl', '[]\n', 'absent', CORRUPT],
    ['a relative cwd', 'session.v4.jsonl', header(4, { cwd: 'srv' }), 'absent', CORRUPT],
    ['a newer format', 'session.v9.jsonl', header(9), UNSUPPORTED, UNSUPPORTED],
    ['a retired field', 'session.jsonl', header(0, { sandboxMode: 'on' }), CORRUPT, CORRUPT],
    ['an old name on another version', 'session.jsonl', header(1), CORRUPT, CORRUPT],
    ['the current name on an older version', 'session.v4.jsonl', header(3), UNSUPPORTED, UNSUPPORTED],
    ['the header of another directory', 'session.v4.jsonl', header(4, { cwd: '/other' }), CORRUPT, CORRUPT],
    ['the header of its neighbour', 'session.v4.jsonl', header(4, { id: 'sound' }), CORRUPT, CORRUPT],
  ])("such as %s does not open, and is in no other session's way", async (_what, name, content, stat, open) => {
    const store = createStore()
    await store.plant(logOf(0, turn(1), { id: 'sound' }))
    mkdirSync(store.directory)
    writeFileSync(join(store.directory, name), content)
    const provider = store.mount()
    expect([await outcomeOf(provider.stat('s')), await outcomeOf(provider.open('s', 'read'))]).toEqual([stat, open])
    expect(await provider.list()).toMatchObject([{ header: { id: 'sound', version: 4 } }])
    expect(await store.events('sound')).toEqual(turn(1))
  })

  test('that is a directory, or past a limit, is not listed', async () => {
    const store = createStore()
    await store.plant(logOf(4, [], { id: 'x'.repeat(99) }))
    mkdirSync(join(store.directory, 'session.jsonl'), { recursive: true })
    mkdirSync(join(store.directory, '../empty'))
    expect(await store.mount({ limits: { maxLineBytes: 99 } }).list()).toEqual([])
  })

  test('that is stored twice is neither listed nor opened', async () => {
    const store = createStore()
    for (const cwd of ['/a', '/b']) await store.plant(logOf(4, [], { cwd }))
    expect(await store.mount().list()).toEqual([])
    await expect(store.events()).rejects.toThrow('duplicate')
  })

  test('of a newer format says where it is and what to do', async () => {
    const store = createStore()
    await store.plant(logOf(4))
    const path = await store.plant(logOf(10))
    const message = expect.stringContaining('the log was written by a newer harness — upgrade the harness to open it')
    await expect(store.events()).rejects.toMatchObject({ location: { kind: 'jsonl', path }, message })
  })
})

describe('the root', () => {
  test('with a log in the other encoding refuses every call', async () => {
    const store = createStore()
    await plantLog(store.root, logOf(4, [], { id: 'other' }), 'zstd')
    const provider = store.mount()
    for (const call of [() => provider.list(), () => provider.stat('s'), () => provider.create(HEADER)]) {
      await expect(call()).rejects.toThrow('configured for compression "none"')
    }
  })

  test('may hold unrelated files', async () => {
    const store = createStore()
    await store.plant(logOf(4))
    for (const directory of ['.', '..', '../..']) writeFileSync(join(store.directory, directory, 'notes.txt'), '')
    expect(await store.mount().list()).toHaveLength(1)
    expect(await store.mount().stat('absent')).toBeUndefined()
  })

  test('with a flat log is refused', async () => {
    const store = createStore()
    await store.plant(logOf(4))
    writeFileSync(join(store.directory, '../old.jsonl'), '')
    await expect(store.mount().list()).rejects.toThrow('flat-file layout')
  })

  test.each([/^read session/, /^realpath/])('that fails at %s is not taken for empty', async (step) => {
    const store = createStore()
    await store.plant({ ...logOf(4), id: 'misplaced' })
    const { fs, before } = watchedFs()
    before(step, fail('EIO'))
    await expect(store.mount({ fs }).list()).rejects.toMatchObject({ code: 'EIO' })
  })

  test('may spell a directory in another way, but not lend a log to another id', async () => {
    const store = createStore()
    await store.plant(logOf(4))
    const elsewhere = join(dirname(store.directory), 'S2')
    renameSync(store.directory, elsewhere)
    symlinkSync(elsewhere, store.directory)
    expect(await store.mount().list()).toMatchObject([{ header: { id: 's' } }])
    await expect(store.events('S2')).rejects.toThrow('belongs to session "s"')
  })
})

describe('a body', () => {
  const retired = event(2, 'request/header', { data: { header: { system: 'x' } } })
  const developer = event(2, 'developer/message', { ignorable: true })

  test.each([
    ['a gap before a turn/end', 4, toLines([event(5, 'turn/start'), event(6, 'turn/end')]), CORRUPT],
    ['a gap in the last turn', 4, toLines([event(5, 'turn/start'), event(6, 'step/start')]), 'found'],
    ['two lines of rubbish in the last turn', 4, 'x\ny\n', 'found'],
    ['rubbish before a turn/end', 0, `x\n${toLines(turn(2))}`, CORRUPT],
    ['rubbish in the last turn', 0, `x\n${toLines([turn(2)[0]])}`, 'found'],
    ['a gap in the last turn', 0, toLines([event(5, 'turn/start')]), 'found'],
    ['retired syntax', 4, toLines([retired]), CORRUPT],
    ['retired syntax after a bad row', 4, `x\n${toLines([event(2, 'tool/code-dispatch')])}`, UNSUPPORTED],
    ['a broken ignorable developer message after a bad row', 4, `x\n${toLines([developer])}`, CORRUPT],
    ['an unknown event', 4, toLines([event(2, 'x/y')]), UNSUPPORTED],
    ['an ignorable unknown event', 4, toLines([event(2, 'x/y', { ignorable: true })]), 'found'],
    ['an ignorable unknown event', 0, toLines([event(2, 'x/y', { ignorable: true })]), UNSUPPORTED],
    ['a turn that ends twice', 4, toLines([{ ...turn(1)[1], seq: 2 }]), CORRUPT],
    ['a turn that ends twice', 3, toLines([{ ...turn(1)[1], seq: 2 }]), UNSUPPORTED],
    ['too deep a row', 4, `${'['.repeat(2000)}\n`, 'LimitError'],
  ])('with %s, at v%i', async (_what, version, text, outcome) => {
    const store = createStore()
    const path = await store.plant(logOf(version))
    appendFileSync(path, text)
    const before = readFileSync(path)
    for (const catalog of [undefined, foreignCatalog(4)]) {
      expect(await outcomeOf(store.events('s', { catalog }))).toBe(outcome)
    }
    expect(readFileSync(path)).toEqual(before)
  })

  test('with both an unknown event and a broken story is corrupt, whichever comes first', async () => {
    const store = createStore()
    await store.plant(logOf(4, [event(0, 'x/y'), event(1, 'step/end')]))
    expect(await outcomeOf(store.events())).toBe(CORRUPT)
  })

  test('with a bad row in a complete frame is corrupt when current, and recovered when historical', async () => {
    const store = createStore('zstd')
    await store.plant(logOf(3, [...turn(1), 'x']))
    expect(await store.events()).toEqual(turn(1))
    await store.plant(logOf(4, [...turn(1), 'x']))
    expect(await outcomeOf(store.events())).toBe(CORRUPT)
  })

  test('that is current before v4 is held to its vocabulary and shapes, but not to its story', async () => {
    const idless = chatLog(3)
    delete idless.rows.find(({ type }) => type === 'user/message').data.id
    const logs = [logOf(3, [{ ...turn(1)[1], seq: 0 }]), logOf(3, [event(0, 'x/y')]), idless]
    const outcomes = []
    for (const log of logs) {
      const store = createStore()
      await store.plant(log)
      outcomes.push(await outcomeOf(store.events('s', { catalog: referenceCatalog(3) })))
    }
    expect(outcomes).toEqual(['found', UNSUPPORTED, CORRUPT])
  })

  test('is refused in the words of a foreign catalog that refuses its header', async () => {
    const store = createStore()
    await store.plant(logOf(3, [], { extra: 1 }))
    expect(await outcomeOf(store.events('s', { catalog: foreignCatalog(3) }))).toBe(CORRUPT)
  })

  test.each([2, 3, 4] as const)(
    'of a v%i fork keeps its inherited count when a bad row is dropped',
    async (version) => {
      const store = createStore()
      const log = chatLog(version, { inherited: [CHAT] })
      await store.plant({ ...log, rows: [...log.rows, event(log.rows.length + 1, 'turn/start')] })
      const handle = await store.mount({ catalog: referenceCatalog(version) }).open('s', 'read')
      expect(handle.inheritedEventCount).toBe(log.rows.findIndex(({ type }) => type === 'session/end-seed'))
      expect(eventsOf(await handle.read())).toHaveLength(log.rows.length)
    },
  )

  test('has its packed rows expanded at v1', async () => {
    const store = createStore()
    const { rows } = chatLog(0)
    await store.plant(chatLog(0))
    const events = await store.events('s', { catalog: referenceCatalog(1) })
    expect(events.map(({ seq }) => seq)).toEqual([...events.keys()])
    expect(events.length).toBeGreaterThan(rows.length)
  })
})

describe('work that is saved', () => {
  test('a current log meets no edge', async () => {
    const { parts } = referenceCatalog(3).sessionFormatCatalog
    const migrations = parts.migrations.map((edge) => ({
      ...edge,
      createStage: vi.fn(edge.createStage.bind(edge)),
      migrateHeader: vi.fn(edge.migrateHeader.bind(edge)),
    }))
    const catalog = createCatalog({ ...parts, migrations })
    const store = createStore()
    const calls = () =>
      migrations.flatMap(({ createStage, migrateHeader }) => [...createStage.mock.calls, ...migrateHeader.mock.calls])
    await store.plant(logOf(3))
    await store.events('s', { catalog })
    expect(calls()).toEqual([])
    await store.plant(logOf(0, [], { id: 'old' }))
    await store.events('old', { catalog })
    expect(calls()).not.toEqual([])
  })

  test.each([0, 4])('an open of a v%i log, its reads and a write open read the file once', async (version) => {
    const store = createStore()
    const path = await store.plant(chatLog(version))
    const { fs, calls } = watchedFs()
    const provider = store.mount({ fs, catalog: referenceCatalog(version === 0 ? 3 : 4) })
    await (await provider.open('s', 'read')).read()
    await (await provider.open('s', 'write')).read()
    expect(calls.filter((call) => call.startsWith('read ') && path.endsWith(call.slice(5)))).toHaveLength(1)
  })

  test('a project is listed again only if it has changed, or might have', async () => {
    const store = createStore()
    await store.plant(logOf(4))
    const { fs, calls, before } = watchedFs()
    const provider = store.mount({ fs })
    const clock = vi.spyOn(process, 'uptime')
    onTestFinished(() => clock.mockRestore())
    const listings = []
    for (const [second, ctimeMs] of [1, 1, 1, 1, 2, 2].entries()) {
      clock.mockReturnValue(2 * second)
      before(/^stat --srv--/, () => ({ ctimeMs }))
      expect(await provider.list()).toHaveLength(1)
      listings.push(calls.splice(0).includes('readdir --srv--'))
    }
    expect(listings).toEqual([true, true, true, false, true, true])
  })

  test('children are found in a project that is not listed again, one whose header comes late too', async () => {
    const store = createStore()
    await store.plant(chatLog(3))
    await store.plant(childLog(3, 'early'))
    const late = await store.plant(childLog(3, 'late'))
    const bytes = readFileSync(late)
    writeFileSync(late, '')
    let now = 0
    const clock = vi.spyOn(process, 'uptime').mockImplementation(() => (now += 5))
    onTestFinished(() => clock.mockRestore())
    const provider = store.mount()
    const children = async () =>
      eventsOf(await (await provider.open('s', 'read')).read()).filter(({ type }) => type === 'subagent/catalog')

    expect(await children()).toHaveLength(1)
    writeFileSync(late, bytes)
    expect(await children()).toHaveLength(2)
    expect(await children()).toHaveLength(2)
  })

  test('two logs are remembered, and a change is seen at once', async () => {
    const store = createStore()
    const paths = await Promise.all(['a', 'b', 'c'].map((id) => store.plant(logOf(4, turn(1), { id }))))
    const { fs, calls } = watchedFs()
    const provider = store.mount({ fs })
    for (const id of ['a', 'b', 'a', 'c', 'a', 'b']) await provider.open(id, 'read')
    expect(calls.filter((call) => call.startsWith('read '))).toHaveLength(4)
    appendFileSync(paths[1], toLines(turn(2)))
    expect(eventsOf(await (await provider.open('b', 'read')).read())).toHaveLength(4)
  })
})

import { existsSync } from 'node:fs'
import { expect, test } from 'vitest'
import { referenceAdapter } from '../../../adapters/reference.ts'
import { referenceCatalog } from '../../../src/releases/reference.ts'
import { plantLog } from '../../../src/storage/encode.ts'
import { cannotRun, gateFiles, log, outline, unsupported } from './logs.ts'

const one = { 'session.jsonl': log() }

/** The reference adapter, with some calls of its provider replaced. */
function broken(replace: (real: any, storage: any) => object, members = {}): any {
  const adapter: any = referenceAdapter()
  async function mount(storage: unknown) {
    const { persistence, dispose } = await adapter.mount(storage)
    const real = { list: () => persistence.list(), open: (id: string, access: string) => persistence.open(id, access) }
    return { persistence: { ...real, ...replace(real, storage) }, dispose }
  }
  return { ...adapter, mount, ...members }
}

const findingsThrough = async (through: any, options = {}) =>
  (await gateFiles(one, { through, ...options })).results[0]!.findings

test('fixtures with one id each open in storage of their own, which is removed', async () => {
  const scratchDirs = new Set<string>()
  const adapter: any = referenceAdapter()
  const createStorage = (options: any) => (scratchDirs.add(options.scratchDir), adapter.createStorage(options))
  const files = { ...one, 'session.v4.jsonl': log(4), 'session.1.jsonl': unsupported }
  const report = await gateFiles(files, { through: { ...adapter, createStorage } })
  expect(report.subject).toMatchObject({ name: 'reference', through: adapter.name })
  expect(report.results.map(({ status, details }) => [status, details.opens])).toEqual([
    ['failed', undefined],
    ['passed', true],
    ['passed', true],
  ])
  expect([...scratchDirs].map(existsSync)).toEqual([false, false, false, false])
})

test('a provider that lists a session and cannot open it fails, where the catalog alone passes', async () => {
  const through = broken((_real, storage) => ({ open: () => Promise.reject(new Error(`no edge in ${storage.root}`)) }))
  expect((await gateFiles(one, { through })).results).toMatchObject([
    {
      status: 'failed',
      details: { verdict: 'restored', opens: false },
      findings: [
        {
          code: 'provider-fails',
          after: expect.stringMatching(/^open\(id, "read"\) with compression/),
          observed: expect.stringMatching(/^Error: no edge in <scratch>/),
        },
      ],
    },
  ])
})

test('so does one that cannot resume it, omits it, or loses an event', async () => {
  const readOnly = broken((real) => ({
    open: (id: string, access: string) => (access === 'read' ? real.open(id, access) : Promise.reject(new Error('no'))),
  }))
  expect(await findingsThrough(readOnly)).toMatchObject([{ after: expect.stringContaining('"write"') }])
  expect(await findingsThrough(broken(() => ({ list: async () => [] })))).toMatchObject([{ code: 'provider-omits' }])
  const lossy = broken((real) => ({
    async open(id: string, access: string) {
      const handle = await real.open(id, access)
      return {
        header: handle.header,
        inheritedEventCount: 0,
        read: () => handle.read(0, 1),
        close: () => handle.close(),
      }
    },
  }))
  expect(await findingsThrough(lossy)).toMatchObject([
    { code: 'provider-differs', message: expect.stringMatching(/turn\/end .* is gone/) },
  ])
})

test('a call that hangs fails that fixture, and cleanup still runs', async () => {
  let destroyed = 0
  const destroyStorage = () => Promise.reject(new Error(`also broken ${++destroyed}`))
  const never = () => new Promise(() => {})
  const hanging = { name: 'h', formatVersion: 4, createStorage() {}, plant() {}, mount: never, destroyStorage }
  expect(await findingsThrough(hanging, { timeoutMs: 5 })).toMatchObject([
    { after: 'mount()', observed: 'Error: no answer within 5 ms' },
  ])
  expect(destroyed).toBe(1)
  expect(await findingsThrough(broken(() => ({}), { destroyStorage }))).toMatchObject([
    { after: expect.stringContaining('destroyStorage()') },
  ])
})

test('a store without files is planted through its hook, between setup and teardown', async () => {
  const calls: unknown[] = []
  const adapter: any = referenceAdapter()
  const through = {
    ...adapter,
    files: undefined,
    setup: () => 'server',
    createStorage: (options: any) => (
      calls.push(options.shared),
      adapter.createStorage({ ...options, compression: 'none' })
    ),
    plant: (storage: any, stored: any) => plantLog(adapter.files.root(storage), stored, 'none'),
    teardown: (shared: unknown) => calls.push(`stop ${String(shared)}`),
  }
  expect(await findingsThrough(through)).toEqual([])
  expect(calls).toEqual(['server', 'stop server'])
})

test("the catalog follows the provider's version, unless one is chosen", async () => {
  const files = { ...one, 'session.v4.jsonl': log(4) }
  const through = referenceAdapter({ formatVersion: 2 })
  expect((await gateFiles(files, { through })).subject.formatVersion).toBe(2)
  expect((await gateFiles(one, { through: { ...through, catalog: referenceCatalog(2) } })).subject.name).toBe('custom')
  expect(outline(await gateFiles(files, { through: { ...through, catalog: referenceCatalog(2) }, target: 4 }))).toEqual(
    {
      'session.jsonl': 'passed',
      'session.v4.jsonl': 'skipped newer-than-provider',
    },
  )
})

test('an adapter that cannot plant, or whose setup fails, cannot run', async () => {
  await expect(findingsThrough(broken(() => ({}), { files: undefined, plant: undefined }))).rejects.toMatchObject(
    cannotRun(/no files or plant/),
  )
  const setup = () => new Promise(() => {})
  await expect(findingsThrough(broken(() => ({}), { setup, setupTimeoutMs: 5 }))).rejects.toMatchObject(
    cannotRun(/setup .* within 5 ms/),
  )
})

test('an interruption ends a call that hangs, and tears down', async () => {
  const interruption = new AbortController()
  let isTornDown = false
  const list = () => (interruption.abort(), new Promise(() => {}))
  const through = broken(() => ({ list }), { teardown: () => (isTornDown = true) })
  await expect(findingsThrough(through, { signal: interruption.signal })).rejects.toMatchObject({ name: 'AbortError' })
  expect(isTornDown).toBe(true)
})

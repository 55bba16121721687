import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { referenceAdapter } from '../../../../adapters/reference.ts'
import { catalogFor } from '../../../../src/formats/kernel/any-catalog.ts'
import { referenceCatalog } from '../../../../src/formats/reference.ts'
import { Execution } from '../../../../src/harness/execution/execution.ts'
import { loadFixture } from '../../../../src/jobs/gate/fixtures/read.ts'
import open from '../../../../src/jobs/gate/through/opening.entry.ts'
import { plantLog } from '../../../../src/logs/bytes/encode.ts'
import { becomeJobThread } from '../../../../src/project/threads/supervised.ts'
import { scratch } from '../../../support/scratch.ts'
import { cannotRun, gateFiles, gateIn, log, outline, unsupported } from './logs.ts'

// The job then runs in this thread, where coverage is measured.
becomeJobThread()

const one = { 'session.jsonl': log() }

/** The reference adapter with `members`, in which `base` is that adapter and `opening` wraps its provider's `open`. */
const adapterWith = (members: string) => ({
  'adapter.mjs': `
    import { appendFileSync } from 'node:fs'
    import { referenceCatalog } from 'dsh-session-conformance'
    import { referenceAdapter } from 'dsh-session-conformance/adapters'
    const base = referenceAdapter()
    const opening = (before) => async (storage) => {
      const mounted = await base.mount(storage)
      const open = mounted.persistence.open.bind(mounted.persistence)
      mounted.persistence.open = async (id, access) => (await before(id), open(id, access))
      return mounted
    }
    export default { ...base, ${members} }`,
})
const through = './adapter.mjs'

test('fixtures with one id each open in storage of their own', async () => {
  const files = { ...one, 'session.v4.jsonl': log(4), 'session.1.jsonl': unsupported }
  const report = await gateFiles(files, { through: 'reference' })
  expect(report.subject).toMatchObject({ name: 'reference', through: referenceAdapter().name })
  expect(report.results.map(({ status, details }) => [status, details.opens])).toEqual([
    ['failed', undefined],
    ['passed', true],
    ['passed', true],
  ])
})

test("a user's catalog has met every fixture before the setup, so that its hang leaves nothing to tear down", async () => {
  const members = `setup: () => appendFileSync('up', ''), teardown() {}`
  const cwd = scratch({ ...one, 'session.1.jsonl': log(), ...adapterWith(members) })
  const ours = catalogFor(referenceCatalog(), [])
  const wasUp: boolean[] = []
  const createScan = (header, options) => (wasUp.push(existsSync(join(cwd, 'up'))), ours.createScan!(header, options))

  const { summary } = await gateIn(cwd, { through, catalog: { ...ours, createScan } })

  expect([summary.passed, wasUp]).toEqual([2, [false, false, false, true]])
})

test('a provider that refuses, crashes or hangs fails that fixture, and the rest are judged', async () => {
  const ids = ['a-refuses', 'b-exits', 'c-hangs', 'd-skips', 'e-sound']
  const cwd = scratch({
    ...Object.fromEntries(ids.map((id) => [`${id}/session.jsonl`, log(0, undefined, { id })])),
    ...adapterWith(`
      setup: () => 'server',
      teardown: (shared) => appendFileSync('calls', 'stop ' + shared),
      mount: opening((id) => {
        if (id === 'a-refuses') throw new Error('no edge')
        if (id === 'b-exits') process.exit(7)
        if (id === 'c-hangs') return new Promise(() => {})
        if (id === 'd-skips') throw Object.assign(new Error('not here'), { name: 'CheckSkipped', why: 'not-applicable' })
      })`),
  })
  const { results } = await gateIn(cwd, { through, timeoutMs: 4000 })
  const failing = (members: object) => ({
    status: 'failed',
    details: { verdict: 'restored', opens: false },
    findings: [{ code: 'provider-fails', ...members }],
  })
  expect(results).toMatchObject([
    failing({ after: expect.stringMatching(/^open\(id, "read"\) with compression/), observed: 'Error: no edge' }),
    failing({ message: expect.stringContaining('status 7'), after: expect.stringMatching(/^opening it with/) }),
    failing({ after: expect.stringContaining('open("c-hangs"'), message: expect.stringContaining('Nothing settled') }),
    { status: 'skipped', details: { why: 'not-applicable' } },
    { status: 'passed', details: { opens: true } },
  ])
  expect(readFileSync(join(cwd, 'calls'), 'utf8')).toBe('stop server')
})

test('a store without files is planted through its hook', async () => {
  // It stores the log of the preflight, and loses the fixture.
  const members = `files: undefined, async plant(storage, { id, version }) {
    if (version < base.formatVersion) return
    const handle = await (await base.mount(storage)).persistence.create({ version, id, createdAt: 1, isSeeded: false })
    await handle.flush().then(() => handle.close())
  }`
  const report = await gateFiles({ ...one, ...adapterWith(members) }, { through })
  expect(report.results[0]!.findings).toMatchObject([{ code: 'provider-omits', after: 'list()' }])
})

test("the catalog follows the provider's version, unless one is chosen", async () => {
  const newer = { 'session.v4.jsonl': log(4) }
  const atTwo = { kind: 'reference', formatVersion: 2 } as const
  expect((await gateFiles(newer, { through: atTwo })).subject.formatVersion).toBe(2)
  expect(outline(await gateFiles({ ...one, ...newer }, { through: atTwo, target: 4 }))).toEqual({
    'session.jsonl': 'passed',
    'session.v4.jsonl': 'skipped newer-than-provider',
  })
  const own = { 'session.jsonl': unsupported, ...adapterWith('catalog: referenceCatalog(2)') }
  expect((await gateFiles(own, { through })).subject.name).toBe('custom')
  expect((await gateFiles(own, { through, target: 3 })).subject.name).toBe('reference')
  expect(
    (await gateFiles(own, { through: 'reference', target: 3, cwd: undefined, paths: [scratch(own)] })).subject,
  ).toMatchObject({ formatVersion: 3 })
})

test('the reference provider writes the format of a release that is the target', async () => {
  const report = await gateFiles(one, { through: 'reference', target: '0.2.2' })
  expect([report.subject.formatVersion, report.results[0]!.details.opens]).toEqual([4, true])
})

test('an adapter that cannot plant, or whose setup fails, cannot run', async () => {
  const gating = (members: string) => gateFiles({ ...one, ...adapterWith(members) }, { through })
  await expect(gating('files: undefined, plant: undefined')).rejects.toMatchObject(cannotRun(/no files or plant/))
  await expect(gating("setup() { throw new Error('no server') }")).rejects.toMatchObject(cannotRun(/setup.*no server/))
})

describe('opening one fixture', () => {
  const base: any = referenceAdapter()

  /** The failure, when some calls of the reference provider are replaced. */
  async function failureWith(replace: (real: any, storage: any) => object, members = {}, isCompared = true) {
    async function mount(storage: unknown) {
      const { persistence, dispose } = await base.mount(storage)
      const real = { list: () => persistence.list(), open: (id, access) => persistence.open(id, access) }
      return { persistence: { ...real, ...replace(real, storage) }, dispose }
    }
    const { header, rows }: any = await loadFixture(join(scratch({ 'a.jsonl': log(4) }), 'a.jsonl'), {})
    const expected = isCompared ? { header, inheritedEventCount: 0, events: rows } : undefined
    const host: any = { adapter: { ...base, mount, ...members }, source: {}, onProgress() {}, onStorages() {} }
    const settings = { seed: 1, exhaustive: false, shared: undefined, scratchRoot: scratch() }
    return new Execution(host, settings, 'none')
      .run((context) => open(context, { log: { id: header.id, version: 4, header, rows }, expected }))
      .catch((error) => error.finding)
  }

  const lossy = (real: any) => ({
    async open(id: string, access: string) {
      const handle = await real.open(id, access)
      const { header } = handle
      return { header, inheritedEventCount: 0, read: () => handle.read(0, 1), close: () => handle.close() }
    },
  })

  test('passes a sound provider, planted either way', async () => {
    expect(await failureWith(() => ({}))).toBeUndefined()
    const plant = (storage: any, stored: any) => plantLog(base.files.root(storage), stored, 'none')
    expect(await failureWith(() => ({}), { files: undefined, plant })).toBeUndefined()
  })

  test('names the call that failed, and no folder of this machine', async () => {
    const readOnly = (real: any, { root }: any) => ({
      open: (id, access) => (access === 'read' ? real.open(id, access) : Promise.reject(new Error(`no ${root}`))),
    })
    expect(await failureWith(readOnly)).toMatchObject({
      code: 'provider-fails',
      after: 'open(id, "write")',
      observed: expect.stringMatching(/^Error: no scratch/),
    })
  })

  test('fails one that omits it, or loses an event that can be compared', async () => {
    expect(await failureWith(() => ({ list: async () => [] }))).toMatchObject({ code: 'provider-omits' })
    expect(await failureWith(lossy)).toMatchObject({
      code: 'provider-differs',
      message: expect.stringMatching(/turn\/end .* is gone/),
    })
    expect(await failureWith(lossy, {}, false)).toBeUndefined()
  })
})

import { once } from 'node:events'
import { createServer } from 'node:net'
import { describe, expect, it, onTestFinished } from 'vitest'
import { type RunOptions, runSuites } from '../../../src/harness/run.ts'
import { adapterProject } from '../../support/adapter-project.ts'

const ROUND_TRIP = 'handles/fresh-instance-continues'

function run(members: string, options: RunOptions = {}) {
  const { cwd } = adapterProject({ members })
  return runSuites({ cwd, adapter: 'adapter.mjs', only: [ROUND_TRIP], jobs: 1, ...options })
}

/** A mount whose `create` first runs this code. */
const creating = (code: string) => `async mount(storage) {
  const mounted = await base.mount(storage)
  const create = mounted.persistence.create.bind(mounted.persistence)
  mounted.persistence.create = async (...args) => { ${code}; return create(...args) }
  return mounted
},`

describe('a mistake in the set-up gets one message', () => {
  it.each([
    [
      'the legacy API',
      'mount: () => ({ persistence: { append() {}, readFrom() {} }, dispose() {} }),',
      /legacyAdapter/,
    ],
    ['a wrong formatVersion', 'formatVersion: 4,', /formatVersion is 4, but the provider writes format v3/],
    ['plant throws', 'files: undefined, plant() { tabel.insert() },', /plant failed: tabel .* \(adapter\.mjs:\d+\)/],
    ['plant stores nothing', 'files: undefined, plant() {},', /plant stores nothing/],
    ['failWrites cannot be ended', 'async failWrites() {},', /failWrites failed: it must return the function/],
    ['a live session throws', 'live: () => ({ announce() { ctx.emit() }, flush() {}, dispose() {} }),', /announce/],
    [
      'destroyStorage throws',
      `destroyStorage() { throw new Error('no such user') },`,
      /destroyStorage failed: no such/,
    ],
  ])('%s', async (_name, members, message) => {
    await expect(run(members)).rejects.toMatchObject({
      name: 'CannotRunError',
      message: expect.stringMatching(message),
    })
  })
})

it('a client that blocks the thread of the proxy gets one message', async () => {
  const members =
    "server: { address: () => ({ path: 'none' }), via: (storage) => ({ ...storage }) }, mount() { for (;;); },"
  await expect(run(members, { timeoutMs: 200 })).rejects.toThrow(/blocked its thread/)
})

it('a hook that fails only in a check is named, and no rule is', async () => {
  const members = `files: undefined, async plant({ root, compression }, log) {
    if (log.version > 3) throw new Error('unknown version')
    const { persistence } = await base.mount({ root, compression })
    const handle = await persistence.create({ version: 3, id: log.id, createdAt: 1, isSeeded: false })
    await handle.flush().then(() => handle.close())
  },`
  const { results } = await run(members, { only: ['ERR-2'] })
  const findings = results.filter(({ status }) => status === 'failed').map(({ findings }) => findings[0]!)
  expect(findings[0]).toMatchObject({
    code: 'hook-failed',
    message: "The adapter's plant failed.",
    file: 'adapter.mjs',
  })
  expect(findings[0]!.rule).toBeUndefined()
})

describe('a server', () => {
  /** The provider hides the socket's error, as many do. */
  async function provided() {
    const server = createServer((socket) => socket.end()).listen(0, '127.0.0.1')
    await once(server, 'listening')
    onTestFinished(() => void server.close())
    const { port } = server.address() as { port: number }
    const members = creating(`const socket = new (await import('node:net')).Socket().connect(${port}, '127.0.0.1')
      await new Promise((done, fail) => socket.resume().on('end', done).on('error', () => fail(new Error('storage is down'))))`)
    return { server, members }
  }

  it('that is gone before the run stops it', async () => {
    const { server, members } = await provided()
    server.close()
    await expect(run(members)).rejects.toThrow(/^The provider's server cannot be reached \(connect ECONNREFUSED/)
  })

  it('that goes during the run stops it, with no failure shown', async () => {
    const { server, members } = await provided()
    const failed: unknown[] = []
    const running = run(members, {
      only: ['handles'],
      onProgress(progress) {
        if (progress.failed) failed.push(progress)
        server.close()
      },
    })
    await expect(running).rejects.toThrow(/no longer does\. The provider's server cannot be reached/)
    expect(failed).toEqual([])
  })
})

it('a provider that uses up what mount needs gets its failures', async () => {
  const members = `mount(storage) {
    if ((globalThis.mounts = (globalThis.mounts ?? 0) + 1) > 9) throw new Error('too many clients')
    return base.mount(storage)
  },`
  const { results } = await run(members)
  expect(results.map(({ status }) => status)).toEqual(['failed', 'passed'])
})

it('a storage with an undefined member reaches another process', async () => {
  const members = `createStorage: (options) => ({ ...base.createStorage(options), unset: undefined }),`
  const { summary } = await run(members, { only: ['processes/lease-excludes-another-process/created/raw'] })
  expect(summary).toMatchObject({ passed: 1, skipped: 0 })
})

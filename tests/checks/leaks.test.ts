import { once } from 'node:events'
import { createServer } from 'node:net'
import { expect, onTestFinished, test } from 'vitest'
import { runSuites } from '../../src/harness/run.ts'
import { adapterProject } from '../support/adapter-project.ts'

const LEAKS = 'leaks/dispose-leaves-nothing'

/** The other check mounts 130 instances, one after another. The server greets 20 clients, and turns away the rest. */
async function failuresWith(mounting: string) {
  const server = createServer((client) => client.on('error', () => {}).write('hello'))
  server.maxConnections = 20
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  const { cwd } = adapterProject({
    members: `files: undefined, async mount(storage) {
      const { connect } = await import('node:net')
      const dial = () => new Promise((resolve, reject) => {
        const socket = connect(${server.address().port}, '127.0.0.1').on('data', () => resolve(socket))
        socket.on('close', () => reject(new Error('too many connections')))
      })
      const mounted = await base.mount(storage)
      ${mounting}
      return mounted
    },`,
  })
  const { results } = await runSuites({ cwd, adapter: 'adapter.mjs', only: [LEAKS, 'limits/reopenings'], jobs: 1 })
  expect(results.map(({ status }) => status)).not.toContain('skipped')
  return results.filter(({ status }) => status === 'failed').map(({ id, findings }) => [id, findings[0]!.observed])
}

test('a leak of connections is named, and does not use up the server for other checks', async () => {
  expect(await failuresWith('await dial()')).toEqual([
    [LEAKS, expect.stringMatching(/^each instance leaves a connection opened at adapter\.mjs:\d+$/)],
  ])
})

test('what a leaked interval throws fails only the check of leaks', async () => {
  const failures = await failuresWith(`
    const { dispose } = mounted
    let isDisposed = false
    mounted.dispose = () => dispose().finally(() => (isDisposed = true))
    setInterval(() => { if (isDisposed) { isDisposed = false; throw new Error('the pool is closed') } }, 5)`)

  expect(failures.map(([id]) => id)).toEqual([LEAKS])
})

test('a connection and an interval that all instances share are no leak, nor is a close that is not waited for', async () => {
  const failures = await failuresWith(`
    globalThis.sweeper ??= setInterval(() => {}, 1000)
    const shared = await (globalThis.shared ??= dial())
    if (shared.destroyed) throw new Error('the shared connection is gone')
    shared.write('ping')
    const { openSync, closeSync } = await import('node:fs')
    const [{ dispose }, file] = [mounted, openSync(process.execPath)]
    mounted.dispose = () => dispose().finally(() => setTimeout(closeSync, 100, file))`)

  expect(failures).toEqual([])
})

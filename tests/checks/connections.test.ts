// What an adapter's `server` unlocks, on a store behind a loopback socket.

import { join } from 'node:path'
import { expect, test } from 'vitest'
import { runSuites } from '../../src/harness/run.ts'
import { repository } from '../support/cli.ts'
import { idsWith, withStatus } from '../support/reports.ts'
import { scratch } from '../support/scratch.ts'

/** `members` may use `base`, the sound adapter. */
function run(only: string[], members = '', changes = '') {
  const provider = JSON.stringify(join(repository, 'adapters/mutants/parts/row-provider.ts').replaceAll('\\', '/'))
  const cwd = scratch({
    'adapter.ts': `import { rowAdapter } from ${provider}
      const base = rowAdapter('rows', { ${changes} })
      export default { ...base, ${members} }`,
  })
  return runSuites({ cwd, adapter: 'adapter.ts', only, jobs: 1 })
}

const RETRIES = `read: (client, read) => client.send(read).catch(() => client.send(read)),
  write: (client, all) => client.send(...all).catch(() => client.send(...all))`

test('a client that retries passes, and the proxy stands in for failWrites', async () => {
  const only = ['connections/retry-stores-once/append', 'connections/never-means-absent/stat', 'failed-writes']
  const report = await run([...only, 'live/failed-events-are-stored-once'], '', RETRIES)

  expect(report.summary).toMatchObject({ passed: 7, failed: 0, skipped: 0 })
  expect(report.results.find(({ id }) => id === only[0])!.details.tried).toEqual({ faults: 6 })
})

test('a client that never connects again breaks no rule, but needs failWrites to go on after an outage', async () => {
  const once = `(client, what) => client.isDead ? Promise.reject(new Error('dead'))
    : client.send(...(typeof what[0] === 'string' ? [what] : what)).catch((error) => { client.isDead = true; throw error })`
  const only = ['connections/live-events-are-stored-once/append', 'live/failed-close-frees-the-session']

  const report = await run(only, '', `read: ${once}, write: ${once}`)

  expect(idsWith(report, 'passed')).toEqual([only[0]])
  expect(withStatus(report, 'skipped')).toMatchObject([{ details: { why: 'needs-hook', hooks: ['failWrites'] } }])
})

test('a write that the server finishes after its connection has closed does not fail the next writer', async () => {
  // It lands just before the next write, which is then refused for its seq.
  const overtaken = `async write(client, all) {
    const late = globalThis.late
    globalThis.late = undefined
    if (late?.port === globalThis.port) await client.send(...late.all).catch(() => {})
    await client.send(...all).catch((error) => {
      if (/was lost/.test(error.message)) globalThis.late = { all, port: globalThis.port }
      throw error
    })
  }`
  const server = 'server: { ...base.server, address: (storage) => ((globalThis.port = storage.port), storage) }'

  const { summary } = await run(['connections/write-is-kept-or-refused/first-write'], server, overtaken)

  expect(summary).toMatchObject({ passed: 1, failed: 0 })
})

test('without an address, the checks are not observable and say what to add', async () => {
  const { results } = await run(['connections/killed-writer/append'], 'server: undefined')
  expect(results).toMatchObject([{ status: 'skipped', details: { why: 'not-observable', hooks: ['server'] } }])
})

test.each([
  ['server: undefined', { why: 'not-observable', hooks: ['server'] }],
  ['server: base.server', { why: 'not-applicable' }],
])('a hand-over that was held at no step is no pass (%s)', async (server, details) => {
  const writers = "writers: { exclusion: 'cross-process' }"
  const { results } = await run(['writers/hand-over-at-each-step/closing'], `${server}, ${writers}`)
  expect(results).toMatchObject([{ status: 'skipped', details }])
})

test.each([
  ['ignores the proxy', 'server: { ...base.server, via: (storage) => storage }', /sent nothing to the proxy/],
  ['changes its storage', 'server: { ...base.server, via: Object.assign }', /must return a new storage/],
  ['gives a port as text', `server: { ...base.server, address: (s) => ({ ...s, port: '1' }) }`, /port as a number/],
])('the run does not start if the adapter %s', async (_, members, message) => {
  await expect(run(['failed-writes'], members)).rejects.toThrow(message)
})

import { join } from 'node:path'
import { expect, test } from 'vitest'
import { cli, cliReport } from '../support/cli.ts'
import { examples } from '../support/docs.ts'
import { edit, only, project } from '../support/project.ts'
import { idsWith, withStatus } from '../support/reports.ts'

const ADAPTER = 'conformance/adapter.mjs'

/** The Cordis starter, on DSH's published Cordis and session store. */
async function starter(...edits: [string, string][]) {
  const cwd = project(['@deepseek-ai/cordis', '@deepseek-ai/dsh-session'])
  await cli(['init', 'cordis'], { cwd })
  for (const [from, to] of edits) edit(join(cwd, ADAPTER), from, to)
  return { cwd }
}

const plugin = (source: string): [string, string] => ['plugin: referencePlugin', `plugin: ${source}`]

test('the live path of a plugin is judged through the real session store', async () => {
  const files = "files: { root: ({ root }) => root, compressions: ['zstd'] }, services:"
  const { report } = await cliReport(
    ['run', ADAPTER, ...only('live', 'plugin/service*')],
    await starter(['services:', files]),
  )

  expect(report.summary).toEqual({ passed: 12, failed: 0, expected: 0, skipped: 0 })
})

test('the storage that cordisAdapter makes reaches another process', async () => {
  const { report } = await cliReport(
    ['run', ADAPTER, ...only('restart/next-process-goes-on/clean-end')],
    await starter(),
  )

  expect(report.summary).toMatchObject({ passed: 1, failed: 0, skipped: 0 })
})

test('a plugin that does not listen to session/flush fails', async () => {
  const deaf = `(ctx, config) => referencePlugin.apply(
    Object.create(ctx, { on: { value: (name, listener) => name === 'session/flush' || ctx.on(name, listener) } }), config)`

  const { report } = await cliReport(
    ['run', ADAPTER, ...only('live/failed-close*', 'live/later*', 'live/barrier*')],
    await starter(plugin(deaf)),
  )

  expect(idsWith(report, 'failed')).toContain('live/later-writer-takes-over')
  expect(idsWith(report, 'passed')).toContain('live/barrier-stores-the-buffer/close')
})

test('without the session store, the live checks say what to add', async () => {
  const { report } = await cliReport(['run', ADAPTER, ...only('live/later*')], await starter(['[SessionStore]', '[]']))

  expect(report.results).toMatchObject([{ status: 'skipped', details: { why: 'needs-hook', hooks: ['live'] } }])
})

test('a service is called through the proxy that DSH gets, on which #private members fail', async () => {
  const service = `class extends Service {
    #sessions = []
    constructor(ctx) { super(ctx, 'sessionPersistence') }
    async create() { return this.#sessions }
  }`
  const options = await starter(['{ Context }', '{ Context, Service }'], plugin(service))

  const { report } = await cliReport(['run', ADAPTER, ...only('plugin/service*')], options)

  expect(withStatus(report, 'failed')[0]?.findings[0]?.observed).toContain('private member #sessions')
})

test.each([
  ['waits for a service', `{ inject: ['database'], apply() {} }`, 'still waits for database'],
  ['provides another name', `(ctx) => void ctx.provide('persistence', {})`, 'no service "sessionPersistence"'],
  ['throws', `() => { throw new Error('no licence') }`, 'no licence'],
])('a plugin that %s gets one message', async (_, source, message) => {
  const { status, stderr } = await cli(['run', ADAPTER], await starter(plugin(source)))

  expect([status, stderr]).toEqual([2, expect.stringContaining(message)])
})

test('the plugin in docs/providers.md passes', async () => {
  const plugin = examples('providers.md', 'js').find((code) => code.includes('cordisAdapter'))!
  const cwd = project(['@deepseek-ai/cordis', '@deepseek-ai/dsh-session'], { 'plugin.mjs': plugin })

  const { report } = await cliReport(['run', 'plugin.mjs', ...only('handles/fresh-instance-continues')], { cwd })

  expect(report.summary).toMatchObject({ passed: 1, failed: 0 })
})

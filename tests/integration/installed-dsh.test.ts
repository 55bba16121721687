import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { cli, cliReport } from '../support/cli.ts'
import { required } from '../support/environment.ts'
import { only, project, upstreamProvider } from '../support/project.ts'
import { idsWith, withStatus } from '../support/reports.ts'

const node = required('DSH_NODE24')

test("DSH's published provider passes all that applies to it, and nothing that the bridge would answer", async () => {
  const { status, report } = await cliReport(['run', 'dsh'], { cwd: upstreamProvider, node })

  expect(withStatus(report, 'failed')).toEqual([])
  expect(status).toBe(0)
  expect(report.subject).toMatchObject({ name: expect.stringContaining('@0.1.0-rc.8'), formatVersion: 0 })
  expect(report.summary.passed).toBeGreaterThan(250)
  for (const id of ['torn-tail/every-cut', 'crashes/flushed-events-survive', 'io-errors/failed-append-rolls-back']) {
    const explored = withStatus(report, 'passed').filter((result) => result.id.startsWith(id))
    expect(explored.map(({ details }) => details.states! > 1)).toEqual(expect.arrayContaining([true, true]))
  }
  const bridged = /one-writer|closed-handle|read-handle-refuses|aborted-append|unfinished-turn|copies-header|^live\//
  expect(idsWith(report, 'passed').filter((id) => bridged.test(id))).toEqual([])
  expect(new Set(withStatus(report, 'skipped').map(({ details }) => details.why))).toEqual(new Set(['not-applicable']))
})

test('without DSH there is one message and exit status 2', async () => {
  const { status, stderr } = await cli(['run', 'dsh'], { cwd: project(), node })
  expect([status, stderr]).toEqual([2, expect.stringContaining('dsh-session-persistence-jsonl is not installed')])
})

/** Releases with handles are not published, so these stand in for them: DSH's package names around our provider. */
describe('a release with handles', () => {
  const sessionStore = join(upstreamProvider, 'node_modules/@deepseek-ai/dsh-session/lib/index.js')
  const apply = (publishes: string) => `
    import * as catalog from '@deepseek-ai/dsh-session-format-catalog'
    import { referencePlugin } from 'dsh-session-conformance'
    const start = (ctx, config) => referencePlugin.apply(ctx, { ...config, catalog, publishes: '${publishes}' })`
  const asClass = `export default class { constructor(ctx, config) { start(ctx, config) } }`
  const asModule = `export const name = 'jsonl'; export const apply = start`
  const withBareReads = `export default function (ctx, config) {
    const bare = async (opening) => {
      const handle = await opening, read = handle.read.bind(handle)
      return Object.assign(handle, { read: async (...args) => (await read(...args)).events })
    }
    start(Object.create(ctx, { provide: { value(name, real) {
      const create = real.create.bind(real), open = real.open.bind(real)
      ctx.provide(name, Object.assign(real, { create: (...args) => bare(create(...args)), open: (...args) => bare(open(...args)) }))
    } } }), config)
  }`

  function release(version: number, provider: string, folder = 'node_modules') {
    const sources = {
      'dsh-session-persistence-jsonl': provider,
      'dsh-session': `export { default } from ${JSON.stringify(sessionStore)}; export const SESSION_FORMAT_VERSION = ${version}`,
      'dsh-session-persistence': `export * from 'dsh-session-conformance'`,
      'dsh-session-format-catalog': `import { referenceCatalog } from 'dsh-session-conformance'
        export const { sessionFormatCatalog, createSessionFormatCatalogWithChildren, historicalSessionFormatCatalog } = referenceCatalog(${version})`,
    }
    const files = Object.entries(sources).flatMap(([name, source]) => [
      [
        `${folder}/@deepseek-ai/${name}/package.json`,
        JSON.stringify({ name, version: '9.9.9', type: 'module', main: 'index.js' }),
      ],
      [`${folder}/@deepseek-ai/${name}/index.js`, source],
    ])
    return project(['@deepseek-ai/cordis'], Object.fromEntries(files))
  }

  test.each([
    ['a class', 4, 'on-write-open', asClass],
    ['a module', 3, 'on-write-open', asModule],
    ['bare reads', 1, 'on-any-open', withBareReads],
  ])('as %s is found to write v%i and publish %s', async (_, formatVersion, publishes, form) => {
    const cwd = release(formatVersion, `${apply(publishes)}\n${form}`)

    const selection = only('{plugin,lease}/**/raw', 'publication/*read*/**/raw', 'live/barrier*/**/raw')
    const { report } = await cliReport(['run', 'dsh', ...selection], { cwd, node })

    expect(report.subject).toMatchObject({ formatVersion, publishes })
    expect(withStatus(report, 'failed')).toEqual([])
    const passed = idsWith(report, 'passed')
    expect(passed).toEqual(
      expect.arrayContaining(['plugin/errors-are-dsh-classes/raw', 'live/barrier-stores-the-buffer/close/raw']),
    )
    expect(passed.some((id) => id.startsWith('lease/excludes-other-instance'))).toBe(publishes === 'on-write-open')
  })

  test('is found where pnpm keeps the dependencies of dependencies', async () => {
    const cwd = release(4, `${apply('on-write-open')}\n${asClass}`, 'node_modules/.pnpm/node_modules')
    const { report } = await cliReport(['run', 'dsh', ...only('plugin/errors*/raw')], { cwd, node })
    expect(report.summary.passed).toBe(1)
  })

  test('that publishes on a read open by mistake is not taken for an earlier release', async () => {
    const cwd = release(4, `${apply('on-any-open')}\n${asClass}`)
    const { status } = await cliReport(['run', 'dsh', ...only('publication/*read*/**/raw')], { cwd, node })
    expect(status).toBe(1)
  })
})

import { rmSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { parse } from 'yaml'
import { CATALOG, edgeFolder, edgePackage, json, KNOWN_TYPES } from '../../../support/checkout.ts'
import { cli, cliReport } from '../../../support/cli.ts'
import { scratch } from '../../../support/scratch.ts'
import { log, turn, unsupported, userMessage } from '../gate/logs.ts'
import { fork, member, PROVIDER } from './fork.ts'

const SOURCE = `${CATALOG}/src/index.ts`
const configured = (gate: object) => ({
  'conformance.config.json': json({ gate: { scenarios: ['snapshots/*'], ...gate } }),
})

describe('a checkout that writes v0', () => {
  test('gets from init all that verify needs', async () => {
    const { cwd, at, read, run } = fork(0, {
      'snapshots/a/session.jsonl': log(),
      'snapshots/b/session.jsonl': log(0, turn(1, userMessage('Hello'))),
      'web/kept/session.jsonl': log(),
      '.gitignore': 'node_modules\nlib\nmine\n',
      'mine/run/session.jsonl': log(),
      'snapshots/damaged/session.jsonl': `${log()}{\n`,
      'web/no-session/page.html': '',
      'toy/session.jsonl': '{"type":"session"}\n',
    })
    expect((await cli(['init'], { cwd: at('snapshots') })).status).toBe(0)
    expect(JSON.parse(read('conformance.config.json'))).toEqual({
      gate: {
        scenarios: ['snapshots/*', 'web/kept'],
        unversioned: ['toy/session.jsonl'],
        exclude: ['snapshots/damaged/session.jsonl'],
        against: expect.any(String),
      },
      release: '.',
      baseline: 'conformance.baseline.json',
    })
    const { steps } = parse(read('.github/workflows/session-conformance.yml')).jobs.verify
    expect(steps.at(-1).run).toContain('verify --against "$BASE"')
    expect((await cli(['verify'], { cwd })).status).toBe(0)

    rmSync(at('snapshots/b'), { recursive: true })
    const { status, results } = await run('verify', '--only', 'gate')
    expect([status, results['gate/snapshots/b/session.jsonl']]).toEqual([1, 'failed generation-removed'])
  })

  test('is judged by its own Session, with the early shapes that its provider still reads', async () => {
    const { id: _id, role: _role, ...early } = userMessage('Hello').data
    const { run } = fork(0, {
      'early/session.jsonl': log(0, turn(1, { ...userMessage(''), data: early })),
      'later/session.v4.jsonl': log(4),
      'unknown/session.jsonl': unsupported,
    })
    const { report } = await run('gate')
    expect(report.subject).toMatchObject({ name: 'Session', formatVersion: 0 })
    expect(report.results.map(({ details }: any) => details.verdict)).toEqual([
      'restored',
      'unsupported',
      'unsupported',
    ])
  })

  test("has its provider's sources judged from any folder, and the file named", async () => {
    const { at } = fork(0, {
      ...member(
        PROVIDER,
        '@acme/dsh-session-persistence-jsonl',
        "export { Service as default } from '@acme/dsh-session'",
      ),
      ...member(
        'packages/vendor/cordis',
        '@acme/cordis',
        `export class Context {
          sessionPersistence = {}
          fiber = { dispose() {} }
          get() {}
          async plugin(plugin: any) {
            plugin.inject && plugin.apply(this)
            return this.fiber
          }
        }`,
      ),
    })
    // Node 20 has no Zstandard, which listing the checks does not use.
    const preload = scratch({ 'zstd.cjs': "require('node:zlib').zstdCompress ??= () => {}" })
    const env = { NODE_OPTIONS: `--require ${JSON.stringify(`${preload}/zstd.cjs`)}` }
    const { report } = await cliReport(['list', 'dsh'], { cwd: at('packages/core'), env })
    expect(report.subject).toMatchObject({
      name: '@acme/dsh-session-persistence-jsonl',
      description: 'loaded from ../session/session-persistence-jsonl/src/index.ts',
    })
  })
})

describe('a fork with a format of its own', () => {
  test('has its edges named by init, which excludes nothing on the word of its catalog alone', async () => {
    const { cwd, edit, read } = fork(5, { ...edgePackage(4), 'snapshots/a/session.v4.jsonl': log(4) })
    edit(SOURCE, 'string[] = []', "string[] = ['turn/end']")
    expect((await cli(['init'], { cwd })).stdout).toContain('the catalog @acme/dsh-session-format-catalog')
    const { edges, gate } = JSON.parse(read('conformance.config.json'))
    expect([edges, gate.exclude]).toEqual([[`./${edgeFolder(4)}`], undefined])
  })

  test("gets the reference's place for a refusal that names none", async () => {
    const { run } = fork(5, { 'session.v4.jsonl': log(4, [...turn(1), ...turn(7)]) })
    const [finding] = (await run('gate')).report.results[0].findings
    expect(finding).toMatchObject({ code: 'foreign-refusal', line: 4, eventType: 'turn/start', seq: 2 })
  })

  test('is sent to its own code when only its catalog refuses a log', async () => {
    const { run, edit } = fork(5, { 'session.v4.jsonl': log(4) })
    edit(SOURCE, 'string[] = []', "string[] = ['turn/end']")
    const [finding] = (await run('gate')).report.results[0].findings
    expect(finding.hint).toMatch(/^The reference catalog restores this log/)
  })

  test('fails verify for a forgotten refresh, unless the scenario is pinned', async () => {
    const { run } = fork(5, {
      ...configured({ pinned: ['snapshots/listed'] }),
      'snapshots/due/session.v4.jsonl': log(4),
      'snapshots/listed/session.v4.jsonl': log(4),
      'snapshots/pinned/session.v4.jsonl': log(4),
      'snapshots/pinned/snapshot.yml': 'sessionFormat: { version: 4 }',
      'snapshots/rerun/session.v4.jsonl': log(4),
      'snapshots/rerun/session.v5.jsonl': log(5, [...turn(1), ...turn(2)]),
    })
    expect((await run('verify', '--only', 'refreshed')).results).toEqual({
      'refreshed/snapshots/due/session.v4.jsonl': 'failed refresh-due',
      'refreshed/snapshots/listed/session.v4.jsonl': 'skipped pinned',
      'refreshed/snapshots/pinned/session.v4.jsonl': 'skipped pinned',
      'refreshed/snapshots/rerun/session.v5.jsonl': 'passed',
    })
    await run('refresh')
    expect((await run('verify')).status).toBe(0)
  })

  test('fails verify for what refresh wrote before an edge was mended, until it is rewritten', async () => {
    const { edit, run } = fork(5, { ...configured({}), 'snapshots/a/session.v4.jsonl': log(4) })
    await run('refresh')
    edit(SOURCE, "'first'", "'mended'")
    expect((await run('verify')).results['refreshed/snapshots/a/session.v5.jsonl']).toBe('failed refreshed-stale')
    await run('refresh', '--rewrite', '--against', 'HEAD')
    expect((await run('verify')).status).toBe(0)
  })

  test('fails verify for an edited generation, given a ref', async () => {
    const { edit, run } = fork(5, { ...configured({}), 'snapshots/a/session.v4.jsonl': log(4) })
    edit('snapshots/a/session.v4.jsonl', '"createdAt":1', '"createdAt":2')
    const { results } = await run('verify', '--against', 'HEAD', '--only', 'gate')
    expect(results).toEqual({ 'gate/snapshots/a/session.v4.jsonl': 'failed generation-changed' })
  })

  test('fails verify for a new event type that its Session or its catalog refuses', async () => {
    const { edit, run } = fork(5, {
      'conformance.config.json': json({ release: '.' }),
      'packages/acme/notes/src/types.ts': `declare module '@acme/dsh-session' {
        interface SessionEventMap {
          /** 'acme/in-a-comment': {} */
          'acme/note': { 'not/a-type': string }
        }
        interface Other { 'acme/other': never }
      }`,
    })
    const messages = async () =>
      (await run('verify', '--only', 'vocabulary/accepted')).report.results[0].findings.map(
        ({ message }: any) => message,
      )
    expect(await messages()).toEqual(['KNOWN_SESSION_EVENT_TYPES lacks acme/note'])
    edit(KNOWN_TYPES, '[', "['acme/note', ")
    expect(await messages()).toEqual([])
    edit(SOURCE, 'string[] = []', "string[] = ['acme/note']")
    expect(await messages()).toEqual(['the catalog refuses acme/note'])
  })
})

import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { referenceCatalog } from '../../../../src/formats/reference.ts'
import { checkEdge } from '../../../../src/jobs/edge/check.ts'
import { extendCatalog } from '../../../../src/jobs/edge/extend.ts'
import { binary, cli, cliReport } from '../../../support/cli.ts'
import { headerOf, note, numbered, refusalFrom, restore, turnEnd } from '../../../support/rows.ts'
import { scratch } from '../../../support/scratch.ts'
import { codesIn, sound, trusting } from './edges.ts'

const EDGE = 'session-format-v4-to-v5'
const failures = ({ results }) =>
  Object.fromEntries(results.filter(({ status }) => status === 'failed').map((result) => [result.id, codesIn(result)]))

async function started(files = {}) {
  const cwd = scratch(files)
  await cli(['init', 'edge'], { cwd })
  const edit = (file, from, to) => {
    const path = join(cwd, EDGE, file)
    writeFileSync(path, readFileSync(path, 'utf8').replace(from, to))
  }
  return { cwd, edit }
}

test.for([
  ['a missing path', './none', 'Cannot find the edge ./none'],
  ['a module that is no edge', 'other.mjs', 'That is no edge'],
  ['a module that does not load', 'broken.mjs', 'does not load'],
])('%s gets one message and exit status 2', async ([, edge, message]) => {
  const cwd = scratch({ 'other.mjs': 'export const x = 1', 'broken.mjs': 'throw new Error("no")' })
  const { status, stderr } = await cli(['edge', edge!], { cwd })
  expect([status, stderr]).toEqual([2, expect.stringContaining(message!)])
})

test('metadata that the exports do not bear out fails, whichever law is asked for', async () => {
  const { cwd, edit } = await started()
  edit('package.json', '"targetRestorer": "targetRestorer"', '"targetRestorer": "restoreV5"')
  const { status, report } = await cliReport(['edge', EDGE, '--only', 'history'], { cwd })
  expect([status, failures(report)]).toEqual([1, { metadata: ['metadata-untrue'] }])
})

test('what an edge imports is held against what it declares, even if it then does not load', async () => {
  const { cwd } = await started()
  appendFileSync(
    join(cwd, EDGE, 'src/header.ts'),
    `import type { Header } from 'only-types'
// import 'commented-out'
import 'node:path'
export { SESSION_FORMAT_VERSION } from '@deepseek-ai/dsh-session'
export * from 'dsh-session-conformance/src/format/json.ts'
export * from '../../elsewhere.ts'
`,
  )
  const { status, report } = await cliReport(['edge', EDGE], { cwd })
  expect(status).toBe(1)
  expect(failures(report)).toEqual({
    metadata: ['metadata-untrue'],
    'imports/declared': ['import-undeclared'],
    'imports/published': ['import-unpublished', 'import-unpublished'],
    'imports/frozen': ['writer-version-imported'],
  })
  expect(report.results[1].findings[0].file).toBe(`${EDGE}/src/header.ts`)
})

test('a type that only the restorer knows is found in its sources', async () => {
  const { cwd, edit } = await started()
  edit(
    'src/target.ts',
    'restoreSource(view, knownEventTypes)',
    "restoreSource(view, new Set([...knownEventTypes, 'job/paused']))",
  )
  const { report } = await cliReport(['edge', EDGE, '--only', 'plugin-events'], { cwd })
  expect(failures(report)).toEqual({ 'plugin-events/new-names': ['plugin-event-captured'] })
})

test("a failure in the user's fixture is shrunk and saved on request, and its text stays out of the report", async () => {
  const lines = [headerOf(4), note(), { type: 'feedback/record', data: { text: 'my secret', rare: true } }, note()]
  const { cwd, edit } = await started({
    'fixtures/a/session.v4.jsonl': lines.map((line) => JSON.stringify(line)).join('\r\n'),
    'fixtures/b/session.v4.jsonl': '{',
  })
  edit(
    'src/events.ts',
    'if (sourceEventTypes',
    'if (Object(event.data).rare) throw new TypeError("rare")\n  if (sourceEventTypes',
  )
  const { status, report } = await cliReport(['edge', EDGE, 'fixtures', '--only', 'history', '--save', 'found'], {
    cwd,
  })

  expect(status).toBe(1)
  expect(report.results[0].findings).toMatchObject([
    { code: 'edge-threw', file: 'fixtures/a/session.v4.jsonl' },
    { code: 'fixtures-left-out' },
    { code: 'fixture-saved' },
  ])
  expect(JSON.stringify(report)).not.toContain('my secret')
  const saved = readFileSync(join(cwd, 'found/history/session.v4.jsonl'), 'utf8')
  expect(saved).toBe(`${JSON.stringify(lines[0])}\n${JSON.stringify(lines[2])}\n`)
})

test("in a fork's checkout, each new edge builds and stacks on the one before", async () => {
  const [kernel, v4] = ['@acme/dsh-session-format', '@acme/dsh-session-format-v3-to-v4']
  const names = {
    migration: 'sessionFormatV3ToV4',
    sourceCodec: 'releasedV3SessionFormatCodec',
    targetCodec: 'releasedV4SessionFormatCodec',
    targetHeaderValidator: 'assertReleasedV4Header',
    targetRestorer: 'restoreReleasedV4Artifact',
  }
  const exported = Object.entries({ ...names, createMigration: 'createSessionFormatV3ToV4' }).map((pair) =>
    pair.join(': '),
  )
  const cwd = scratch({
    'pnpm-workspace.yaml': 'packages: [packages/*/*]',
    'packages/session/session-format/package.json': JSON.stringify({ name: kernel, type: 'module' }),
    'packages/session/session-format/src/index.ts': `export class SessionFormatUnsupportedMigrationError extends Error {
      name = 'SessionFormatUnsupportedMigrationError'
    }`,
    'packages/session/session-format-v3-to-v4/package.json': JSON.stringify({
      name: v4,
      type: 'module',
      dependencies: { [kernel]: 'workspace:*' },
      dsh: { sessionFormatMigration: { from: 3, to: 4, export: '.', ...names } },
    }),
    'packages/session/session-format-v3-to-v4/src/index.ts': `import { referenceEdge } from 'dsh-session-conformance'
      export const { ${exported.join(', ')} } = referenceEdge(4)`,
  })

  await cli(['init', 'edge'], { cwd })
  await cli(['init', 'edge'], { cwd })
  const manifest = JSON.parse(readFileSync(join(cwd, 'packages/session', EDGE, 'package.json'), 'utf8'))
  expect(manifest.dependencies).toEqual({ [kernel]: 'workspace:*', [v4]: 'workspace:*' })
  expect(manifest.dsh.sessionFormatMigration.sourceCodec).toBe(names.targetCodec)

  const { status, report } = await cliReport(['edge', '@acme/dsh-session-format-v5-to-v6'], { cwd })
  expect([status, failures(report)]).toEqual([0, {}])
  expect(report.subject).toMatchObject({ formatVersion: 6, chain: `@acme/dsh-${EDGE}` })
  expect(report.summary).toMatchObject({ skipped: 1 })
  expect(report.summary.passed).toBeGreaterThan(60)
})

describe('extendCatalog', () => {
  const { sessionFormatCatalog: catalog, createSessionFormatCatalogWithChildren } = extendCatalog(
    referenceCatalog(4),
    sound,
  )

  test('migrates every older format to the new one, with the facts about children', () => {
    const child = { childId: 'k', childCreatedAt: 1, descriptorCount: 0, descriptor: null }
    const { header, events } = restore(createSessionFormatCatalogWithChildren([child]), headerOf(0), numbered(note()))
    expect([header.version, ...events.map(({ type }) => type)]).toEqual([5, 'plan/mode', 'subagent/catalog'])
  })

  test("judges a log of the new format by the edge's restorer", () => {
    expect(catalog.readHeader(headerOf(5)).status).toBe('current')
    expect(refusalFrom(() => restore(catalog, headerOf(5), numbered(turnEnd())))).toMatchObject({
      verdict: 'malformed',
      stage: 'v5',
    })
  })

  test('says what is wrong with a base that it cannot use', () => {
    expect(() => extendCatalog(referenceCatalog(3), sound)).toThrow('the catalog writes v3')
    expect(() => extendCatalog({ ...catalog, parts: undefined }, sound)).toThrow('sessionFormatCatalogOptions')
  })
})

test("a checkout's Session package gives the new vocabulary, and its exporter is searched for new members", async () => {
  const cwd = scratch({
    'package.json': JSON.stringify({ workspaces: ['packages/*'] }),
    'packages/edge/package.json': JSON.stringify({ name: 'edge', dsh: { sessionFormatMigration: { to: 5 } } }),
    'packages/session/package.json': JSON.stringify({ name: '@acme/dsh-session' }),
    'packages/session/src/known-event-types.ts': "export const KNOWN_SESSION_EVENT_TYPES = new Set(['job/paused'])",
    'packages/export/package.json': JSON.stringify({ name: '@acme/dsh-session-log-export' }),
    'packages/export/src/index.ts': 'export const line = ({ id, owner }) => ({ id, owner })',
  })
  const module = { ...trusting, eventTypes: undefined, targetHeaderValidator() {} }
  const edge = { module, headerMembers: { owner: 'u1', region: 'eu' } }
  const { results } = await checkEdge({ edge, cwd, only: ['header-members', 'plugin-events/new-names'] })

  const [members, names] = results
  expect(members!.findings.filter(({ severity }) => severity === 'warning')).toMatchObject([{ keyPath: ['region'] }])
  expect(names!.findings).toMatchObject([{ code: 'plugin-event-captured', eventType: 'job/paused' }])
})

test.skipIf(process.platform === 'win32').for([1, 1000])(
  'Ctrl-C ends an edge that hangs in stage %i',
  async (count) => {
    const { cwd, edit } = await started()
    const hang = `if ((globalThis.stages = (globalThis.stages ?? 0) + 1) === ${count}) for (console.error('busy');;);`
    edit('src/migration.ts', /createStage\(.*\{\n/, (head) => `${head}${hang}\n`)
    const child = spawn(process.execPath, [binary, 'edge', EDGE], { cwd })
    onTestFinished(() => void child.kill('SIGKILL'))
    expect(String(await once(child.stderr, 'data'))).toContain('busy')
    child.kill('SIGINT')
    expect(await once(child, 'close')).toEqual([130, null])
  },
)

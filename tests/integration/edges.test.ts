// The laws of an edge against DSH's published edges and ours, and the walk through docs/edges.md as a fork would take it.

import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { cli, cliReport, repository } from '../support/cli.ts'
import { pageText } from '../support/docs.ts'
import { required } from '../support/environment.ts'
import { edit } from '../support/project.ts'
import { idsWith } from '../support/reports.ts'
import { scratch } from '../support/scratch.ts'

const upstream = join(repository, 'tests/upstream/formats')
const published = (name) => `@deepseek-ai/dsh-session-format-${name}`

/** A config with the one loss of DSH's edge to v1. */
function declaring(module) {
  const edges = [{ module, losses: { 'request/header data.header.messagePrefix': 'No later format has it.' } }]
  return join(scratch({ 'conformance.config.json': JSON.stringify({ edges }) }), 'conformance.config.json')
}

async function judged(args: string[], cwd) {
  const { status, report } = await cliReport(args, { cwd })
  return { status, report, failed: idsWith(report, 'failed'), passed: idsWith(report, 'passed') }
}

test("DSH's published edge to v1 passes as a package, on DSH's own fixtures too", async () => {
  const { status, passed, report } = await judged(
    [
      'edge',
      published('v0-to-v1'),
      required('DSH_UPSTREAM_CORPUS'),
      '--config',
      declaring(join(upstream, 'node_modules', published('v0-to-v1'))),
    ],
    upstream,
  )
  expect([status, report.summary.expected]).toEqual([0, 0])
  expect(passed).toEqual(expect.arrayContaining(['imports/declared', 'packed-runs', 'round-trip']))
  expect(report.results.find(({ id }) => id === 'history').details.logs).toBeGreaterThan(150)
})

test("DSH's published edge to v1 passes as a bare module", async () => {
  const entry = join(upstream, 'node_modules', published('v0-to-v1'), 'lib/index.js')
  const cwd = scratch({
    'edge.mjs': `export {
      sessionFormatV0ToV1 as migration,
      releasedV0SessionFormatCodec as sourceCodec,
      releasedV1SessionFormatCodec as targetCodec,
      assertReleasedV1Header as targetHeaderValidator,
      restoreReleasedV1Artifact as targetRestorer,
    } from ${JSON.stringify(entry)}`,
  })
  const { status, passed } = await judged(['edge', 'edge.mjs', '--config', declaring(join(cwd, 'edge.mjs'))], cwd)
  expect(status).toBe(0)
  expect(passed).toContain('round-trip')
})

test.for([
  // Like ours, it leaves a marker that names v2 as it is.
  ['v1-to-v2', 'v0-to-v1', ['dormant-delivery']],
  // Its restorer checks the markers of v2, because its dependency is a release too old.
  ['v2-to-v3', 'v1-to-v2', ['target-refusals/delivery-wrong-session']],
] as const)(
  "DSH's published %s stacks on its %s, and breaks only what it is known to",
  async ([edge, below, broken]) => {
    const { report, failed } = await judged(['edge', published(edge)], upstream)
    expect(report.subject.chain).toBe(published(below))
    expect(failed).toEqual(broken)
  },
)

test('our four edges pass, with the one exception that DSH needs too and no undeclared loss', async () => {
  const { status, report } = await judged(['verify', '--only', 'edge'], repository)
  expect([status, report.parts.length]).toEqual([0, 4])
  expect(idsWith(report, 'expected')).toEqual(['edge/v1-to-v2/dormant-delivery'])
  const warnings = report.results.flatMap(({ findings }) => findings).filter(({ severity }) => severity === 'warning')
  expect(warnings).toEqual([])
})

/** Applies one `diff` block of the page. Each hunk names its file, and then the lines to replace. */
function applyDiff(folder, diff: string) {
  for (const hunk of diff.split(/^--- /m).slice(1)) {
    const [file, ...lines] = hunk.trimEnd().split('\n')
    const side = (sign) => lines.flatMap((line) => (line.startsWith(sign) ? line.slice(1) : [])).join('\n')
    edit(join(folder, file!), side('-'), side('+'))
  }
}

const filesIn = (folder) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((name) => name.endsWith('.jsonl'))
      .map((name) => [name, readFileSync(join(folder, name), 'utf8')]),
  )

test("a fork's maintainer adds v5, makes a mistake, mends it, refreshes the fixtures and verifies", async () => {
  const page = pageText('edges.md')
  const [change, mend] = Array.from(page.matchAll(/```diff\n([^]*?)```/g), ([, diff]) => diff!)
  const [cwd, edge] = [scratch(), 'session-format-v4-to-v5']
  const fixtures = join(cwd, 'fixtures')
  for (const scenario of ['v0/family', 'v2/standalone-events', 'v4/tools']) {
    const filter = (path) => !/at-v|expected/.test(path)
    cpSync(join(repository, 'corpus', scenario), join(fixtures, scenario), { recursive: true, filter })
  }
  const before = filesIn(fixtures)

  expect((await cli(['init', 'edge'], { cwd })).status).toBe(0)
  const config = join(cwd, 'conformance.config.ts')
  writeFileSync(
    config,
    readFileSync(config, 'utf8').replace(
      'edges:',
      "gate: { paths: ['fixtures'], scenarios: ['fixtures/*/*'] }, edges:",
    ),
  )

  applyDiff(join(cwd, edge), change!)
  const mistaken = await judged(['edge', edge], cwd)
  expect([mistaken.status, mistaken.failed]).toEqual([1, ['inherited-names']])
  expect(mistaken.report.results.at(-1).details.changes).toMatchObject([{ eventType: 'todo/write', changed: ['type'] }])

  applyDiff(join(cwd, edge), mend!)
  expect((await cli(['refresh'], { cwd })).status).toBe(0)
  const { status, report, failed, passed } = await judged(['verify'], cwd)
  expect([status, failed]).toEqual([0, []])
  expect(report.parts.map(({ command, subject }) => `${command} v${subject.formatVersion}`)).toEqual([
    'run v5',
    'gate v5',
    'refreshed v5',
    'edge v5',
  ])
  expect(passed.filter((id) => id.startsWith('run/')).length).toBeGreaterThan(500)

  const after = filesIn(fixtures)
  expect(after).toMatchObject(before)
  expect(Object.keys(after).filter((name) => name.endsWith('.jsonl'))).toHaveLength(Object.keys(before).length * 2)
  expect(after[join('v2/standalone-events/session.v5.jsonl')]).toMatch(/"host":"local"[^]*"todo\/update"/)
})

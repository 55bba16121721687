// The laws of an edge against DSH's published edges and ours.

import { join } from 'node:path'
import { expect, test } from 'vitest'
import { cliReport, repository } from '../support/cli.ts'
import { required } from '../support/environment.ts'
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

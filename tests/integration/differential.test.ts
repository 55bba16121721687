// Our reference catalog against DSH's published codecs, edges and restorers.
// DSH_DIFFERENTIAL_CASES and DSH_DIFFERENTIAL_SEED widen or vary the sample of edits.

import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import fc from 'fast-check'
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus'
import { glob } from 'tinyglobby'
import { describe, expect, test } from 'vitest'
import type { RestoreOptions } from '../../src/formats/kernel/catalog-api.ts'
import { referenceCatalog } from '../../src/formats/reference.ts'
import { sessions } from '../../src/generators/index.ts'
import { loadFixture } from '../../src/jobs/gate/fixtures/read.ts'
import { repository } from '../support/cli.ts'
import { editOneValue, type Log } from '../support/edits.ts'
import { required } from '../support/environment.ts'
import { outcomeOf } from '../support/outcome.ts'
import { STRICT } from '../support/rows.ts'
import { sessionFormatCatalog as publishedV1 } from '../upstream/formats/catalog-v1.js'
import { sessionFormatCatalog as publishedV2 } from '../upstream/formats/catalog-v2.js'
import { sessionFormatCatalog as publishedV3 } from '../upstream/formats/catalog-v3.js'

type Case = Log & { name: string }

const editCount = Number(process.env.DSH_DIFFERENTIAL_CASES ?? 3000)
const seed = Number(process.env.DSH_DIFFERENTIAL_SEED ?? 20_260_821)
const published: Record<number, any> = { 1: publishedV1, 2: publishedV2, 3: publishedV3 }
const asProvider: RestoreOptions = { recovery: 'recoverable', validation: 'transformed' }

async function fixturesIn(cwd: string, pattern: string): Promise<Case[]> {
  const names = (await glob(pattern, { cwd })).sort()
  const loaded = await Promise.all(names.map(async (name) => ({ name, ...(await loadFixture(join(cwd, name))) })))
  return loaded.filter(({ header }) => header.version !== 4)
}

const real = await fixturesIn(required('DSH_UPSTREAM_CORPUS'), '**/session*.jsonl')
const isOldDescriptor = (row: any) => row.type === 'subagent/descriptor' && row.data.version === 2
const realChildren = real
  .filter(({ header, rows }) => header.version === 0 && rows.some(isOldDescriptor))
  .map((log) => ({
    ...log,
    name: `${log.name} with descriptor version 3`,
    rows: log.rows.map((row) => (isOldDescriptor(row) ? { ...row, data: { ...row.data, version: 3 } } : row)),
  }))
const generated = [0, 1, 2, 3].flatMap((version) =>
  fc
    .sample(sessions(version), { seed, numRuns: Math.ceil(editCount / 50) })
    .map((log, index) => ({ ...log, name: `generated v${version} #${index}` })),
)

/** The published v3 restorer checks delivery markers as generation 2, because its dependency is a release too old. */
function hasMisjudgedDelivery({ header, rows }: Log) {
  return rows.some(
    (row) =>
      header?.version === 3 &&
      row?.type === 'session-log-deepseek/delivery-accepted' &&
      [2, 3].includes(row.data?.sessionFormatVersion) &&
      row.data.sessionId !== header.id,
  )
}

/** Describes how the two catalogs differ on a log, and counts the verdicts on which they agree. */
function difference(log: Case, target: 1 | 2 | 3, options: RestoreOptions, agreed: Record<string, number>) {
  const theirs = outcomeOf(published[target], log, options)
  const ours = outcomeOf(referenceCatalog(target).sessionFormatCatalog, log, options)
  // DSH's Session, which runs after the format's own rules have passed, is not published for these formats.
  const passesFormat = ours.error?.refusal?.stage === 'session' && theirs.verdict === 'restored'
  const coded = ours.verdict === 'restored' || ![undefined, 'foreign-refusal'].includes(ours.error.refusal?.code)
  if (coded && ours.verdict === theirs.verdict && isDeepStrictEqual(ours.artifact, theirs.artifact)) {
    agreed[ours.verdict] = (agreed[ours.verdict] ?? 0) + 1
    return []
  }
  if (passesFormat || (ours.verdict !== theirs.verdict && hasMisjudgedDelivery(log))) return []
  const said = ({ verdict, error }: typeof ours) => (error ? `${verdict} (${error.message})` : verdict)
  return [`${log.name}, to v${target}, ${options.recovery}: DSH ${said(theirs)}; ours ${said(ours)}`]
}

function compare(logs: Iterable<Case>) {
  const agreed: Record<string, number> = {}
  const differences = []
  for (const log of logs) {
    for (const target of [1, 2, 3] as const) {
      for (const options of [STRICT, asProvider]) differences.push(...difference(log, target, options, agreed))
    }
  }
  expect(differences.slice(0, 60), `${differences.length} differences`).toEqual([])
  return agreed
}

function* editsOf(logs: Case[], count: number) {
  const random = new fc.Random(xoroshiro128plus(seed))
  for (let made = 0; made < count; made++) {
    const log = logs[random.nextInt(0, logs.length - 1)]!
    const { edit, ...edited } = editOneValue(log, random)
    yield { ...edited, name: `${log.name}, ${edit}` }
  }
}

describe("the verdict, class and events equal those of DSH's published code", () => {
  test("on DSH's own fixtures", () => {
    expect(real).toHaveLength(174)
    expect(compare(real).restored).toBeGreaterThan(600)
  })

  test('on its subagent and fork logs, once their descriptor version is accepted', () => {
    expect(realChildren).toHaveLength(24)
    expect(compare(realChildren)).toEqual({ restored: 24 * 6 })
  })

  test('on our corpus, the refused fixtures included', async () => {
    const agreed = compare(await fixturesIn(join(repository, 'corpus'), '{v*/**/session*,refused/*}.jsonl'))
    expect(Object.keys(agreed).sort()).toEqual(['malformed', 'restored', 'unsupported'])
  })

  test('on generated sessions', () => {
    expect(compare(generated).restored).toBeGreaterThan(generated.length * 4)
  })

  test.for([
    { of: 'generated sessions', logs: generated, share: 0.75 },
    { of: "DSH's fixtures", logs: [...real, ...realChildren], share: 0.25 },
  ])('on one-value edits of $of', { timeout: 3_600_000 }, async ({ logs, share }, { annotate }) => {
    const agreed = compare(editsOf(logs, editCount * share))
    await annotate(`agreed: ${JSON.stringify(agreed)}`)
    for (const verdict of ['restored', 'unsupported', 'malformed']) expect(agreed[verdict]).toBeGreaterThan(100)
  })
})

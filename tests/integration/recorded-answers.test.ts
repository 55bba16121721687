// Our catalog and our audit against what DSH's v4 code answered. tests/upstream/README.md describes the files.

import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { expect, test } from 'vitest'
import { refusalOf } from '../../src/formats/kernel/errors.ts'
import { referenceCatalog } from '../../src/formats/reference.ts'
import { childFactOf } from '../../src/formats/v4/child-facts.ts'
import { audit } from '../../src/jobs/audit/audit.ts'
import { loadFixture } from '../../src/jobs/gate/fixtures/read.ts'
import { encodeSessionId } from '../../src/logs/bytes/layout.ts'
import { edited } from '../support/edits.ts'
import { required } from '../support/environment.ts'
import { STRICT } from '../support/rows.ts'
import { scratch } from '../support/scratch.ts'
import { foreignCatalog } from '../support/stores.ts'

const answers = required('DSH_RECORDED_ANSWERS')
const reference = referenceCatalog(4)
const textOf = (name) => readFileSync(join(answers, name), 'utf8')
const linesOf = (name) =>
  textOf(name)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))

function restored(catalog, [header, ...rows]: any[]) {
  const restore = catalog.createRestore(header, STRICT)
  for (const row of rows) restore.decodeRow(row)
  return restore.finish()
}

/** A packed row counts once for each chunk. References are left as they are. */
function renumbered([header, ...rows]: any[]) {
  let next = 0
  const counted = rows.map((row) => {
    const seq = next++
    if (!/^(text|reasoning|tool-call)-chunks$/.test(row.type)) return { time: 0, ...row, seq }
    const chunks = row.type === 'tool-call-chunks' ? row.data?.args : row.data?.texts
    if (Array.isArray(chunks) && chunks.length > 0) next += chunks.length - 1
    return { time0: 0, ...row, seq0: seq }
  })
  return [header, ...counted]
}

function afterEdit(rows: any[], { line, op, path, value }) {
  const at = line - 1
  if (path) return edited(rows, [at, ...path], value)
  const splices = {
    delete: [1],
    duplicate: [0, rows[at]],
    swap: [2, rows[at + 1], rows[at]],
    insert: [0, value],
    truncate: [Infinity],
  }
  const [count, ...added] = splices[op]
  return renumbered(rows.toSpliced(at, count, ...added))
}

function canonical(value): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value)
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`
  const keys = Object.keys(value).sort()
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`).join()}}`
}

function answerFor(rows, children: any = []) {
  try {
    const catalog = children
      ? reference.createSessionFormatCatalogWithChildren(children)
      : reference.sessionFormatCatalog
    const { events, inheritedEventCount } = restored(catalog, rows)
    return ['restored', inheritedEventCount, createHash('sha256').update(canonical(events)).digest('hex')]
  } catch (error) {
    return [refusalOf(error)?.verdict ?? String(error), null, null]
  }
}

test('our catalog gives each of 6,000 edited logs the verdict and the events that DSH gave', async () => {
  const cases = linesOf('catalog-cases.jsonl')
  const sources = new Map()
  for (const source of new Set(cases.map((each) => each.source))) {
    const { header, rows } = await loadFixture(join(required('DSH_UPSTREAM_CORPUS'), source))
    sources.set(source, [header, ...rows])
  }
  const differing = cases.flatMap(({ source, edits, children, verdict, inheritedEventCount, sha256 }, index) => {
    const ours = answerFor(edits.reduce(afterEdit, sources.get(source)), children)
    return isDeepStrictEqual(ours, [verdict, inheritedEventCount, sha256]) ? [] : { line: index + 1, verdict, ours }
  })
  expect([cases.length, differing]).toEqual([6000, []])
})

test.each(['restart-after-unclosed-step', 'restart-after-unnumbered-turn', 'child-label-error-class'])(
  '%s throws the class of error that DSH throws',
  (name) => {
    const rows = linesOf(`catalog-differences/${name}/session.v3.jsonl`)
    const { errorName } = JSON.parse(textOf(`catalog-differences/${name}/expected.json`)).expected
    const call = name.startsWith('child')
      ? () => childFactOf(restored(reference.historicalSessionFormatCatalog, rows))
      : () => restored(reference.createSessionFormatCatalogWithChildren([]), rows)
    expect(call).toThrow(expect.objectContaining({ name: errorName }))
  },
)

test("the audit predicts what DSH's provider did with each of 236 stores, whichever catalog refuses", async () => {
  const cases = linesOf('store-cases.jsonl')
  const foreign = {
    sessionFormatCatalog: foreignCatalog(4),
    createSessionFormatCatalogWithChildren: (children) => foreignCatalog(4, children),
  }
  for (const { name, files, id, real } of cases) {
    const root = scratch(
      Object.fromEntries(Object.keys(files).map((path) => [path, Buffer.from(files[path], 'base64')])),
    )
    const { results } = await audit({ root, target: 4, platform: 'linux', jobs: 1 })
    const own = results.filter((result) => basename(result.id) === encodeSessionId(id)).map(({ details }) => details)
    const opened = own.find(({ opens }) => opens)
    expect
      .soft({
        name,
        lists: !results.some(({ details }) => details.breaksListing),
        listed: own.some(({ listed }) => listed),
        events: opened?.events ?? null,
        resumesUnwritten: Boolean(opened?.resumes) && !real.write.ok,
      })
      .toEqual({
        name,
        lists: real.list.ok,
        listed: !!real.list.listed,
        events: real.read.events,
        resumesUnwritten: false,
      })
    const theirs = await audit({ root, catalog: foreign, platform: 'linux' })
    const states = (some) => [name, ...some.map(({ details }) => details.state)]
    expect.soft(states(theirs.results)).toEqual(states(results))
  }
  expect(cases).toHaveLength(236)
})

test.each(['native', 'imported', 'fork'])(
  'no session of the SQLite store %s is passed, and each is named',
  async (name) => {
    const { results } = await audit({ root: join(answers, 'segment-stores', name), target: 4 })
    const ids = JSON.parse(textOf('segment-stores/expected.json')).stores[name].map(({ id }) => id)
    expect(new Set(results.map(({ id }) => basename(id)))).toEqual(new Set([...ids, 'sessions.sqlite']))
    for (const result of results) expect(result).toMatchObject({ status: 'failed', details: { state: 'not-judged' } })
  },
)

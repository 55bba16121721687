// What a recording promises, over generated families and the corpus: the verdict stays, and no text does.

import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { catalogFor } from '../../../../src/formats/kernel/any-catalog.ts'
import { referenceCatalog } from '../../../../src/formats/reference.ts'
import { streamReplayFault } from '../../../../src/formats/session-rules/stream-replay.ts'
import { sessionFamilies } from '../../../../src/generators/index.ts'
import { loadFixture } from '../../../../src/jobs/gate/fixtures/read.ts'
import { restoreFixture } from '../../../../src/jobs/gate/restore.ts'
import { record } from '../../../../src/jobs/record/record.ts'
import { toLines } from '../../../../src/logs/bytes/encode.ts'
import { edited, pathsIn } from '../../../support/edits.ts'
import { scratch } from '../../../support/scratch.ts'
import { fixturesOf, rowsIn } from './recording.ts'

const CORPUS = join(import.meta.dirname, '../../../../corpus')
const CATALOGS = ([1, 2, 3, 4, 'latest'] as const).map((target) => catalogFor(referenceCatalog(target), []))
const MARKS = ['Zq private words', 'zqhunter2', 'Zq私密', '{"zq":48213}', 'plugin:zq', 'forked-tool-result-zq-1', 48213]
const MARKED = /zq|48213/i

const valueAt = (root: any, path: readonly (string | number)[]) => path.reduce((value, key) => value[key], root)
const bytesOf = ({ header, rows }: any) => Buffer.from(toLines([header, ...rows]))
const corpusFiles = (folder: string) =>
  readdirSync(join(CORPUS, folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.jsonl') && !/restored|expected/.test(name))
    .map((name) => join(CORPUS, folder, name))
const families = (version: number) =>
  fc.sample(sessionFamilies(version), { seed: 13, numRuns: 6 }).map(({ parent, children }) => [parent, ...children])

/** At each target: the refusal, or the events by type with the code of any stream that does not assemble. */
function verdicts(bytes: Buffer, catalogs = CATALOGS) {
  return Promise.all(
    catalogs.map(async (catalog) => {
      const { outcome } = await restoreFixture(bytes, catalog, { keepEvents: true })
      if (outcome.verdict !== 'restored') return [outcome.verdict, outcome.finding.code, outcome.finding.line]
      const types = outcome.events.map((event) => [
        event.type.replace(/^(plugin:|example-|\{\{).*/, 'foreign'),
        streamReplayFault(event)?.code,
      ])
      return [outcome.inheritedEventCount, types.join()]
    }),
  )
}

/** One edit for each kind of place: a mark as the string, as its key, or in a member beside it. */
function* markedLogs(logs: any[], seen: Set<string>) {
  for (const { header, rows } of logs) {
    const lines = [header, ...rows]
    for (const path of pathsIn(lines).filter((each) => typeof valueAt(lines, each) === 'string')) {
      const place = [lines[path[0] as number].type, ...path.filter((key) => typeof key === 'string')].join()
      if (seen.has(place)) continue
      const mark = MARKS[seen.add(place).size % MARKS.length]
      const [above, key] = [path.slice(0, -1), path.at(-1)!]
      const { [key]: value, ...others } = valueAt(lines, above)
      const edits = [edited(lines, path, String(mark))]
      if (typeof key === 'string') {
        const owners = [
          { ...others, [mark!]: value },
          { ...others, [key]: value, zqMember: { [key]: mark, seq: 48213 } },
        ]
        edits.push(edited(lines, above, owners[seen.size % 2]))
      }
      for (const [first, ...rest] of edits) yield { place, header: first, rows: rest }
    }
  }
}

describe.each([0, 1, 2, 3, 4])('format v%i', (version) => {
  const corpus = () => Promise.all(corpusFiles(`v${version}`).map((path) => loadFixture(path)))

  test.each([false, true])(
    'with keepText %s, each log keeps its verdicts, and gives the same bytes twice',
    async (keepText) => {
      for (const family of [...families(version), ...(await corpus()).map((log) => [log])]) {
        const fixtures = await fixturesOf(family, keepText)
        for (const [role, log] of family.entries())
          expect(await verdicts(fixtures[role]!)).toEqual(await verdicts(bytesOf(log)))
        expect((await fixturesOf(family, keepText)).join()).toBe(fixtures.join())
      }
    },
  )

  test('a mark in any string or key is not in the fixture, and the verdict is that of the marked log', async () => {
    const seen = new Set<string>()
    const logs = [...(await corpus()), ...families(version).flat()].toSorted((a, b) => a.rows.length - b.rows.length)
    const latest = CATALOGS.slice(-1)
    for (const { place, ...log } of markedLogs(logs, seen)) {
      const [fixture] = await fixturesOf([log])
      const isRenamedRow = log.rows.some((row) => MARKED.test(row.type ?? 'zq'))
      expect({ place, leak: MARKED.exec(String(fixture).replaceAll('","', ''))?.[0] }).toEqual({ place })
      // A packed row of another type has no envelope to leave out. `record` refuses that log.
      if (isRenamedRow && place.includes('-chunks')) continue
      expect([place, await verdicts(fixture!, latest)]).toEqual([place, await verdicts(bytesOf(log), latest)])
    }
    expect(seen.size).toBeGreaterThan(60)
  })

  test('across a family, equal strings get one token and different ones do not share it', async () => {
    for (const family of families(version)) {
      const [tokenOf, textOf] = [new Map(), new Map()]
      for (const [role, fixture] of (await fixturesOf(family)).entries()) {
        const [before, after] = [rowsIn(bytesOf(family[role])), rowsIn(fixture)]
        for (const path of pathsIn(after).filter((each) =>
          /^(text|id|callId|childId|arguments|title|label)$/.test(String(each.at(-1))),
        )) {
          if (path.at(-2) === 'chunk' || path.some((key) => String(key).startsWith('{{'))) continue
          const [text, token] = [valueAt(before, path), valueAt(after, path)]
          expect([tokenOf.get(text) ?? token, textOf.get(token) ?? text]).toEqual([token, text])
          tokenOf.set(text, token)
          textOf.set(token, text)
        }
      }
      expect(tokenOf.size).toBeGreaterThan(0)
    }
  })
})

test('each refused log of the corpus is recorded with its verdicts, unless recovery would drop rows', async () => {
  const cwd = scratch()
  const unrecorded = new Set()
  for (const [index, session] of corpusFiles('refused').entries()) {
    const [{ id, title, findings }] = (await record({ cwd, session, scenario: String(index), target: 4 }))
      .results as any
    if (title !== 'written') unrecorded.add(findings[0].code)
    else
      expect([session, await verdicts(readFileSync(join(cwd, id)))]).toEqual([
        session,
        await verdicts(readFileSync(session)),
      ])
  }
  expect(unrecorded).toEqual(new Set(['invalid-seq-list', 'seq-gap', 'seq-rewind']))
})

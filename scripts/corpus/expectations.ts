// Works out the files that stand beside each fixture of corpus/ and say what a catalog must make of it.

import { readFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { glob } from 'tinyglobby'
import { catalogFor, scanWith } from '../../src/formats/kernel/any-catalog.ts'
import { refusalOf } from '../../src/formats/kernel/errors.ts'
import type { ChildFact, SessionEvent } from '../../src/formats/kernel/model.ts'
import { collectInto } from '../../src/formats/kernel/sinks.ts'
import { loadFixture } from '../../src/jobs/gate/fixtures/read.ts'
import { referenceCatalog } from '../../src/formats/reference.ts'
import { streamReplayFault } from '../../src/formats/session-rules/stream-replay.ts'
import { type Target, TARGETS } from '../../src/formats/targets.ts'
import { toLines } from '../../src/logs/bytes/encode.ts'

const VERSIONS = TARGETS.filter((target) => target !== 'latest')

/** The part of an expectation that its author writes. */
interface Premise {
  about: string
  /** `null` stands for a catalog that was told nothing about children. Absent means that there are none. */
  children?: ChildFact[] | null
}

type Outcome = Record<string, unknown> & { lines?: unknown[] }

export async function corpusFixtures(corpus: string): Promise<string[]> {
  return (await glob(['v*/*/session*.jsonl', 'refused/*.jsonl'], { cwd: corpus })).sort()
}

export function expectationPath(fixture: string): string {
  return fixture.replace(/\.jsonl$/, '.expected.json')
}

/** The text of each file that belongs beside a fixture, by path. */
export async function expectedFiles(fixture: string): Promise<Map<string, string>> {
  const { about, children } = JSON.parse(await readFile(expectationPath(fixture), 'utf8')) as Premise
  const sourceVersion = Number((await loadFixture(fixture)).header.version)
  const files = new Map<string, string>()
  const targets: Record<number, unknown> = {}
  for (const target of VERSIONS.filter((version) => version >= sourceVersion || version === 4)) {
    const { lines, ...outcome } = await outcomeAt(fixture, target, children)
    targets[target] = outcome
    // The next format shows one edge's work alone, and the last shows the whole chain's.
    if (!lines || basename(dirname(fixture)) === 'refused' || ![sourceVersion + 1, 4].includes(target)) continue
    outcome.restored = `at-v${target}.${basename(fixture)}`
    files.set(join(dirname(fixture), String(outcome.restored)), toLines(lines))
  }
  return files.set(expectationPath(fixture), `${JSON.stringify({ about, children, targets }, null, 2)}\n`)
}

async function outcomeAt(fixture: string, target: Target, children: Premise['children']): Promise<Outcome> {
  const module = referenceCatalog(target)
  const catalog = children === null ? module.sessionFormatCatalog : catalogFor(module, children ?? [])
  const { header, rows } = await loadFixture(fixture)
  const events: SessionEvent[] = []
  try {
    const scan = scanWith(catalog, header, {
      recovery: 'strict',
      validation: 'current',
      sink: collectInto(events),
    })
    for (const [index, row] of rows.entries()) scan.decodeRow(row, index + 2)
    const { inheritedEventCount } = scan.finish()
    const replay = target === 1 ? undefined : events.map(streamReplayFault).find(Boolean)?.code
    return { verdict: 'restored', events: events.length, inheritedEventCount, replay, lines: [scan.header, ...events] }
  } catch (error) {
    const refusal = refusalOf(error)
    if (!refusal) throw error
    const { verdict, code, line, seq, eventType, keyPath } = refusal
    return { verdict, code, line, seq, eventType, keyPath }
  }
}

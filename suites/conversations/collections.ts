// Whole sessions of one released format, with their children: our corpus, and generated families.

import { readdirSync, readFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import fc from 'fast-check'
import { packagePath } from '../../src/base/own-package.ts'
import type { StoredLog } from '../../src/contract/adapter.ts'
import { encodeRows } from '../../src/formats/encode.ts'
import type { JsonObject, SessionEvent, SessionHeader } from '../../src/formats/kernel/model.ts'
import { sessionFamilies } from '../../src/generators/index.ts'
import type { CheckContext } from '../../src/harness/context.ts'

export type Collection = (context: CheckContext, version: number) => StoredLog[]

const ID_KEYS = new Set(['parentSession', 'sessionId', 'childId'])

/** Gives the log's own id, and each id that it mentions, a prefix, so that many families fit into one storage. */
function within(family: string, { version, header, rows }: Omit<StoredLog, 'id'>): StoredLog {
  const id = `${family}-${header.id as string}`
  const renamed = (key: string, value: unknown): unknown => (ID_KEYS.has(key) ? `${family}-${value as string}` : value)
  return JSON.parse(JSON.stringify({ id, version, header: { ...header, id }, rows }, renamed)) as StoredLog
}

/** The fixtures that have their seqs and times, and what the corpus expects of older ones at this format. */
export const corpus: Collection = (_context, version) => {
  const root = packagePath('corpus')
  const paths = readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((path) => /^v\d.*\.jsonl$/.test(path))
  return paths.toSorted().flatMap((path) => {
    const isRestored = basename(path).startsWith(`at-v${version}.`)
    if (!isRestored && !(path.startsWith(`v${version}`) && basename(path).startsWith('session'))) return []
    // The restored copy of a fixture in its own format would only repeat it.
    if (!isRestored && paths.includes(join(dirname(path), `at-v${version}.${basename(path)}`))) return []
    const lines = readFileSync(join(root, path), 'utf8').trim().split('\n')
    const [header, ...rows] = lines.map((line) => JSON.parse(line) as JsonObject) as [JsonObject, ...JsonObject[]]
    if (!rows.every((row) => 'seq' in row || 'seq0' in row)) return []
    const stored = isRestored ? encoded(header, rows, join(root, path), version) : { header, rows }
    return [within(dirname(path).replace(/\W/g, '-'), { version, ...stored })]
  })
}

function encoded(
  header: JsonObject,
  events: JsonObject[],
  path: string,
  version: number,
): Omit<StoredLog, 'id' | 'version'> {
  const expectation = join(dirname(path), basename(path).replace(/^at-v\d+\.(.*)\.jsonl$/, '$1.expected.json'))
  const { targets } = JSON.parse(readFileSync(expectation, 'utf8')) as { targets: { inheritedEventCount: number }[] }
  const { inheritedEventCount } = targets[version]!
  return encodeRows({
    header: header as unknown as SessionHeader,
    inheritedEventCount,
    events: events as unknown as SessionEvent[],
  })
}

export const generated: Collection = ({ seed, exhaustive }, version) =>
  fc
    .sample(sessionFamilies(version, { awkward: true }), { seed: seed + version, numRuns: exhaustive ? 60 : 5 })
    .flatMap(({ parent, children }, index) => [parent, ...children].map((log) => within(`family-${index}`, log)))

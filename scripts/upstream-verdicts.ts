// Prints the `verdicts.json` for a folder of DSH's own fixtures: what DSH's published code makes of each.
// Usage: npx jiti scripts/upstream-verdicts.ts <folder>

import { join } from 'node:path'
import { globSync } from 'tinyglobby'
import type { Catalog } from '../src/formats/kernel/catalog-api.ts'
import { type LoadedFixture, loadFixture } from '../src/jobs/gate/fixtures/read.ts'

const publishedCatalog = async (target: number): Promise<Catalog> =>
  (await import(`../tests/upstream/formats/catalog-v${target}.js`)).sessionFormatCatalog

/** A refusal that comes after the last row has no line. DSH's fixtures have no blank lines. */
function verdictOf(catalog: Catalog, fixture: LoadedFixture): object {
  const { header, rows } = structuredClone(fixture)
  let line: number | undefined = 1
  try {
    const restore = catalog.createRestore(header, { recovery: 'strict', validation: 'current' })
    for (const row of rows) {
      line++
      restore.decodeRow(row)
    }
    line = undefined
    const { events, inheritedEventCount } = restore.finish()
    return { verdict: 'restored', events: events.length, inheritedEventCount }
  } catch (error) {
    const { name, message } = error as Error
    return { verdict: 'refused', error: name, message, line }
  }
}

const cwd = process.argv[2] ?? '.'
const [v1, v3] = [await publishedCatalog(1), await publishedCatalog(3)]
const files: Record<string, object> = {}
for (const name of globSync('**/session*.jsonl', { cwd }).toSorted()) {
  const fixture = await loadFixture(join(cwd, name))
  const sourceVersion = fixture.header.version ?? null
  if (sourceVersion !== 4) files[name] = { sourceVersion, v1: verdictOf(v1, fixture), v3: verdictOf(v3, fixture) }
}
console.log(JSON.stringify({ files }, null, 1))

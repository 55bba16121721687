// Our whole-log rules against DSH's published restorers, on logs with several faults that no codec has screened.

import fc from 'fast-check'
import { expect, test } from 'vitest'
import { createRestorer } from '../../src/formats/kernel/restorer.ts'
import { referenceCatalog } from '../../src/formats/reference.ts'
import { sessions } from '../../src/generators/index.ts'
import { damage } from '../support/damage.ts'
import { restore } from '../support/rows.ts'

const numRuns = Number(process.env.DSH_DIFFERENTIAL_CASES ?? 3000)
const published = (name) =>
  import(
    new URL(`../upstream/formats/node_modules/@deepseek-ai/dsh-session-format-${name}/lib/index.js`, import.meta.url)
      .href
  )

function verdictOf(restorer) {
  try {
    restorer()
    return { verdict: 'restored' }
  } catch (error: any) {
    return { verdict: error.name === 'SessionFormatUnsupportedMigrationError' ? 'unsupported' : 'malformed', error }
  }
}

test.for([1, 2, 3] as const)('v%i gives the verdict and class of the published restorer', async (version) => {
  const theirRestorer = (await published(`v${version - 1}-to-v${version}`))[`restoreReleasedV${version}Artifact`]
  const catalog = referenceCatalog(version).sessionFormatCatalog
  const { eventTypes, restoreTransformedCurrent } = catalog.parts
  const ourRestorer = createRestorer(restoreTransformedCurrent.layers!)
  const logs = fc
    .sample(sessions(version), { seed: 7, numRuns: 60 })
    .map((log) => restore(catalog, log.header, log.rows))
  const agreed = { restored: 0, malformed: 0, unsupported: 0 }
  const differences: string[] = []

  for (const [index, choices] of fc.sample(fc.infiniteStream(fc.noBias(fc.nat())), { seed: 7, numRuns }).entries()) {
    const log = logs[index % logs.length]!
    // The published v3 restorer takes the delivery markers of v2 for its own.
    const sound = log.events.map((event) =>
      version === 3 && event.type.startsWith('session-log') ? { ...event, type: 'todo/write' } : event,
    )
    const { events, edits } = damage(sound, choices, 1 + (index % 3))
    const theirs = verdictOf(() => theirRestorer({ ...log, events }, eventTypes))
    const ours = verdictOf(() => ourRestorer({ ...log, events }))
    if (ours.verdict === theirs.verdict && (!ours.error || ours.error.refusal)) agreed[ours.verdict]++
    else differences.push(`${edits.join('; ')}: DSH ${theirs.error?.message}; ours ${ours.error?.message}`)
  }

  expect(differences.slice(0, 20), `${differences.length} differences`).toEqual([])
  for (const count of Object.values(agreed)) expect(count).toBeGreaterThan(numRuns / 100)
})

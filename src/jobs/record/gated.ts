// Restores a log as the gate does, so that nothing is written on the word of a catalog that the gate would doubt.

import type { ScanSink } from '../../formats/kernel/catalog-api.ts'
import { toEach } from '../../formats/kernel/sinks.ts'
import type { LoadedCatalog } from '../../project/catalogs.ts'
import type { Omissions } from '../gate/fixtures/materialize.ts'
import type { FixtureReadOptions, FixtureSource } from '../gate/fixtures/read.ts'
import type { FixtureJobOptions } from '../gate/options.ts'
import { type Restoration, restoreFixture } from '../gate/restore.ts'
import { Census, declaredLosses, secondOpinion } from '../gate/second-opinion.ts'

/** A log that the user's catalog restores wrongly, or without looking, counts as not judged. */
export async function restoreAsGate(
  source: FixtureSource,
  { catalog, choice }: LoadedCatalog,
  options: FixtureReadOptions & FixtureJobOptions & { sink?: ScanSink; onStart?: (omissions: Omissions) => void },
): Promise<Restoration> {
  const census = choice?.kind === 'reference' ? undefined : new Census()
  const restoration = await restoreFixture(source, catalog, { ...options, sink: toEach(census, options.sink) })
  const { outcome: restored, sourceVersion } = restoration
  if (!census || restored.verdict !== 'restored') return restoration
  const doubts = await secondOpinion(
    source,
    { catalog, restored, census, sourceVersion, losses: declaredLosses(options) },
    options,
  )
  const finding = doubts.find(({ severity }) => severity === 'error')
  return finding ? { ...restoration, outcome: { verdict: 'not-judged', finding } } : restoration
}

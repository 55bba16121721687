// Checks, for `verify`, that `refresh` would have nothing to do: every role is current, and what it wrote still holds.

import { basename, dirname } from 'node:path'
import { groupBy } from '../../base/collections.ts'
import { openCatalog } from '../../project/catalogs.ts'
import { atCheckoutFormat } from '../../project/checkout.ts'
import { supervisedIfForeign } from '../../project/threads/supervised.ts'
import type { GateDetails } from '../../report/details/gate.ts'
import { createReport, type Report, type Result } from '../../report/model.ts'
import { select } from '../../report/selection.ts'
import { gateFinding } from '../gate/codes.ts'
import { discoverFixtures, expandPaths } from '../gate/fixtures/discovery.ts'
import { fixtureName } from '../gate/fixtures/names.ts'
import { resultOf } from '../gate/judgement.ts'
import type { FixtureJobOptions } from '../gate/options.ts'
import { highestGenerations } from '../gate/roles.ts'
import { draftsFor, isOutdated, pinnedResult, roleFilter, rolesIn } from './scenario.ts'
import { withSpool } from './spool.ts'

/** One result for each role of the config's scenarios, under the id of its highest generation. */
export async function checkRefreshed(options: FixtureJobOptions): Promise<Report<GateDetails>> {
  return supervisedIfForeign('src/jobs/record/refreshed.entry', checkHere, await atCheckoutFormat(options))
}

async function checkHere(options: FixtureJobOptions): Promise<Report<GateDetails>> {
  const { dir, gate: config = {} } = options.config!
  // A scenario that is missing or empty fails in the gate.
  const roots = await Promise.all(config.scenarios!.map((each) => expandPaths([each], dir).catch(() => [])))
  const fixtures = discoverFixtures(roots.flat(), { dir, exclude: config.exclude }).filter(roleFilter(config, false))
  const highest = fixtures.filter(({ path }) =>
    highestGenerations(dirname(path)).map(fixtureName).includes(basename(path)),
  )
  const { selected, selection } = select(highest, ({ id }) => id, options)
  const loaded = await openCatalog(options)
  const { currentVersion } = loaded.catalog

  const results: Result<GateDetails>[] = []
  for (const [folder, asked] of groupBy(selected, ({ path }) => dirname(path))) {
    const roles = await rolesIn(folder, dir, currentVersion)
    const drafts = roles.some(({ written }) => written)
      ? await withSpool((spool) => draftsFor(roles, loaded, spool, options))
      : []
    for (const { id } of asked) {
      const index = roles.findIndex((role) => role.id === id || role.successor.id === id)
      const [role, draft] = [roles[index]!, drafts[index]]
      const message = `the highest generation is v${role.version}, and the current format is v${currentVersion}`
      const isDue = !role.written && role.version < currentVersion
      const isStale = role.written && (!draft?.content || isOutdated(role, draft))
      const findings = [
        ...(isDue ? [gateFinding('refresh-due', { message })] : []),
        ...(isStale ? [gateFinding('refreshed-stale')] : []),
      ]
      results.push((findings.length > 0 && pinnedResult(id, folder, config)) || resultOf(id, { findings, details: {} }))
    }
    options.onProgress?.({ done: results.length, total: selected.length, id: asked[0]!.id })
  }
  return createReport('refreshed', loaded.subject, results, selection)
}

// Adds the current generation beside each role's older fixtures. It never changes a file that exists.

import { basename, dirname, join, posix, resolve } from 'node:path'
import { groupBy } from '../../base/collections.ts'
import { CannotRunError } from '../../base/job.ts'
import { workingOn } from '../../base/threads/watch.ts'
import type { Catalog } from '../../formats/kernel/catalog-api.ts'
import { membersOf } from '../../formats/kernel/json.ts'
import { Outputs } from '../../logs/outputs.ts'
import { type LoadedCatalog, openCatalog } from '../../project/catalogs.ts'
import { supervisedIfForeign } from '../../project/threads/supervised.ts'
import type { GateDetails } from '../../report/details/gate.ts'
import { createReport, type Finding, type Report, type Result } from '../../report/model.ts'
import { hasError } from '../../report/results.ts'
import { gateFinding } from '../gate/codes.ts'
import { byId, discoverFixtures, expandPaths, type Fixture, idOf, listMatcher } from '../gate/fixtures/discovery.ts'
import { fixtureName, type FixtureName, nameFindings, parseFixtureName } from '../gate/fixtures/names.ts'
import { failed, resultOf } from '../gate/judgement.ts'
import type { FixtureJobOptions } from '../gate/options.ts'
import { failureOf, type Restoration, type Restored, restoreFixture, unreadable } from '../gate/restore.ts'
import { highestGenerations, scenarioMatcher } from '../gate/roles.ts'
import { borrowsFixture, scenarioManifest } from '../gate/scenarios.ts'
import { withChildren } from './children.ts'
import { type FixtureDraft, restoredDraft, writeDrafts } from './drafts.ts'
import { restoreAsGate } from './gated.ts'
import { successorText } from './successor.ts'

export interface RefreshOptions extends FixtureJobOptions {
  /** Scenario folders, folders above them, or globs. Defaults to the config's `gate.scenarios`. */
  scenarios?: readonly string[]
}

/** The highest generation of one role, and where the current one belongs. */
interface Role extends Fixture, FixtureName {
  successor: Fixture
}

/** A scenario gets all of its new files or none. Each is the migration of its role's highest generation. */
export function refresh(options: RefreshOptions = {}): Promise<Report<GateDetails>> {
  return supervisedIfForeign('src/jobs/record/refresh.entry', refreshHere, options)
}

async function refreshHere(options: RefreshOptions): Promise<Report<GateDetails>> {
  const dir = resolve(options.config?.dir ?? options.cwd ?? '.')
  const fixtures = await fixturesToRefresh(dir, options)
  const loaded = await openCatalog(options)
  const { currentVersion } = loaded.catalog
  const results = fixtures.flatMap(({ id, unlisted }) =>
    unlisted ? resultOf(id, failed(unreadable('folder', unlisted))) : [],
  )
  const named = fixtures.filter(({ unlisted }) => !unlisted)
  const scenarios = [...groupBy(named, ({ path }) => dirname(path)).keys()].map((folder) => ({
    folder,
    pinned: membersOf(scenarioManifest(folder).sessionFormat).version,
  }))
  const outputs = new Outputs('fixtures', { areFixtures: true })
  for (const { folder } of scenarios) outputs.check(folder)

  for (const [index, { folder, pinned }] of scenarios.entries()) {
    const roles = rolesIn(folder, dir, currentVersion)
    if (pinned === undefined)
      results.push(...(await writeDrafts(folder, await draftsFor(roles, loaded, options), outputs)))
    else results.push(...roles.map(({ id }) => skippedAsPinned(id, pinned)))
    options.onProgress?.({ done: index + 1, total: scenarios.length, id: idOf(folder, dir) })
  }
  return createReport('refresh', loaded.subject, results)
}

async function fixturesToRefresh(
  dir: string,
  { scenarios = [], config, cwd = '.' }: RefreshOptions,
): Promise<Fixture[]> {
  const { exclude, unversioned, scenarios: configured } = config?.gate ?? {}
  const isGiven = scenarios.length > 0
  if (!isGiven && !configured?.length)
    throw new CannotRunError("Name the scenarios to refresh, or set the config's gate.scenarios.")
  const isScenario = scenarioMatcher(configured)
  const isUnversioned = listMatcher(unversioned)
  const isWanted = ({ id, path }: Fixture): boolean =>
    parseFixtureName(basename(path)) !== undefined && !isUnversioned(id) && (isGiven || isScenario(posix.dirname(id)))
  const fixtures = new Map<string, Fixture>()
  for (const asked of isGiven ? scenarios : configured!) {
    const roots = await expandPaths([asked], isGiven ? resolve(cwd) : dir)
    const found = discoverFixtures(roots, { dir, exclude }).filter((each) => each.unlisted ?? isWanted(each))
    if (found.length === 0 && !roots.some(borrowsFixture))
      throw new CannotRunError(`There is no fixture to refresh in ${asked}.`)
    for (const fixture of found) fixtures.set(fixture.id, fixture)
  }
  if (fixtures.size === 0) throw new CannotRunError('Those scenarios only borrow fixtures, so none can be refreshed.')
  return [...fixtures.values()].sort(byId)
}

function rolesIn(folder: string, dir: string, currentVersion: number): Role[] {
  const at = (name: FixtureName): Fixture => {
    const path = join(folder, fixtureName(name))
    return { id: idOf(path, dir), path }
  }
  return highestGenerations(folder).map((name) => ({
    ...name,
    ...at(name),
    successor: at({ ...name, version: currentVersion }),
  }))
}

async function draftsFor(roles: Role[], loaded: LoadedCatalog, options: RefreshOptions): Promise<FixtureDraft[]> {
  const { catalog, module } = loaded
  const restore = ({ path }: Role, through: Catalog): Promise<Restoration> =>
    restoreFixture(path, through, { ...options, keepEvents: true })
  const alone: Restoration[] = []
  for (const role of roles)
    alone.push(await workingOn(role.id, () => restoreAsGate(role.path, loaded, { ...options, keepEvents: true })))
  const family = alone.flatMap(({ outcome }) => (outcome.verdict === 'restored' ? outcome : []))

  const drafts: FixtureDraft[] = []
  for (const [index, role] of roles.entries()) {
    const { outcome, sourceVersion = role.version } = alone[index]!
    const misnamed = nameFindings(basename(role.path), sourceVersion)
    if (outcome.verdict !== 'restored') drafts.push({ ...role, ...failed(outcome) })
    else if (hasError(misnamed)) drafts.push({ ...role, findings: misnamed, details: {} })
    else if (role.version === catalog.currentVersion)
      drafts.push({ ...role, title: 'already current', findings: [], details: {} })
    else {
      const { restored, findings } = await workingOn(role.id, () =>
        withChildren(outcome, family, module, (bound) => restore(role, bound)),
      )
      drafts.push(await workingOn(role.id, () => successorDraft(role, restored, findings, catalog, options)))
    }
  }
  return drafts
}

async function successorDraft(
  role: Role,
  restored: Restored,
  findings: Finding[],
  catalog: Catalog,
  options: RefreshOptions,
): Promise<FixtureDraft> {
  try {
    const content = Buffer.from(successorText(restored, catalog))
    const draft = restoredDraft(role.successor, content, await restoreFixture(content, catalog, options))
    return { ...draft, findings: [...draft.findings, ...findings] }
  } catch (error) {
    options.signal?.throwIfAborted()
    return { ...role, ...failed(await failureOf(error, role.path, options)) }
  }
}

function skippedAsPinned(id: string, version: unknown): Result<GateDetails> {
  const message = `its snapshot.yml pins the scenario to format v${JSON.stringify(version)}`
  return resultOf(id, { findings: [gateFinding('pinned', { message })], details: { why: 'not-applicable' } })
}

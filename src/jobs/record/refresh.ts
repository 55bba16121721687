// Adds the current generation beside each role's older fixtures. It replaces only what it wrote itself, and only if asked.

import { basename, dirname, join, resolve } from 'node:path'
import { groupBy } from '../../base/collections.ts'
import { CannotRunError } from '../../base/job.ts'
import { plainBytesAt } from '../../logs/bytes/size.ts'
import { Outputs } from '../../logs/outputs.ts'
import { openCatalog } from '../../project/catalogs.ts'
import { atCheckoutFormat } from '../../project/checkout.ts'
import { supervised, supervisedIfForeign, wantsSmallHeap } from '../../project/threads/supervised.ts'
import type { GateDetails } from '../../report/details/gate.ts'
import { createReport, type Report } from '../../report/model.ts'
import { gateFinding } from '../gate/codes.ts'
import { Committed } from '../gate/committed.ts'
import { byId, discoverFixtures, expandPaths, type Fixture, idOf } from '../gate/fixtures/discovery.ts'
import { failed, resultOf } from '../gate/judgement.ts'
import type { FixtureJobOptions } from '../gate/options.ts'
import { unreadable } from '../gate/restore.ts'
import { borrowsFixture } from '../gate/scenarios.ts'
import { type FixtureDraft, writeDrafts } from './drafts.ts'
import { PROVENANCE_FILE, provenanceText, readProvenance } from './provenance.ts'
import { draftsFor, isOutdated, pinnedResult, type Role, roleFilter, rolesIn } from './scenario.ts'
import { withSpool } from './spool.ts'

export interface RefreshOptions extends FixtureJobOptions {
  /** Scenario folders, folders above them, or globs. Defaults to the config's `gate.scenarios`. */
  scenarios?: readonly string[]
  /** Also replaces a generation that `refresh` wrote, that nobody has changed since, and that `against` does not have. */
  rewrite?: boolean
  /** The git ref of the last release. Defaults to the config's `gate.against`. */
  against?: string
}

const ENTRY = 'src/jobs/record/refresh.entry'

/** A scenario gets all of its new files or none. Each is the migration of its role's highest generation. */
export async function refresh(options: RefreshOptions = {}): Promise<Report<GateDetails>> {
  return supervisedIfForeign(ENTRY, refreshHere, await atCheckoutFormat(options))
}

async function refreshHere(options: RefreshOptions): Promise<Report<GateDetails>> {
  const dir = resolve(options.config?.dir ?? options.cwd ?? '.')
  const config = options.config?.gate ?? {}
  const against = options.against ?? config.against
  if (options.rewrite && against === undefined)
    throw new CannotRunError('--rewrite must know what was released. Name the last release with --against <git ref>.')
  const released = options.rewrite ? new Committed(against!) : undefined
  const fixtures = await fixturesToRefresh(dir, options)
  const sizes = fixtures.map(({ path }) => plainBytesAt(path))
  if (wantsSmallHeap(sizes, options)) return supervised(ENTRY, refreshHere, options)
  const loaded = await openCatalog(options)
  const results = fixtures.flatMap(({ id, unlisted }) =>
    unlisted ? resultOf(id, failed(unreadable('folder', unlisted))) : [],
  )
  const named = fixtures.filter(({ unlisted }) => !unlisted)
  const outputs = new Outputs('fixtures', { areFixtures: true })
  const scenarios = []
  for (const folder of groupBy(named, ({ path }) => dirname(path)).keys()) {
    outputs.check(folder)
    const roles = await rolesIn(folder, dir, loaded.catalog.currentVersion)
    scenarios.push({ folder, roles, pinned: roles.flatMap(({ id }) => pinnedResult(id, folder, config) ?? []) })
  }

  for (const [index, { folder, roles, pinned }] of scenarios.entries()) {
    if (pinned.length > 0) results.push(...pinned)
    else {
      await withSpool(async (spool) => {
        const made = await draftsFor(roles, loaded, spool, options)
        const drafts = await dueDrafts(roles, made, released && ((path) => released.has(path, dir)))
        results.push(...(await writeDrafts(folder, drafts, outputs, await noteFor(folder, roles, drafts))))
      })
    }
    options.onProgress?.({ done: index + 1, total: scenarios.length, id: idOf(folder, dir) })
  }
  return createReport('refresh', loaded.subject, results)
}

/** Without `isReleased`, nothing is replaced. */
async function dueDrafts(
  roles: Role[],
  drafts: FixtureDraft[],
  isReleased?: (path: string) => Promise<boolean>,
): Promise<FixtureDraft[]> {
  for (const [index, role] of roles.entries()) {
    const draft = drafts[index]!
    if (!role.written || !draft.content) continue
    const kept = { ...role.successor, title: 'already current', findings: [], details: {} }
    if (!isOutdated(role, draft)) drafts[index] = kept
    else if (!isReleased)
      drafts[index] = { ...kept, findings: [gateFinding('refreshed-stale', { severity: 'warning' })] }
    else if (await isReleased(draft.path))
      drafts[index] = { ...kept, title: undefined, findings: [gateFinding('refreshed-released')] }
    else draft.replaces = true
  }
  return drafts
}

async function noteFor(
  folder: string,
  roles: Role[],
  drafts: FixtureDraft[],
): Promise<{ path: string; content: string } | undefined> {
  if (!drafts.some(({ digest }) => digest)) return undefined
  const provenance = await readProvenance(folder)
  for (const [index, { path, digest }] of drafts.entries()) {
    if (digest) provenance[basename(path)] = { fromVersion: roles[index]!.version, digest }
  }
  return { path: join(folder, PROVENANCE_FILE), content: provenanceText(provenance) }
}

async function fixturesToRefresh(
  dir: string,
  { scenarios = [], config, cwd = '.' }: RefreshOptions,
): Promise<Fixture[]> {
  const { exclude, scenarios: configured } = config?.gate ?? {}
  const isGiven = scenarios.length > 0
  if (!isGiven && !configured?.length)
    throw new CannotRunError("Name the scenarios to refresh, or set the config's gate.scenarios.")
  const isWanted = roleFilter(config?.gate ?? {}, isGiven)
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

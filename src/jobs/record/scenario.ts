// The roles of one scenario, and the current generation that the catalog makes of each.

import { basename, join, posix } from 'node:path'
import { fs } from '../../base/builtins.ts'
import { groupBy } from '../../base/collections.ts'
import { workingOn } from '../../base/threads/watch.ts'
import type { Catalog } from '../../formats/kernel/catalog-api.ts'
import { membersOf } from '../../formats/kernel/json.ts'
import type { ChildFact } from '../../formats/kernel/model.ts'
import { toEach } from '../../formats/kernel/sinks.ts'
import { ChildFactCollector, parentOf } from '../../formats/v4/child-facts.ts'
import type { LoadedCatalog } from '../../project/catalogs.ts'
import type { GateConfig } from '../../project/config/gate.ts'
import type { GateDetails } from '../../report/details/gate.ts'
import type { Finding, Result } from '../../report/model.ts'
import { hasError } from '../../report/results.ts'
import { gateFinding } from '../gate/codes.ts'
import { type Fixture, idOf, listMatcher } from '../gate/fixtures/discovery.ts'
import { fixtureName, type FixtureName, nameFindings, parseFixtureName } from '../gate/fixtures/names.ts'
import { failed, resultOf } from '../gate/judgement.ts'
import type { FixtureJobOptions } from '../gate/options.ts'
import { failureOf, type Restoration, type Restored, restoreFixture } from '../gate/restore.ts'
import { highestGenerations, scenarioMatcher } from '../gate/roles.ts'
import { scenarioManifest } from '../gate/scenarios.ts'
import { factOf, withChildren } from './children.ts'
import { type FixtureDraft, restoredDraft } from './drafts.ts'
import { restoreAsGate } from './gated.ts'
import { fixtureDigest, readProvenance } from './provenance.ts'
import type { Spool } from './spool.ts'
import { SuccessorText } from './successor.ts'

/** The generation of one role from which the current one is made, and where that belongs. */
export interface Role extends Fixture, FixtureName {
  successor: Fixture
  /** The digest of the successor, if it is there as `refresh` wrote it from this generation. */
  written?: string
}

/** Whether a fixture is a generation of some role. Unless `isAnywhere`, it must be in a scenario of the config. */
export function roleFilter({ scenarios, unversioned }: GateConfig, isAnywhere: boolean): (fixture: Fixture) => boolean {
  const isScenario = scenarioMatcher(scenarios)
  const isUnversioned = listMatcher(unversioned)
  return ({ id, path }) =>
    parseFixtureName(basename(path)) !== undefined &&
    !isUnversioned(id) &&
    (isAnywhere || isScenario(posix.dirname(id)))
}

export async function rolesIn(folder: string, dir: string, currentVersion: number): Promise<Role[]> {
  const at = (name: FixtureName): Fixture => {
    const path = join(folder, fixtureName(name))
    return { id: idOf(path, dir), path }
  }
  const provenance = await readProvenance(folder)
  return highestGenerations(folder).map((name) => {
    const successor = at({ ...name, version: currentVersion })
    const noted = name.version === currentVersion ? provenance[fixtureName(name)] : undefined
    const source = noted && { ...name, version: noted.fromVersion }
    if (!source || !fs.existsSync(at(source).path)) return { ...name, ...at(name), successor }
    return { ...source, ...at(source), successor, written: noted.digest }
  })
}

/** Whether `refresh` would now write something else than it did. */
export function isOutdated({ written }: Role, { digest }: FixtureDraft): boolean {
  return digest !== undefined && digest !== written
}

/** The result for a fixture of a scenario that stays at its format. Nothing for any other. */
export function pinnedResult(id: string, folder: string, { pinned }: GateConfig): Result<GateDetails> | undefined {
  const { version } = membersOf(scenarioManifest(folder).sessionFormat)
  if (version === undefined && !listMatcher(pinned)(id)) return undefined
  const message =
    version === undefined
      ? "the config's gate.pinned lists the scenario"
      : `its snapshot.yml pins the scenario to format v${JSON.stringify(version)}`
  return resultOf(id, { findings: [gateFinding('pinned', { message })], details: { why: 'not-applicable' } })
}

/** A role's restoration, and the text that was written from its events. */
type Migration = Restoration & { text: SuccessorText }

/** One for each role, in their order. */
export async function draftsFor(
  roles: Role[],
  loaded: LoadedCatalog,
  spool: Spool,
  options: FixtureJobOptions,
): Promise<FixtureDraft[]> {
  const { catalog, module } = loaded
  async function restore({ path }: Role, through: Catalog): Promise<Migration> {
    const text = new SuccessorText(catalog, spool)
    return { ...(await restoreFixture(path, through, { ...options, sink: text.sink, onStart: text.onStart })), text }
  }
  const alone: Migration[] = []
  const family: { parent: string | undefined; fact: ChildFact }[] = []
  for (const role of roles) {
    const [text, descriptors] = [new SuccessorText(catalog, spool), new ChildFactCollector()]
    const sink = toEach(descriptors, role.version === catalog.currentVersion ? undefined : text.sink)
    const reading = { ...options, sink, onStart: text.onStart }
    const restoration = await workingOn(role.id, () => restoreAsGate(role.path, loaded, reading))
    const { outcome } = restoration
    if (outcome.verdict === 'restored')
      family.push({ parent: parentOf(outcome.header), fact: factOf(outcome, descriptors) })
    alone.push({ ...restoration, text })
  }
  const byParent = groupBy(family, ({ parent }) => parent)

  const drafts: FixtureDraft[] = []
  for (const [index, role] of roles.entries()) {
    const { outcome, sourceVersion = role.version } = alone[index]!
    const misnamed = nameFindings(basename(role.path), sourceVersion)
    if (outcome.verdict !== 'restored') drafts.push({ ...role, ...failed(outcome) })
    else if (hasError(misnamed)) drafts.push({ ...role, findings: misnamed, details: {} })
    else if (role.version === catalog.currentVersion)
      drafts.push({ ...role, title: 'already current', findings: [], details: {} })
    else {
      const children = byParent.get(outcome.header.id)?.map(({ fact }) => fact) ?? []
      const { migrated, findings } = await workingOn(role.id, () =>
        withChildren(alone[index]!, children, module, (bound) => restore(role, bound)),
      )
      drafts.push(await workingOn(role.id, () => successorDraft(role, migrated, findings, catalog, options)))
    }
  }
  return drafts
}

async function successorDraft(
  role: Role,
  { outcome, text }: Migration,
  findings: Finding[],
  catalog: Catalog,
  options: FixtureJobOptions,
): Promise<FixtureDraft> {
  try {
    const content = text.finish(outcome as Restored)
    const draft = restoredDraft(role.successor, content, await restoreFixture(content, catalog, options))
    const digest = draft.content && (await fixtureDigest(content, options.signal))
    return { ...draft, digest, findings: [...draft.findings, ...findings] }
  } catch (error) {
    options.signal?.throwIfAborted()
    return { ...role, ...failed(await failureOf(error, role.path, options)) }
  }
}

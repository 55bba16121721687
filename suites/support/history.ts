// Logs in the formats before the provider's own.

import { basename, dirname } from 'node:path'
import type { Adapter, StoredLog } from '../../src/contract/adapter.ts'
import type { ChildFact } from '../../src/formats/kernel/model.ts'
import { NEWEST_VERSION, versionsBelow } from '../../src/formats/targets.ts'
import type { CheckContext } from '../../src/harness/context.ts'
import type { StepPattern } from '../../src/harness/faults/step.ts'
import { generationsAmong, LOCK_FILE } from '../../src/logs/bytes/layout.ts'
import { skip } from '../../src/report/skip.ts'
import { rejectionOf, UNSUPPORTED } from './expect.ts'
import { logPath, plant, plantFile } from './planting.ts'
import { CWD, ID, type HeaderMembers, migrate, releasedArtifact, releasedLog } from './released-logs.ts'
import type { SampleLog } from './samples.ts'
import { loadFresh } from './sessions.ts'
import { conversation, emptyTurns, foreignEvent, type Sample, turn } from './stories.ts'

interface HistoricalOptions {
  /** Defaults to the newest that the provider migrates. */
  version?: number
  /** Defaults to the conversation. */
  story?: Sample
  members?: HeaderMembers
  children?: ChildFact[]
}

/** Every released format below the provider's, oldest first. */
export function olderVersions({ formatVersion }: CheckContext): number[] {
  return versionsBelow(Math.min(formatVersion, NEWEST_VERSION + 1))
}

/** No catalog sees it, so the story may be one that migration refuses. */
export function oldLog(version: number, story: Sample, members: HeaderMembers = {}): StoredLog {
  return releasedLog(releasedArtifact(version, story, members))
}

/** An old log with the catalog's migration of it. */
export async function historicalLog(context: CheckContext, options: HistoricalOptions = {}): Promise<SampleLog> {
  const { version = await newestMigratedVersion(context), story = conversation, members, children } = options
  const log = oldLog(version, story, members)
  return { ...log, restored: migrate(await context.catalog(), log, children) }
}

interface PlantedHistory {
  log: SampleLog
  source: string
  /** Where its successor belongs. */
  target: string
}

export async function plantHistorical(context: CheckContext, options?: HistoricalOptions): Promise<PlantedHistory> {
  const log = await historicalLog(context, options)
  return { log, source: await plantFile(context, log), target: logPath(context, { id: log.id }) }
}

/** The story once in every format that the provider migrates, each under an id that names the format. */
export async function plantEachFormat(context: CheckContext, story?: Sample): Promise<PlantedHistory[]> {
  const planted: PlantedHistory[] = []
  for (const version of await migratedVersions(context)) {
    planted.push(await plantHistorical(context, { version, story, members: { id: `from-v${version}` } }))
  }
  return planted
}

/** A historical log that every catalog refuses, though only after its first rows. Returns its path. */
export async function plantRefused(context: CheckContext): Promise<string> {
  const story: Sample = () => [...turn(1), ...turn(2, foreignEvent({}, {}))]
  return plantFile(context, oldLog(await newestMigratedVersion(context), story))
}

interface PlantedFamily extends PlantedHistory {
  children: ChildFact[]
  childFiles: string[]
}

/** A parent with two subagent children, one of them in another project. */
export async function plantFamily(context: CheckContext, version: number): Promise<PlantedFamily> {
  const id = `parent-v${version}`
  const descriptor = { version: 3, provider: 'spawn', mode: 'one-shot', label: 'search' }
  const story: Sample = () => [{ type: 'subagent/descriptor', data: descriptor }, ...turn(1)]
  const children: ChildFact[] = []
  const childFiles: string[] = []
  for (const [createdAt, cwd] of [CWD, '/elsewhere'].entries()) {
    const members = { id: `${id}-child-${createdAt}`, createdAt, cwd, parentSession: id, origin: 'subagent' }
    childFiles.push(await plantFile(context, oldLog(version, story, { ...members, delegationDepth: 1 })))
    children.push({ childId: members.id, childCreatedAt: createdAt, descriptorCount: 1, descriptor })
  }
  const parent = await plantHistorical(context, { version, members: { id }, children })
  return { ...parent, children, childFiles }
}

/** The step that begins a stage beside this source. It comes after the source is read and before it is rechecked. */
export function staging(source: string): StepPattern {
  return ({ creates, path }) => {
    const name = basename(path)
    return creates && dirname(path) === dirname(source) && name !== LOCK_FILE && generationsAmong([name]).length === 0
  }
}

export async function newestMigratedVersion(context: CheckContext): Promise<number> {
  return Math.max(...(await migratedVersions(context)))
}

const probed = new WeakMap<Adapter, number[]>()

/** The older formats that the provider migrates, oldest first. It may refuse any or all of them (ERR-3). */
export async function probedVersions(context: CheckContext): Promise<number[]> {
  const versions = probed.get(context.adapter) ?? (await probe(context))
  probed.set(context.adapter, versions)
  return versions
}

/** The same, for a check that has nothing to judge without one, and so ends as not applicable. */
export async function migratedVersions(context: CheckContext): Promise<number[]> {
  const versions = await probedVersions(context)
  return versions.length > 0 ? versions : skip('not-applicable', 'the provider migrates no older format')
}

/** Those of v0 and v1, the formats with packed rows and `seedLength`, that the provider opens. */
export async function packedVersions(context: CheckContext): Promise<number[]> {
  const { formatVersion } = context
  const opened = formatVersion < 2 ? [formatVersion] : await migratedVersions(context)
  const versions = opened.filter((version) => version < 2)
  return versions.length > 0 ? versions : skip('not-applicable', 'the provider opens neither v0 nor v1')
}

async function probe(context: CheckContext): Promise<number[]> {
  const versions: number[] = []
  for (const version of olderVersions(context)) {
    const refusal = await context.withFreshStorage(async (fresh) => {
      await plant(fresh, oldLog(version, emptyTurns(1)))
      return rejectionOf(loadFresh(fresh, ID))
    })
    if (refusal?.name !== UNSUPPORTED) versions.push(version)
  }
  return versions
}

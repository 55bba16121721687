// From what the user named to an edge that can be tried: loaded, stacked on its chain, and with its history at hand.

import { resolve } from 'node:path'
import { CannotRunError, DEFAULT_SEED, type JobOptions } from '../../base/job.ts'
import { workingOn } from '../../base/threads/watch.ts'
import type { Catalog } from '../../formats/kernel/catalog-api.ts'
import type { Codec } from '../../formats/kernel/parts.ts'
import { referenceCatalog } from '../../formats/reference.ts'
import type { CatalogOptions } from '../../project/catalogs.ts'
import type { EdgeConfig, EdgeSettings } from '../../project/config/edge.ts'
import type { Config } from '../../project/config/schema.ts'
import { workspacePackages } from '../../project/packages.ts'
import type { SupervisedOptions } from '../../project/threads/supervised.ts'
import type { Subject } from '../../report/model.ts'
import { attempt } from './cases/attempt.ts'
import { ourHistory } from './cases/history.ts'
import type { NamedLog } from './cases/logs.ts'
import type { Edge } from './edge.ts'
import { importLaws, type StaticLaw, metadataLaw } from './laws/declaration.ts'
import { chainBelow, type Neighbour } from './subject/chain.ts'
import { fromBareExports, loadEdge, type Loading, type Settings } from './subject/load.ts'
import { isSameLocation, locateEdge, type Location } from './subject/locate.ts'
import { undeclaredTypes } from './subject/new-types.ts'
import { sourceFilesOf } from './subject/source-files.ts'
import type { EdgeSubject } from './subject/subject.ts'
import { vocabularyOf } from './subject/vocabulary.ts'

export interface EdgeOptions extends JobOptions, SupervisedOptions, Omit<CatalogOptions, 'config'> {
  /** A member of the config's `edges`, or the edge itself. A name alone takes the settings that the config has for it. */
  edge: EdgeConfig | (Settings & { module: Edge })
  config?: Config
  /** The user's fixtures: files, folders or globs. Defaults to the config's `gate.paths`. */
  paths?: readonly string[]
  /** A folder in which to write the smallest log that breaks each law. No file is replaced. */
  save?: string
}

export interface Runnable {
  subject: EdgeSubject
  history: NamedLog[]
}

interface Prepared {
  reported: Subject
  settings: Settings
  staticLaws: StaticLaw[]
  /** Absent if the edge cannot be run, for a reason that a static law gives. */
  runnable?: Runnable
}

export async function prepare(options: EdgeOptions): Promise<Prepared> {
  const cwd = resolve(options.cwd ?? '.')
  const { dir = cwd, edges = [] } = options.config ?? {}
  const configured = await Promise.all(edges.map((entry) => neighbourOf(settingsOf(entry), dir)))
  const { module, ...own } = typeof options.edge === 'string' ? { module: options.edge } : options.edge
  const location = typeof module === 'string' ? await locateEdge(module, cwd) : undefined
  const isThis = (other: Neighbour): boolean => location !== undefined && isSameLocation(other.location, location)
  const settings: Settings = { ...configured.find(isThis)?.settings, ...own }

  const files = location ? sourceFilesOf(location) : []
  const imports = importLaws(location, files, dir)
  const loaded = location
    ? await loadUnlessExplained(location, settings, imports)
    : fromBareExports({ ...(module as Edge) }, settings)
  const staticLaws = [metadataLaw(loaded.faults), ...imports]
  if (!('edge' in loaded))
    return { reported: { name: typeof module === 'string' ? module : 'edge' }, settings, staticLaws }

  const { name, fromVersion: from, toVersion: to } = loaded.edge.migration
  const workspace = await workspacePackages(location?.kind === 'package' ? location.home.directory : cwd)
  const around = { configured: configured.filter((other) => !isThis(other)), workspace }
  const chain = await chainBelow(from, location, around, options)
  const vocabulary = await vocabularyOf(loaded, settings, chain?.catalog.parts?.eventTypes, workspace)
  const sourceCodec = loaded.edge.sourceCodec ?? codecBelow(from, chain?.catalog)
  if (!sourceCodec) return { reported: { name }, settings, staticLaws }
  const edge = { ...loaded.edge, sourceCodec }
  const subject = { edge, migration: bound(edge), from, to, below: chain?.catalog, vocabulary, settings, workspace }
  const history = await ourHistory(subject, options.seed ?? DEFAULT_SEED)
  if (history.length === 0)
    throw new CannotRunError(`The chain below the edge, ${chain?.name}, restores none of our logs.`)
  const undeclared = workingOn(`our logs, with ${name}`, () => undeclaredTypes(subject, history, files))
  vocabulary.target = new Set([...vocabulary.target, ...undeclared])

  const description = `from v${from}${chain ? `, stacked on ${chain.name}` : ''}, event types from ${vocabulary.origin}`
  const reported = { name, formatVersion: to, sourceVersion: from, ...(chain && { chain: chain.name }), description }
  return { reported, settings, staticLaws, runnable: { subject, history } }
}

/** Stands in for a source codec that the edge does not export, so that its other laws are still judged. */
function codecBelow(version: number, below: Catalog | undefined): Codec | undefined {
  return below?.parts?.codecs[version] ?? referenceCatalog('latest').sessionFormatCatalog.parts.codecs[version]
}

function settingsOf(entry: EdgeConfig): EdgeSettings {
  return typeof entry === 'string' ? { module: entry } : entry
}

async function neighbourOf({ module, ...settings }: EdgeSettings, dir: string): Promise<Neighbour> {
  return { location: await locateEdge(module, dir), settings }
}

/** An edge that does not load because of what it imports has broken a law, which is a verdict. */
async function loadUnlessExplained(location: Location, settings: Settings, imports: StaticLaw[]): Promise<Loading> {
  try {
    return await loadEdge(location, settings)
  } catch (error) {
    if (!imports.some(({ exempt, violations }) => !exempt && violations.length > 0)) throw error
    return { faults: [(error as Error).message] }
  }
}

function bound({ migration, createMigration }: Edge): Edge['migration'] {
  const { value, error } = attempt(() => createMigration?.([]) ?? migration)
  if (error) throw new CannotRunError(`The edge's factory throws: ${error.message}. Give it its facts in the config.`)
  return value
}

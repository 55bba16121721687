// The chain below an edge: a catalog at its source version. It is the fork's own where there is one, and else ours.

import { CannotRunError } from '../../../base/job.ts'
import { catalogFor } from '../../../formats/kernel/any-catalog.ts'
import type { Catalog } from '../../../formats/kernel/catalog-api.ts'
import { membersOf } from '../../../formats/kernel/json.ts'
import type { CatalogParts } from '../../../formats/kernel/parts.ts'
import { referenceCatalog } from '../../../formats/reference.ts'
import { nearestTarget, NEWEST_VERSION } from '../../../formats/targets.ts'
import { type CatalogOptions, openCatalog } from '../../../project/catalogs.ts'
import { findInstalledPackage, type Package } from '../../../project/packages.ts'
import { extendCatalog } from '../extend.ts'
import { type LoadedEdge, loadEdge, type Settings } from './load.ts'
import { declarationOf, isSameLocation, type Location, locatePackage } from './locate.ts'
import { vocabularyOf } from './vocabulary.ts'

export interface EdgeStack {
  catalog: Catalog
  name: string
}

export interface Neighbour {
  location: Location
  settings: Settings
}

/** Where the edges below may be found. */
interface Surroundings {
  /** The config's edges. */
  configured: readonly Neighbour[]
  workspace: readonly Package[]
}

/** Nothing lies below v0. A catalog that is found but does not load throws, as it does in the gate. */
export async function chainBelow(
  version: number,
  location: Location | undefined,
  around: Surroundings,
  options: CatalogOptions,
): Promise<EdgeStack | undefined> {
  if (version === 0) return undefined
  if (location?.kind === 'reference') return ours(version)
  const { catalog, subject, choice } = await openCatalog(options, version)
  const isOurs = choice?.kind === 'reference'
  const isAskedFor = options.target !== undefined || options.catalog !== undefined
  if (catalog.currentVersion === version && (isAskedFor || !isOurs)) return { catalog, name: subject.name }
  if (isOurs && isAskedFor && version <= NEWEST_VERSION) return ours(version)
  return stacked(version, location, around)
}

async function stacked(version: number, above: Location | undefined, around: Surroundings): Promise<EdgeStack> {
  const found = await edgeTo(version, above, around)
  if (!found) return ours(version)
  const { location, settings, loaded } = found
  if (location.kind === 'reference') return ours(version)
  const { edge } = loaded
  const below = version > 1 ? (await stacked(version - 1, location, around)).catalog : undefined
  const { target: eventTypes } = await vocabularyOf(loaded, settings, below?.parts?.eventTypes, around.workspace)
  // Of a base, only the version, codecs and edges are used.
  const base = below ?? ({ currentVersion: 0, codecs: [edge.sourceCodec], migrations: [] } as unknown as CatalogParts)
  return { catalog: catalogFor(extendCatalog(base, { ...edge, eventTypes }), []), name: edge.migration.name }
}

function ours(version: number): EdgeStack {
  if (version <= NEWEST_VERSION)
    return { catalog: catalogFor(referenceCatalog(nearestTarget(version)), []), name: 'reference' }
  throw new CannotRunError(
    `No edge to v${version} was found to stack this one on. List it in the config's edges, or name a v${version} catalog with --catalog.`,
  )
}

/** Looks among the dependencies of the edge above, then the config's edges, then the workspace. */
async function edgeTo(
  version: number,
  above: Location | undefined,
  { configured, workspace }: Surroundings,
): Promise<(Neighbour & { loaded: LoadedEdge }) | undefined> {
  const leadsThere = (home: Package): boolean => membersOf(declarationOf(home)).to === version
  const neighbours = (packages: readonly Package[]): Promise<Neighbour[]> =>
    Promise.all(
      packages.filter(leadsThere).map(async (home) => {
        const location = await locatePackage(home)
        return configured.find((each) => isSameLocation(each.location, location)) ?? { location, settings: {} }
      }),
    )
  const candidates = [
    ...(await neighbours(dependenciesOf(above, workspace))),
    ...configured.filter(({ location }) => location.kind !== 'package' || leadsThere(location.home)),
    ...(await neighbours(workspace)),
  ]
  for (const { location, settings } of candidates) {
    const loaded = await loadEdge(location, settings)
    if ('edge' in loaded && loaded.edge.migration.toVersion === version) return { location, settings, loaded }
    if (!('edge' in loaded) && location.kind === 'package') {
      throw new CannotRunError(`The edge below, ${location.home.manifest.name}, cannot be used: ${loaded.faults[0]}.`)
    }
  }
  return undefined
}

function dependenciesOf(location: Location | undefined, workspace: readonly Package[]): Package[] {
  if (location?.kind !== 'package') return []
  const { directory, manifest } = location.home
  return Object.keys(membersOf(manifest.dependencies)).flatMap(
    (name) => workspace.find((each) => each.manifest.name === name) ?? findInstalledPackage(name, directory) ?? [],
  )
}

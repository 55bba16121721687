// Loads the catalog that gives the verdicts, and says in a report's terms which one it is.

import { CannotRunError } from '../base/job.ts'
import { slashPath } from '../base/paths.ts'
import { asCatalogModule, catalogFor } from '../formats/kernel/any-catalog.ts'
import type { Catalog, CatalogModule } from '../formats/kernel/catalog-api.ts'
import { isCount } from '../formats/kernel/json.ts'
import { nearestTarget, NEWEST_VERSION, type Target, targetFault } from '../formats/targets.ts'
import type { Subject } from '../report/model.ts'
import { type CatalogChoice, type CatalogLookup, chooseCatalog } from './catalog-choice.ts'
import { importModule } from './modules.ts'
import type { SessionPackage } from './session-catalog.ts'
import { watchedModule } from './watched-catalog.ts'

export interface CatalogOptions extends Omit<CatalogLookup, 'catalog'> {
  /** A module path, a package name, `reference`, or the catalog itself. */
  catalog?: string | Catalog | CatalogModule
}

export interface LoadedCatalog {
  module: CatalogModule
  /** The module's catalog for a session without children. */
  catalog: Catalog
  subject: Subject
  /** Absent for a catalog that was given as an object, which no other thread can load. */
  choice?: CatalogChoice
}

/** Chooses and loads. Where nothing names a catalog or a target, the reference is the nearest to `preferredVersion`. */
export async function openCatalog(
  options: CatalogOptions,
  preferredVersion: number = NEWEST_VERSION,
): Promise<LoadedCatalog> {
  const { catalog } = options
  if (typeof catalog === 'object') return described(catalog, { name: 'custom' })
  const choice = await chooseCatalog({ ...options, catalog })
  const target = nearestTarget(preferredVersion)
  return loadCatalog(choice.kind === 'reference' ? { ...choice, target: choice.target ?? target } : choice)
}

/** Throws `CannotRunError` for a module that does not load or is no catalog. */
export async function loadCatalog(choice: CatalogChoice): Promise<LoadedCatalog> {
  if (choice.kind === 'module') {
    const { name, file, description } = choice
    const exports = await importModule(file, { role: 'catalog', sources: true })
    if (exports.SESSION_FORMAT_VERSION === 0 && 'Session' in exports) {
      const catalog = (await import('./session-catalog.ts')).sessionCatalog(exports as unknown as SessionPackage)
      const subject = { name: 'Session', description: `of the checkout, loaded from ${slashPath('.', file)}` }
      return { ...described(watchedModule(asCatalogModule(catalog), 'The Session'), subject), choice }
    }
    const isNamed = 'sessionFormatCatalog' in exports || 'createSessionFormatCatalogWithChildren' in exports
    const module = watchedModule(asCatalogModule(Object(isNamed ? exports : exports.default)), `The catalog ${name}`)
    return { ...described(module, { name, description }), choice }
  }
  const { target = NEWEST_VERSION } = choice
  const fault = targetFault(target)
  if (fault) throw new CannotRunError(fault)
  const reference = (await import('../formats/reference.ts')).referenceCatalog(target as Target)
  return { ...described(reference, { name: 'reference', description: reference.description }), choice }
}

function described(source: Catalog | CatalogModule, subject: Subject): LoadedCatalog {
  const module = asCatalogModule(source)
  try {
    const catalog = usableCatalog(module)
    const foreign = catalog.createScan === undefined
    return {
      module,
      catalog,
      subject: { ...subject, formatVersion: catalog.currentVersion, ...(foreign && { foreign }) },
    }
  } catch (cause) {
    throw new CannotRunError(`The catalog ${subject.name} cannot be used: ${(cause as Error).message}.`, { cause })
  }
}

function usableCatalog(module: CatalogModule): Catalog {
  const catalog = catalogFor(module, [])
  const { currentVersion } = catalog
  if (typeof catalog.createRestore !== 'function' || !isCount(currentVersion)) {
    throw new TypeError('what it exports has no currentVersion or no createRestore')
  }
  // The factory is written by hand, and may be forgotten when a version is added.
  const declared = module.sessionFormatCatalog?.currentVersion ?? currentVersion
  if (declared === currentVersion) return catalog
  throw new TypeError(
    `its factory makes catalogs for v${currentVersion}, but its sessionFormatCatalog is at v${declared}`,
  )
}

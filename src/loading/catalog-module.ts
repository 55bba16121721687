// One shape for whatever a user calls a catalog: a catalog package's exports, or a single catalog.

import type { Catalog, CatalogModule } from '../format/catalog-api.ts'
import type { ChildFact } from '../format/model.ts'

export function asCatalogModule(value: Catalog | CatalogModule): CatalogModule {
  return 'createRestore' in value ? { sessionFormatCatalog: value } : value
}

/** The catalog that migrates a session with these children. Before v4 they do not matter. */
export function catalogFor(module: CatalogModule, children: readonly ChildFact[]): Catalog {
  const catalog = module.createSessionFormatCatalogWithChildren?.(children) ?? module.sessionFormatCatalog
  if (typeof catalog?.createRestore === 'function' && Number.isSafeInteger(catalog.currentVersion)) return catalog
  throw new TypeError('it exports no catalog as createSessionFormatCatalogWithChildren or sessionFormatCatalog')
}

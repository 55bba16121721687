// One shape for whatever a user calls a catalog: a catalog package's exports, or a single catalog.

import type { Catalog, CatalogModule } from '../format/catalog-api.ts'

export function asCatalogModule(value: Catalog | CatalogModule): CatalogModule {
  return 'createRestore' in value ? { sessionFormatCatalog: value } : value
}

// What decides whether a log opens, apart from its bytes.

import type { Compression } from '../../contract/adapter.ts'
import { catalogFor } from '../../formats/kernel/any-catalog.ts'
import type { Catalog, CatalogModule } from '../../formats/kernel/catalog-api.ts'
import { type Limits, resolveLimits } from '../bytes/limits.ts'

export interface OpenPolicy {
  catalogs: Catalog | CatalogModule
  /** For all that does not depend on a session's children. */
  catalog: Catalog
  limits: Limits
  /** Gives the header that the catalog is shown in place of a stored one. */
  presentHeader?: (physical: unknown) => unknown
}

/** A generation, with the version and encoding that its name claims. */
export interface LogFile {
  path: string
  version: number
  compression: Compression
}

export function createPolicy(catalogs: Catalog | CatalogModule, limits?: Partial<Limits>): OpenPolicy {
  return { catalogs, catalog: catalogFor(catalogs, []), limits: resolveLimits(limits) }
}

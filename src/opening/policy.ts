// What decides whether a log opens, apart from its bytes. The provider and the audit share everything in this folder.

import { catalogFor } from '../format/any-catalog.ts'
import type { Catalog, CatalogModule } from '../format/catalog-api.ts'
import { refusalOf } from '../format/errors.ts'
import type { Refusal } from '../format/refusal.ts'
import type { Compression } from '../persistence/adapter.ts'
import { DamagedLogError } from '../storage/errors.ts'
import { type Limits, resolveLimits } from '../storage/limits.ts'

export interface Policy {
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

export function createPolicy(catalogs: Catalog | CatalogModule, limits?: Partial<Limits>): Policy {
  return { catalogs, catalog: catalogFor(catalogs, []), limits: resolveLimits(limits) }
}

/** What an error says about the log. Nothing for one that is no verdict: an errno, an abort or one of our limits. */
export function refusalFrom(error: unknown): Refusal | undefined {
  if (!(error instanceof DamagedLogError)) return refusalOf(error)
  const { line, hint } = error.details
  return { verdict: 'malformed', stage: 'storage', code: error.code, message: error.message, line, hint }
}

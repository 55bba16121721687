// A user's catalog with each of its calls watched, so that no job has to mark them.

import { timeoutsFor, watched } from '../base/threads/watch.ts'
import type { Catalog, CatalogModule, Restore, Scan } from '../formats/kernel/catalog-api.ts'

export function watchedModule(module: CatalogModule, who: string): CatalogModule {
  const { sessionFormatCatalog, createSessionFormatCatalogWithChildren, historicalSessionFormatCatalog } = module
  // Callers tell by identity whether children change the catalog.
  const known = new WeakMap<Catalog, Catalog>()
  function watch(catalog: Catalog): Catalog {
    if (typeof catalog?.createRestore !== 'function') return catalog
    return known.get(catalog) ?? known.set(catalog, watchedCatalog(catalog, who)).get(catalog)!
  }
  return {
    sessionFormatCatalog: sessionFormatCatalog && watch(sessionFormatCatalog),
    historicalSessionFormatCatalog: historicalSessionFormatCatalog && watch(historicalSessionFormatCatalog),
    createSessionFormatCatalogWithChildren:
      createSessionFormatCatalogWithChildren &&
      ((children) => watch(watched(who, () => module.createSessionFormatCatalogWithChildren!(children)))),
  }
}

function watchedCatalog(catalog: Catalog, who: string): Catalog {
  return {
    currentVersion: catalog.currentVersion,
    parts: catalog.parts,
    readHeader: (header) => watched(who, () => catalog.readHeader(header)),
    encodeCurrentHeader: (header, cut) => watched(who, () => catalog.encodeCurrentHeader(header, cut)),
    encodeCurrentEvent: (event) => watched(who, () => catalog.encodeCurrentEvent(event)),
    createRestore: (header, options) => watchedFeed(who, () => catalog.createRestore(header, options)),
    createScan:
      catalog.createScan && ((header, options) => watchedFeed(who, () => catalog.createScan!(header, options))),
  }
}

/** A catalog may keep rows back and work through them all in one call, so its time grows with those that it has had. */
function watchedFeed<Feed extends Restore | Scan>(who: string, create: () => Feed): Feed {
  const feed: Restore | Scan = watched(who, create)
  let rows = 0
  return {
    get header() {
      return feed.header
    },
    decodeRow: (row: unknown, line: number) =>
      watched(who, () => feed.decodeRow(row, line), timeoutsFor({ rows: rows++ })),
    finish: () => watched(who, () => feed.finish(), timeoutsFor({ rows })),
  } as Feed
}

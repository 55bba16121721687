import type { Catalog, RestoreOptions } from '../../src/format/catalog-api.ts'
import type { Log } from './edits.ts'

export const strictly: RestoreOptions = { recovery: 'strict', validation: 'current' }

/** What a catalog makes of a log, in the terms in which two catalogs can be compared. */
export function outcomeOf(catalog: Catalog, log: Log, options = strictly) {
  const { header, rows } = structuredClone({ header: log.header, rows: log.rows })
  try {
    const restore = catalog.createRestore(header, options)
    for (const row of rows) restore.decodeRow(row)
    return { verdict: 'restored', artifact: restore.finish() }
  } catch (error: any) {
    return { verdict: error.name === 'SessionFormatUnsupportedMigrationError' ? 'unsupported' : 'malformed', error }
  }
}

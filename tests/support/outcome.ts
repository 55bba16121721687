import type { Catalog, RestoreOptions } from '../../src/formats/kernel/catalog-api.ts'
import type { Log } from './edits.ts'
import { restore, STRICT } from './rows.ts'

/** What a catalog makes of a log, in the terms in which two catalogs can be compared. */
export function outcomeOf(catalog: Catalog, log: Log, options: RestoreOptions = STRICT) {
  const { header, rows } = structuredClone({ header: log.header, rows: log.rows })
  try {
    return { verdict: 'restored', artifact: restore(catalog, header, rows, options) }
  } catch (error: any) {
    return { verdict: error.name === 'SessionFormatUnsupportedMigrationError' ? 'unsupported' : 'malformed', error }
  }
}

// The rules that opening applies. They are fewer than the gate's: a provider builds no Session, and before v4 it takes
// the relationships of a current log on trust.

import { createCatalog } from '../../formats/catalog.ts'
import { catalogFor, scanWith } from '../../formats/kernel/any-catalog.ts'
import type { Catalog, Scan, ScanOptions } from '../../formats/kernel/catalog-api.ts'
import { isObject } from '../../formats/kernel/json.ts'
import type { ChildFact } from '../../formats/kernel/model.ts'
import type { ValidationLayer } from '../../formats/kernel/parts.ts'
import { createRestorer } from '../../formats/kernel/restorer.ts'
import type { TailScan } from './feed.ts'
import { adoptionLayer, blamingMigration, vocabularyLast } from './layers.ts'
import type { LogFile, OpenPolicy } from './policy.ts'

export const FIRST_VERSION_WITH_CHECKED_RELATIONSHIPS = 4

export interface OpeningOptions extends Pick<ScanOptions, 'recovery' | 'sink' | 'onRefusal'> {
  children: readonly ChildFact[]
  /** Rules beyond those of opening, which report after them. */
  furtherLayers?: readonly ValidationLayer[]
  /** Gives what is used in place of each layer of opening. */
  wrapLayer?: (layer: ValidationLayer) => ValidationLayer
}

export function openingScan(policy: OpenPolicy, file: LogFile, physical: unknown, options: OpeningOptions): Scan {
  const { children, furtherLayers = [], wrapLayer = (layer) => layer, ...scanOptions } = options
  const catalog = children.length > 0 ? catalogFor(policy.catalogs, children) : policy.catalog
  const isCurrent = file.version === catalog.currentVersion
  const layers = openingLayers(catalog, isCurrent)?.map(wrapLayer)
  if (!layers || !catalog.parts) {
    // Only its full validation makes a catalog of unknown make hold a current log to its vocabulary.
    return scanWith(catalog, physical, { ...scanOptions, validation: isCurrent ? 'current' : 'transformed' })
  }
  const opening = createCatalog({ ...catalog.parts, restoreCurrent: createRestorer([...layers, ...furtherLayers]) })
  return opening.createScan(physical, { ...scanOptions, validation: 'current' })
}

/** A scan that is dropping rows already, and so throws only for the retired syntax that must never be dropped. */
export function tailScan({ catalog }: OpenPolicy, physical: unknown): TailScan {
  const scan = scanWith(catalog, physical, { recovery: 'recoverable', validation: 'transformed' })
  scan.decodeRow(null, 1)
  return { decodeRow: (row, line) => scan.decodeRow(withKnownType(row), line) }
}

/** The codec of v4 passes over an ignorable developer message. A provider knows the type, and so judges it. */
function withKnownType(row: unknown): unknown {
  return isObject(row) && row.type === 'developer/message' ? { ...row, ignorable: undefined } : row
}

/** Nothing for a catalog whose rules cannot be taken apart. */
function openingLayers({ parts, currentVersion }: Catalog, isCurrent: boolean): ValidationLayer[] | undefined {
  const logRules = parts?.restoreTransformedCurrent.layers
  if (!logRules || !parts.eventTypes) return undefined
  const adoption = adoptionLayer(currentVersion, parts.eventTypes)
  if (!isCurrent) return [...logRules.map(blamingMigration), adoption]
  return currentVersion >= FIRST_VERSION_WITH_CHECKED_RELATIONSHIPS
    ? [...logRules.map(vocabularyLast), adoption]
    : [adoption]
}

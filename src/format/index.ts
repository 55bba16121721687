export { catalogFor, scanWith } from './any-catalog.ts'
export type * from './catalog-api.ts'
export { createCatalog } from './catalog.ts'
export { defineMigration } from './chain.ts'
export type { CodeEntry } from './codes.ts'
export { refusalOf, SessionFormatError, SessionFormatUnsupportedMigrationError } from './errors.ts'
export { isLosslessJson, snapshotJson } from './json.ts'
export type * from './model.ts'
export type {
  CatalogParts,
  Codec,
  Decoder,
  Encoder,
  Migration,
  Platform,
  Restorer,
  Stage,
  StageInput,
} from './parts.ts'
export type { KeyPath, Origin, Refusal } from './refusal.ts'

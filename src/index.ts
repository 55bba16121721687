// The public library: all that users may import. Our own code imports the files directly.
// Every adapter and config imports this in every worker, so whatever is heavy loads on its first call.

import { amount, checkOptions, JOB_OPTIONS, required, rule, text } from './base/options.ts'
import { referenceProjectionCache as mountProjectionCache } from './reference/projection-cache/cache.ts'

export * from './harness/index.ts'
export * from './jobs/index.ts'
export { catalogFor } from './formats/kernel/any-catalog.ts'
export type * from './formats/kernel/catalog-api.ts'
export { createCatalog } from './formats/catalog.ts'
export { defineMigration } from './formats/kernel/chain.ts'
export { refusalOf, SessionFormatError, SessionFormatUnsupportedMigrationError } from './formats/kernel/errors.ts'
export { snapshotJson } from './formats/kernel/json.ts'
export type * from './formats/kernel/model.ts'
export type {
  CatalogParts,
  Codec,
  Decoder,
  Encoder,
  Migration,
  Restorer,
  Stage,
  StageInput,
} from './formats/kernel/parts.ts'
export type { KeyPath, Origin, Refusal } from './formats/kernel/refusal.ts'
export { encodeRows } from './formats/encode.ts'
export { type ReferenceCatalog, referenceCatalog } from './formats/reference.ts'
export type { Target } from './formats/targets.ts'
export { childFactOf, unreadChildFact } from './formats/v4/child-facts.ts'
export { plantLog } from './logs/bytes/encode.ts'
export type { Limits } from './logs/bytes/limits.ts'
export * from './contract/adapter.ts'
export * from './contract/api.ts'
export * from './contract/errors.ts'
export type * from './contract/projection-cache.ts'
export { applyBaseline } from './report/baseline/apply.ts'
export type { BaselineEntry } from './report/baseline/file.ts'
export { CannotRunError, type JobOptions } from './base/job.ts'
export type { SkipReason } from './report/details/common.ts'
export type { Details, Finding, Report, Result, Status } from './report/model.ts'
export type { EdgeDetails } from './report/details/edge.ts'
export type { GateDetails } from './report/details/gate.ts'
export type { ReleaseDetails } from './report/details/release.ts'
export type { ListDetails, RunDetails } from './report/details/run.ts'
export type { AuditDetails, MigrateDetails } from './report/details/store.ts'
export { NotJudgedError, type Outcome, outcomeOf } from './report/outcome.ts'
export { skip } from './harness/skip.ts'
export { defineConfig } from './project/config/define.ts'
export type { Config, UserConfig } from './project/config/schema.ts'
export { LiveBuffer } from './reference/provider/live.ts'
export { referencePlugin } from './reference/provider/plugin.ts'
export { JsonlProvider, type ProviderOptions } from './reference/provider/provider.ts'

export const referenceProjectionCache: typeof mountProjectionCache = (options) => {
  const rules = { root: required(text), projections: required(rule('an array', Array.isArray)) }
  checkOptions('referenceProjectionCache', rules, options)
  return mountProjectionCache(options)
}

export const readBaseline: typeof import('./report/baseline/file.ts').readBaseline = async (...args) =>
  (await import('./report/baseline/file.ts')).readBaseline(...args)

export const loadConfig: typeof import('./project/config/load.ts').loadConfig = async (cwd, named, options) => {
  checkOptions('loadConfig', { signal: JOB_OPTIONS.signal, timeoutMs: amount }, options)
  return (await import('./project/config/load.ts')).loadConfig(cwd, named, options)
}

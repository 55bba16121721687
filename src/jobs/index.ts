// The jobs that users may call. Each loads on its first call.

export type { FindingCode } from './codes.ts'
export type { GateOptions } from './gate/options.ts'
export type { RecordOptions } from './record/record.ts'
export type { RefreshOptions } from './record/refresh.ts'
export type { Edge } from './edge/edge.ts'
export { extendCatalog, type ExtendedCatalog } from './edge/extend.ts'
export type { EdgeOptions } from './edge/prepare.ts'
export { type ReferenceEdge, referenceEdge } from './edge/reference.ts'
export type { ReleaseOptions } from './release/release.ts'
export type { AuditOptions } from './audit/audit.ts'
export type { MigrateOptions } from './migrate/migrate.ts'
export type { VerifyOptions } from './verify/verify.ts'

export const gate: typeof import('./gate/gate.ts').gate = async (...args) =>
  (await import('./gate/gate.ts')).gate(...args)

export const record: typeof import('./record/record.ts').record = async (...args) =>
  (await import('./record/record.ts')).record(...args)

export const refresh: typeof import('./record/refresh.ts').refresh = async (...args) =>
  (await import('./record/refresh.ts')).refresh(...args)

export const release: typeof import('./release/release.ts').release = async (...args) =>
  (await import('./release/release.ts')).release(...args)

export const checkEdge: typeof import('./edge/check.ts').checkEdge = async (...args) =>
  (await import('./edge/check.ts')).checkEdge(...args)

export const audit: typeof import('./audit/audit.ts').audit = async (...args) =>
  (await import('./audit/audit.ts')).audit(...args)

export const migrate: typeof import('./migrate/migrate.ts').migrate = async (...args) =>
  (await import('./migrate/migrate.ts')).migrate(...args)

export const verify: typeof import('./verify/verify.ts').verify = async (...args) =>
  (await import('./verify/verify.ts')).verify(...args)

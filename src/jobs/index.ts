// The jobs that users may call. Each loads on its first call.

import { libraryJob } from '../report/library-job.ts'
import * as rules from './options.ts'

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

export const gate = libraryJob('gate', rules.GATE, async () => (await import('./gate/gate.ts')).gate)
export const record = libraryJob('record', rules.RECORD, async () => (await import('./record/record.ts')).record)
export const refresh = libraryJob('refresh', rules.REFRESH, async () => (await import('./record/refresh.ts')).refresh)
export const release = libraryJob('release', rules.RELEASE, async () => (await import('./release/release.ts')).release)
export const checkEdge = libraryJob('checkEdge', rules.EDGE, async () => (await import('./edge/check.ts')).checkEdge)
export const audit = libraryJob('audit', rules.AUDIT, async () => (await import('./audit/audit.ts')).audit)
export const migrate = libraryJob('migrate', rules.MIGRATE, async () => (await import('./migrate/migrate.ts')).migrate)
export const verify = libraryJob('verify', rules.VERIFY, async () => (await import('./verify/verify.ts')).verify)

// The jobs that users may call. Each loads on its first call.

import type { AuditDetails } from '../report/details/store.ts'
import { libraryJob } from '../report/library-job.ts'
import type { Report } from '../report/model.ts'
import type { CheckSessionOptions } from './check-session/check-session.ts'
import { type SessionLike, storedForm } from './check-session/live-session.ts'
import * as rules from './options.ts'

export type { FindingCode } from './codes.ts'
export type { GateOptions } from './gate/options.ts'
export type { RecordOptions } from './record/record.ts'
export type { RefreshOptions } from './record/refresh.ts'
export { type LogRenumbering, renumbering } from '../formats/renumber.ts'
export type { Edge } from './edge/edge.ts'
export { extendCatalog, type ExtendedCatalog } from './edge/extend.ts'
export type { EdgeOptions } from './edge/prepare.ts'
export { type ReferenceEdge, referenceEdge } from './edge/reference.ts'
export type { ReleaseOptions } from './release/release.ts'
export type { AuditOptions } from './audit/audit.ts'
export type { CheckSessionOptions, SessionLike }
export type { MigrateOptions } from './migrate/migrate.ts'
export type { RepairOptions } from './repair/repair.ts'
export type { VerifyOptions } from './verify/verify.ts'

export const gate = libraryJob('gate', rules.GATE, async () => (await import('./gate/gate.ts')).gate)
export const record = libraryJob('record', rules.RECORD, async () => (await import('./record/record.ts')).record)
export const refresh = libraryJob('refresh', rules.REFRESH, async () => (await import('./record/refresh.ts')).refresh)
export const release = libraryJob('release', rules.RELEASE, async () => (await import('./release/release.ts')).release)
export const checkEdge = libraryJob('checkEdge', rules.EDGE, async () => (await import('./edge/check.ts')).checkEdge)
export const audit = libraryJob('audit', rules.AUDIT, async () => (await import('./repair/marks.ts')).markedAudit)
export const migrate = libraryJob('migrate', rules.MIGRATE, async () => (await import('./migrate/migrate.ts')).migrate)
export const repair = libraryJob('repair', rules.REPAIR, async () => (await import('./repair/repair.ts')).repair)
export const verify = libraryJob('verify', rules.VERIFY, async () => (await import('./verify/verify.ts')).verify)

/** Judges the session as it is at the call, whatever is appended while the job loads. */
export async function checkSession(session: SessionLike, options?: CheckSessionOptions): Promise<Report<AuditDetails>> {
  const stored = storedForm(session)
  const job = libraryJob('checkSession', rules.CHECK_SESSION, async () => {
    const { checkStored } = await import('./check-session/check-session.ts')
    return (given: CheckSessionOptions = {}) => checkStored(stored, given)
  })
  return job(options)
}

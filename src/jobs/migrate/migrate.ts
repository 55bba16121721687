// Upgrades each session of a store that can be upgraded without loss. Every successor is written by the provider.

import { supervised, wantsSmallHeap } from '../../project/threads/supervised.ts'
import type { MigrateDetails } from '../../report/details/store.ts'
import { createReport, type Report, withRemarks } from '../../report/model.ts'
import { auditEntries, startAuditor } from '../audit/audit.ts'
import { otherFileFindings } from '../audit/store-faults.ts'
import type { Store, StoredSession } from '../audit/store.ts'
import { selectEntries, surveyStore } from '../audit/survey.ts'
import type { AuditedEntry } from '../audit/verdict.ts'
import { Audits } from './audits.ts'
import { lacksHardLinks } from './hard-links.ts'
import { findMigrator, type Migrator, type MigratorOptions } from './migrator.ts'
import { actualOutcome, type StoreMigration, predictedOutcome, resultOf, strayOutcome } from './outcomes.ts'
import { ownerFault } from './owner.ts'
import { publishAll } from './publish.ts'
import { LARGE_BYTES, plainBytes, sourceRevision } from './source.ts'
import { removeStages } from './stages.ts'

export interface MigrateOptions extends MigratorOptions {
  /** Predicts each outcome as `audit` does, and starts no provider on the store. */
  dryRun?: boolean
}

const ENTRY = 'src/jobs/migrate/migrate.entry'
const LINKS_UNKNOWN = 'not foreseen: whether this volume has the hard links that a migration needs'

/** Can be interrupted at any point and run again: a successor appears whole or not at all, and no source changes. */
export function migrate(options: MigrateOptions = {}): Promise<Report<MigrateDetails>> {
  if (options.through === 'reference') return migrateHere(options)
  return supervised(ENTRY, migrateHere, options)
}

async function migrateHere(options: MigrateOptions): Promise<Report<MigrateDetails>> {
  const { dryRun } = options
  const store = await surveyStore(options)
  if (wantsSmallHeap(store.sessions.map(plainBytes), options)) return supervised(ENTRY, migrateHere, options)
  const migrator = await findMigrator(store, options)
  const { selected, selection } = selectEntries(store, options)
  const sessions = new Map(store.sessions.map((session) => [session.id, session]))
  // First, since a stage may be what fills the disk.
  for (const session of dryRun || store.database ? [] : selected.flatMap((id) => sessions.get(id) ?? [])) {
    session.otherNames = await removeStages(session)
  }
  const isCurrent = (id: string) => sessions.get(id)?.selected.version === migrator.subject.formatVersion
  const due = selected.filter((id) => store.database || !isCurrent(id))
  const first = store.database ? undefined : sessions.get(due.find((id) => sessions.has(id))!)
  if (first) store.lacksHardLinks = await lacksHardLinks(store.root, first, dryRun)
  const migrations = await migrateEntries(store, due, sessions, migrator, options)
  const results = selected.map((id) => {
    const session = sessions.get(id)
    const migration = migrations.get(id) ?? { outcome: 'already-current', findings: otherFileFindings(session!) }
    return resultOf(id, migration, session?.selected.version)
  })
  const subject = { ...migrator.subject, ...(dryRun && { dryRun }) }
  const isUnforeseen = dryRun && store.lacksHardLinks === undefined
  return createReport('migrate', isUnforeseen ? withRemarks(subject, LINKS_UNKNOWN) : subject, results, selection)
}

async function migrateEntries(
  store: Store,
  ids: readonly string[],
  sessions: ReadonlyMap<string, StoredSession>,
  migrator: Migrator,
  options: MigrateOptions,
): Promise<Map<string, StoreMigration>> {
  const { catalog, provider } = migrator
  const { dryRun, onProgress } = options
  const due = ids.flatMap((id) => sessions.get(id) ?? [])
  const auditedAt = new Map(due.map((session) => [session.id, sourceRevision(session)]))
  const auditing = { ...options, provider, onProgress: dryRun ? onProgress : undefined }
  const auditor = await startAuditor(store, catalog, auditing)
  const audits = new Audits(auditor, auditedAt, (id) => auditEntries(store, [id], catalog, auditing))
  // Our provider takes the events of a large log from its audit, so that the log is read once.
  const canWait = provider === 'reference' && !dryRun && !store.database
  const large = auditor.sessions.filter((each) => canWait && each.header && plainBytes(each) >= LARGE_BYTES)
  const later = new Set(large.filter((session) => !ownerFault(session)).map(({ id }) => id))

  await audits.add(ids.filter((id) => !later.has(id)))
  const allowed = due.filter((session) => !audits.withheld(session))
  const failures = dryRun ? undefined : await publishAll(migrator, allowed, audits, options)
  await audits.add(ids)
  const outcomeOf = (audited: AuditedEntry): StoreMigration => {
    const session = sessions.get(audited.id)
    if (!session) return strayOutcome(audited)
    return (
      audits.withheld(session) ??
      (failures ? actualOutcome(audited, failures.get(audited.id)) : predictedOutcome(audited))
    )
  }
  return new Map(
    [...audits.entries].map(([id, audited]) => [
      id,
      { ...outcomeOf(audited), conversation: audited.details.conversation },
    ]),
  )
}

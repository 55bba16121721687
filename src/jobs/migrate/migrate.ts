// Upgrades each session of a store that can be upgraded without loss. Every successor is written by the provider.

import { supervised } from '../../project/threads/supervised.ts'
import type { MigrateDetails } from '../../report/details/store.ts'
import { createReport, type Report, withRemarks } from '../../report/model.ts'
import { auditEntries } from '../audit/audit.ts'
import { otherFileFindings } from '../audit/store-faults.ts'
import type { Store, StoredSession } from '../audit/store.ts'
import { selectEntries, surveyStore } from '../audit/survey.ts'
import type { AuditedEntry } from '../audit/verdict.ts'
import { lacksHardLinks } from './hard-links.ts'
import { findMigrator, type Migrator, type MigratorOptions } from './migrator.ts'
import {
  actualOutcome,
  type StoreMigration,
  predictedOutcome,
  resultOf,
  strayOutcome,
  withheldOutcome,
} from './outcomes.ts'
import { ownerFault } from './owner.ts'
import { publishAll } from './publish.ts'
import { sourceRevision } from './source.ts'
import { removeStages } from './stages.ts'

export interface MigrateOptions extends MigratorOptions {
  /** Predicts each outcome as `audit` does, and starts no provider on the store. */
  dryRun?: boolean
}

const LINKS_UNKNOWN = 'not foreseen: whether this volume has the hard links that a migration needs'

/** Can be interrupted at any point and run again: a successor appears whole or not at all, and no source changes. */
export function migrate(options: MigrateOptions = {}): Promise<Report<MigrateDetails>> {
  if (options.through === 'reference') return migrateHere(options)
  return supervised('src/jobs/migrate/migrate.entry', migrateHere, options)
}

async function migrateHere(options: MigrateOptions): Promise<Report<MigrateDetails>> {
  const { dryRun } = options
  const store = await surveyStore(options)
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
  const due = ids.flatMap((id) => sessions.get(id) ?? [])
  const auditedAt = new Map(due.map((session) => [session, sourceRevision(session)]))
  const audits = new Map<string, AuditedEntry>()
  const audit = async (some: readonly string[], onProgress?: MigrateOptions['onProgress']) => {
    const entries = await auditEntries(store, some, catalog, { ...options, provider, onProgress })
    for (const entry of entries) audits.set(entry.id, entry)
  }
  const withheld = (session: StoredSession) => withheldOutcome(audits.get(session.id)!, ownerFault(session))
  const mayPublish = async (session: StoredSession) => {
    // What was added since the audit may be what the provider would drop.
    if (sourceRevision(session) !== auditedAt.get(session)) await audit([session.id])
    return !withheld(session)
  }

  await audit(ids, options.dryRun ? options.onProgress : undefined)
  const allowed = due.filter((session) => !withheld(session))
  const failures = options.dryRun ? undefined : await publishAll(migrator, allowed, mayPublish, options)
  const outcomeOf = (audited: AuditedEntry): StoreMigration => {
    const session = sessions.get(audited.id)
    if (!session) return strayOutcome(audited)
    return (
      withheld(session) ?? (failures ? actualOutcome(audited, failures.get(audited.id)) : predictedOutcome(audited))
    )
  }
  return new Map(
    [...audits].map(([id, audited]) => [id, { ...outcomeOf(audited), conversation: audited.details.conversation }]),
  )
}

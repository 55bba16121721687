// Publishes the current generation of each session of a store. All writing is the provider's.

import { existsSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { basename, join } from 'node:path'
import pLimit from 'p-limit'
import type { SessionPersistence } from '../../contract/api.ts'
import { membersOf } from '../../formats/kernel/json.ts'
import { decodeSessionId, generationFileName } from '../../logs/bytes/layout.ts'
import type { MigrateDetails } from '../../report/details/store.ts'
import { createReport, type Report } from '../../report/model.ts'
import { auditEntries } from '../audit/audit.ts'
import { type StoredSession, selectEntries, surveyStore } from '../audit/survey.ts'
import { findMigrator, type Migrator, type MigratorOptions } from './migrator.ts'
import { actualOutcome, alreadyCurrent, type OpenFailure, predictedOutcome, strayOutcome } from './outcomes.ts'

/** After the first round sessions go one at a time, so that only another process can change a source. */
const RETRIES = 2

export interface MigrateOptions extends MigratorOptions {
  /** Predicts each outcome as `audit` does, and starts no provider on the store. */
  dryRun?: boolean
}

/** Can be interrupted at any point and run again: a successor appears whole or not at all, and no source changes. */
export async function migrate(options: MigrateOptions = {}): Promise<Report<MigrateDetails>> {
  const store = surveyStore(options)
  const migrator = await findMigrator(store, options)
  const { formatVersion } = migrator.subject
  const { selected, selection } = selectEntries(store, options)
  const sessions = new Map(store.sessions.map((session) => [session.id, session]))
  const due = selected.filter((id) => sessions.get(id)?.selected.version !== formatVersion)

  // A provider says neither what it drops from a log nor more than one reason why it refuses one.
  const { dryRun, onProgress } = options
  const { catalog, provider } = migrator
  const audits = await auditEntries(store, due, catalog, {
    ...options,
    provider,
    onProgress: dryRun ? onProgress : undefined,
  })
  const dueSessions = due.flatMap((id) => sessions.get(id) ?? [])
  const failures = dryRun ? undefined : await publishAll(migrator, dueSessions, options)

  const auditOf = new Map(audits.map((audited) => [audited.id, audited]))
  const results = selected.map((id) => {
    const audited = auditOf.get(id)
    if (!audited) return alreadyCurrent(id, formatVersion)
    if (!sessions.has(id)) return strayOutcome(audited)
    return failures ? actualOutcome(audited, failures.get(id)) : predictedOutcome(audited)
  })
  return createReport('migrate', { ...migrator.subject, ...(dryRun && { dryRun }) }, results, selection)
}

async function publishAll(
  migrator: Migrator,
  sessions: StoredSession[],
  options: MigrateOptions,
): Promise<Map<string, OpenFailure>> {
  const { jobs = availableParallelism(), signal, onProgress } = options
  const failures = new Map<string, OpenFailure>()
  const mounted = await migrator.mount()
  const attempt = async (session: StoredSession) => {
    if (signal?.aborted) return
    const failure = await publish(mounted.persistence, session, migrator.subject.formatVersion, signal)
    if (failure) failures.set(session.id, failure)
    else failures.delete(session.id)
  }
  try {
    let done = 0
    const limit = pLimit(jobs)
    await Promise.all(
      sessions.map(async (session) => {
        await limit(attempt, session)
        onProgress?.({ id: session.id, done: ++done, total: sessions.length })
      }),
    )
    for (let round = 0; round < RETRIES; round++) {
      const changed = sessions.filter(({ id }) => failures.get(id)?.name === 'JsonlGenerationSourceChangedError')
      for (const session of changed) await attempt(session)
    }
  } finally {
    await mounted.dispose()
  }
  signal?.throwIfAborted()
  return failures
}

async function publish(
  persistence: SessionPersistence,
  { directory, selected }: StoredSession,
  version: number,
  signal?: AbortSignal,
): Promise<OpenFailure | undefined> {
  try {
    const id = decodeSessionId(basename(directory))
    if (id === undefined) throw new Error('no session id is stored under this directory name')
    await (await persistence.open(id, 'write', { signal })).close()
    const successor = generationFileName(version, selected.compression)
    if (!existsSync(join(directory, successor)))
      throw new Error(`the provider opened the session, but wrote no ${successor}`)
    return undefined
  } catch (error) {
    const { name, message = error } = membersOf(error)
    return { name, message: String(message) }
  }
}

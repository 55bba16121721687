// Publishes the current generation of each session of a store. All writing is the provider's.

import { existsSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { basename, join } from 'node:path'
import pLimit from 'p-limit'
import { membersOf } from '../../format/json.ts'
import type { SessionPersistence } from '../../persistence/api.ts'
import { createReport, type Finding, type Report, type Result } from '../../report/model.ts'
import { select } from '../../report/selection.ts'
import { decodeSessionId, generationFileName } from '../../storage/layout.ts'
import { auditEntries, idsIn } from '../audit/audit.ts'
import { isResumeFinding } from '../audit/resuming.ts'
import { storeFinding } from '../codes.ts'
import { type StoredSession, surveyStore } from '../survey.ts'
import { findMigrator, type Migrator, type MigratorOptions } from './migrator.ts'

/** After the first round sessions go one at a time, so that only another process can change a source. */
const RETRIES = 2

export interface MigrateOptions extends MigratorOptions {
  /** Predicts each outcome as `audit` does, and starts no provider on the store. */
  dryRun?: boolean
}

type Outcome = 'already-current' | 'published' | 'would-publish' | 'held' | 'passed-over' | 'failed'

/** Why a write open did not publish. */
interface Failure {
  name: unknown
  message: string
}

/** Can be interrupted at any point and run again: a successor appears whole or not at all, and no source changes. */
export async function migrate(options: MigrateOptions = {}): Promise<Report> {
  const store = surveyStore(options)
  const migrator = await findMigrator(store, options)
  const { formatVersion } = migrator.subject
  const { selected, selection } = select(idsIn(store), (id) => id, options)
  const sessions = new Map(store.sessions.map((session) => [session.id, session]))
  const open = selected.filter((id) => sessions.get(id)?.selected.version !== formatVersion)

  // The provider says neither what it drops from a log nor more than one reason why it refuses one.
  const audits = await auditEntries(
    store,
    open,
    migrator.catalog,
    options.dryRun ? options : { ...options, onProgress: undefined },
  )
  const failures = options.dryRun
    ? undefined
    : await publishAll(
        migrator,
        open.flatMap((id) => sessions.get(id) ?? []),
        options,
      )
  const outcomes = new Map(
    audits.map((audited) => [audited.id, outcomeOf(audited, sessions.has(audited.id), failures)]),
  )
  const results = selected.map(
    (id) => outcomes.get(id) ?? resultOf({ id, details: { sourceVersion: formatVersion } }, 'already-current', []),
  )
  return createReport('migrate', { ...migrator.subject, ...(options.dryRun && { dryRun: true }) }, results, selection)
}

async function publishAll(
  migrator: Migrator,
  sessions: StoredSession[],
  options: MigrateOptions,
): Promise<Map<string, Failure>> {
  const { jobs = availableParallelism(), signal, onProgress } = options
  const failures = new Map<string, Failure>()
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
): Promise<Failure | undefined> {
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

/** `failures` is absent in a dry run. */
function outcomeOf(audited: Result, isSession: boolean, failures: Map<string, Failure> | undefined): Result {
  const { id, findings, details, status } = audited
  if (!isSession) return resultOf(audited, status === 'failed' ? 'failed' : 'passed-over', findings)
  if (!failures)
    return resultOf(
      audited,
      details.resumes ? 'would-publish' : 'failed',
      details.resumes ? findings : blocking(findings),
    )
  const failure = failures.get(id)
  if (!failure)
    return resultOf(
      audited,
      'published',
      findings.filter(({ severity }) => severity !== 'error'),
    )
  if (failure.name === 'SessionAlreadyOwnedError') {
    return resultOf(audited, 'held', [storeFinding('session-held', 'another process is writing to the session')])
  }
  const reported = storeFinding(
    'migration-failed',
    failure.message,
    details.resumes === false ? { severity: 'note' } : {},
  )
  return resultOf(audited, 'failed', [...(details.resumes === false ? blocking(findings) : findings), reported])
}

/** What keeps a session from being resumed also keeps its successor from being published. */
function blocking(findings: Finding[]): Finding[] {
  return findings.map((finding) => (isResumeFinding(finding) ? { ...finding, severity: 'error' } : finding))
}

function resultOf({ id, details }: Pick<Result, 'id' | 'details'>, outcome: Outcome, findings: Finding[]): Result {
  const { state, sourceVersion } = details
  if (outcome === 'held')
    return {
      id,
      title: outcome,
      status: 'skipped',
      findings,
      details: { outcome, sourceVersion, why: 'not-applicable' },
    }
  const isFailed = outcome === 'failed'
  return {
    id,
    title: outcome,
    status: isFailed ? 'failed' : 'passed',
    findings,
    details: { outcome, sourceVersion, ...(isFailed && { state }) },
  }
}

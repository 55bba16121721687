// The results of a root with a SQLite store, none of which is a pass.

import { basename } from 'node:path'
import { DATABASE_FILE, DATABASE_FOLDER, type SessionDatabase } from '../../logs/bytes/database.ts'
import { encodeSessionId } from '../../logs/bytes/layout.ts'
import { storeFinding } from './codes.ts'
import type { StoredSession, Stray } from './store.ts'
import { type AuditedEntry, auditResult, notJudged } from './verdict.ts'

const IN_DATABASE = "it was not judged: the session is in DSH's SQLite store"

/** The database itself, and each session that has no log. `withoutLog` are the directories that hold only a lock. */
export function databaseStrays(
  { knownIds }: SessionDatabase,
  sessions: readonly StoredSession[],
  withoutLog: readonly string[],
): Stray[] {
  const placed = new Set([...sessions.map(({ id }) => id), ...withoutLog].map((id) => basename(id)))
  const unplaced = knownIds.map(encodeSessionId).filter((name) => !placed.has(name))
  const ids = [...withoutLog, ...unplaced.map((name) => `${DATABASE_FOLDER}/${name}`)]
  return [
    { kind: 'database', id: `${DATABASE_FOLDER}/${DATABASE_FILE}` },
    ...ids.map((id): Stray => ({ kind: 'in-database', id })),
  ]
}

export function databaseResult({ id, kind }: Stray, { hasSetAside }: SessionDatabase): AuditedEntry {
  const message = kind === 'database' ? 'this SQLite store was not read, so no session in it was judged' : IN_DATABASE
  const verdict = notJudged(storeFinding('in-database', { message, file: id }))
  if (hasSetAside && kind === 'database') verdict.findings.push(storeFinding('database-set-aside', { file: id }))
  return auditResult(id, verdict, { listed: null })
}

/** Takes back the verdict on a log. Its faults are still listed, unless it is known to be stale. */
export function besideDatabase({ knownIds }: SessionDatabase): (entry: AuditedEntry) => AuditedEntry {
  const imported = new Set(knownIds.map(encodeSessionId))
  return ({ id, findings, details: { sourceVersion, breaksListing } }) => {
    const isStale = imported.has(basename(id))
    const message = isStale
      ? `${IN_DATABASE}, and its log is stale`
      : "it was not judged: DSH's SQLite store may hold the session too, and its log is then stale"
    const verdict = notJudged(storeFinding('in-database', { message, file: id }))
    if (!isStale) verdict.findings.push(...findings)
    return auditResult(id, verdict, { sourceVersion, listed: null, breaksListing })
  }
}

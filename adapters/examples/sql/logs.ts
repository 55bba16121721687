// Session logs in one table. A log's lines are never changed: a migration adds a generation beside the older one.

import {
  type Artifact,
  type Catalog,
  catalogFor,
  type ChildFact,
  childFactOf,
  referenceCatalog,
  type SessionEvent,
  SessionFormatUnsupportedError,
  type SessionHeader,
  SessionPersistenceCorruptionError,
  SessionPersistenceNotFoundError,
  type SessionSnapshot,
  unreadChildFact,
  versionRefusal,
} from 'dsh-session-conformance'

/**
 * Line 0 is the header. Ids and lines are JSON text, which spells out NUL and lone surrogates: PostgreSQL's `text`
 * and `jsonb` hold neither, and drivers replace the second.
 */
export const SCHEMA = `CREATE TABLE IF NOT EXISTS session_lines (
  id TEXT NOT NULL, version INTEGER NOT NULL, line INTEGER NOT NULL, json TEXT NOT NULL,
  PRIMARY KEY (id, version, line)
)`

export type Release = () => Promise<unknown>

/** All that differs between databases. */
export interface Database {
  /** Parameters are written `$1`, `$2`. */
  query<Row>(sql: string, ...parameters: unknown[]): Promise<Row[]>
  /** Stores all of the lines durably, or none. */
  insert(id: string, version: number, firstLine: number, lines: string[]): Promise<unknown>
  /** Keeps other instances from writing the session. Gives nothing if one of them holds it. */
  lock?(id: string): Promise<Release | undefined>
  close(): Promise<unknown>
}

// Inside DSH, take the catalog from @deepseek-ai/dsh-session-format-catalog. It answers the same calls.
const catalogs = referenceCatalog()
const catalog = catalogFor(catalogs, [])
export const FORMAT_VERSION = catalog.currentVersion

const isNewest = (id: string) => `version = (SELECT max(version) FROM session_lines WHERE id = ${id})`
const HEADERS = `SELECT json, version,
  (SELECT max(line) FROM session_lines WHERE id = own.id AND version = own.version) AS last
  FROM session_lines own WHERE line = 0 AND ${isNewest('own.id')}`

interface Line {
  json: string
  version: number
}

export function insertLines(
  db: Database,
  id: string,
  version: number,
  first: number,
  lines: unknown[],
): Promise<unknown> {
  return db.insert(
    JSON.stringify(id),
    version,
    first,
    lines.map((line) => JSON.stringify(line)),
  )
}

export class Logs {
  private readonly db: Database

  constructor(db: Database) {
    this.db = db
  }

  /** Whether the id is taken, by a log of any format. */
  async has(id: string): Promise<boolean> {
    return (await this.db.query('SELECT 1 FROM session_lines WHERE id = $1 LIMIT 1', JSON.stringify(id))).length > 0
  }

  /** Of one session, or of all. A header that this format cannot express is left out, and hides no other. */
  async snapshots(id?: string): Promise<SessionSnapshot[]> {
    const [filter, ...parameters] = id === undefined ? [''] : [' AND id = $1', JSON.stringify(id)]
    const lines = await this.db.query<Line & { last: number }>(HEADERS + filter, ...parameters)
    // An older log changes with its children. Lines are only ever added, so their number shows any change.
    const hasOlder = lines.some(({ version }) => version < FORMAT_VERSION)
    const [all] = hasOlder ? await this.db.query<{ count: number }>('SELECT count(*) AS count FROM session_lines') : []
    return lines.flatMap(({ json, version, last }) => {
      const revision = `${version}:${version < FORMAT_VERSION ? all!.count : last}`
      const reading = catalog.readHeader(JSON.parse(json))
      return 'header' in reading ? [{ header: reading.header, revision }] : []
    })
  }

  /** The newest generation, migrated in memory. An older one is never a fallback. */
  async load(id: string): Promise<Artifact & { storedVersion: number }> {
    const lines = await this.lines(id)
    const storedVersion = lines[0]?.version
    if (storedVersion === undefined) throw new SessionPersistenceNotFoundError(id)
    if (storedVersion > FORMAT_VERSION) {
      throw new SessionFormatUnsupportedError(versionRefusal(id, storedVersion, FORMAT_VERSION))
    }
    const children = storedVersion < FORMAT_VERSION ? await this.childFacts(id) : []
    return { ...restore(id, lines, catalogFor(catalogs, children)), storedVersion }
  }

  /** Stores a whole log in the current format. The primary key refuses to replace one. */
  async publish({ header, inheritedEventCount, events }: Artifact): Promise<void> {
    const first = catalog.encodeCurrentHeader({ delegationDepth: 0, ...header }, inheritedEventCount)
    await insertLines(this.db, header.id, FORMAT_VERSION, 0, [first, ...encode(events)])
  }

  async append({ id }: SessionHeader, firstSeq: number, events: readonly SessionEvent[]): Promise<void> {
    await insertLines(this.db, id, FORMAT_VERSION, firstSeq + 1, encode(events))
  }

  private lines(id: string): Promise<Line[]> {
    const sql = `SELECT json, version FROM session_lines WHERE id = $1 AND ${isNewest('$1')} ORDER BY line`
    return this.db.query(sql, JSON.stringify(id))
  }

  /** The migration to v4 lists a session's subagents in its log. */
  private async childFacts(parent: string): Promise<ChildFact[]> {
    const facts: ChildFact[] = []
    for (const { header } of await this.snapshots()) {
      if (header.origin !== 'subagent' || header.parentSession !== parent) continue
      const lines = await this.lines(header.id)
      const reader = lines[0]!.version < FORMAT_VERSION ? catalogs.historicalSessionFormatCatalog! : catalog
      try {
        facts.push(childFactOf(restore(header.id, lines, reader)))
      } catch {
        // A child that does not open must not take its parent with it.
        facts.push(unreadChildFact(header))
      }
    }
    return facts
  }
}

function encode(events: readonly SessionEvent[]): unknown[] {
  return events.map((event) => catalog.encodeCurrentEvent(event))
}

/** The catalog checks every seq and event type, and runs the migrations that the log needs. */
function restore(id: string, lines: Line[], reader: Catalog): Artifact {
  const [header, ...rows] = lines.map(({ json }) => JSON.parse(json) as { type?: string; data?: { reason?: unknown } })
  try {
    const restoring = reader.createRestore(header, { recovery: 'strict', validation: 'current' })
    for (const row of rows) restoring.decodeRow(row)
    return restoring.finish()
  } catch (cause) {
    const { name, message } = cause as Error
    const problem = `session "${id}" does not open: ${message}`
    // The catalog takes this retired reason for damage, but an earlier DSH wrote it on purpose.
    const isRetired = rows.some(({ type, data }) => type === 'request/header' && data?.reason === 'fallback')
    if (isRetired || name === 'SessionFormatUnsupportedMigrationError') throw new SessionFormatUnsupportedError(problem)
    throw new SessionPersistenceCorruptionError(problem, { cause })
  }
}

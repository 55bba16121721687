// The errors of DSH's persistence interface. Callers tell them apart by `name`, which survives package copies.

/** The stored file that an error is about. */
export interface SessionLocation {
  kind: string
  path: string
}

abstract class SessionError extends Error {
  readonly sessionId: string

  protected constructor(sessionId: string, problem: string) {
    super(`session "${sessionId}" ${problem}`)
    this.sessionId = sessionId
  }
}

export class SessionPersistenceNotFoundError extends SessionError {
  override name = 'SessionPersistenceNotFoundError'

  constructor(sessionId: string) {
    super(sessionId, 'not found')
  }
}

export class SessionAlreadyExistsError extends SessionError {
  override name = 'SessionAlreadyExistsError'

  constructor(sessionId: string) {
    super(sessionId, 'already exists')
  }
}

export class SessionAlreadyOwnedError extends SessionError {
  override name = 'SessionAlreadyOwnedError'

  constructor(sessionId: string) {
    super(sessionId, 'is already owned by another write handle')
  }
}

export class SessionOwnershipLostError extends SessionError {
  override name = 'SessionOwnershipLostError'

  constructor(sessionId: string) {
    super(sessionId, 'is no longer owned by this handle: close it, and open the session again')
  }
}

export class SessionReadOnlyError extends SessionError {
  override name = 'SessionReadOnlyError'

  constructor(sessionId: string, operation: string) {
    super(sessionId, `was opened for reading, so this handle cannot ${operation}`)
  }
}

export class SessionHandleClosedError extends SessionError {
  override name = 'SessionHandleClosedError'

  constructor(sessionId: string, operation: string) {
    super(sessionId, `cannot ${operation} through a closed handle`)
  }
}

/** The stored log is damaged. */
export class SessionPersistenceCorruptionError extends Error {
  override name = 'SessionPersistenceCorruptionError'
}

/** The stored log is intact, but this build cannot interpret it. */
export class SessionFormatUnsupportedError extends Error {
  override name = 'SessionFormatUnsupportedError'
  readonly location: SessionLocation | undefined

  constructor(reason: string, location?: SessionLocation, options?: ErrorOptions) {
    super(location ? `${reason} (raw log: ${location.path})` : reason, options)
    this.location = location
  }
}

/** Why a log of another format does not open, in the phrases that ERR-2 and ERR-3 bind. */
export function versionRefusal(sessionId: string, stored: number, current: number): string {
  const subject = `session "${sessionId}" uses log format v${stored}`
  return stored > current
    ? `${subject}, not v${current}: the log was written by a newer harness — upgrade the harness to open it`
    : `${subject}, older than the supported v${current}, and this build ships no upgrade path for it`
}

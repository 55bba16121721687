// From the reasons why a call fails to the errors that a provider's callers see.

import { SessionFormatUnsupportedError, SessionPersistenceCorruptionError } from '../../contract/errors.ts'
import { raise, refusalOf, toError } from '../../formats/kernel/errors.ts'
import type { SessionHeader } from '../../formats/kernel/model.ts'
import { errnoOf, systemError } from '../../logs/bytes/errors.ts'
import { PROVIDER, providerFault } from '../../logs/open/codes.ts'
import type { LogFile } from '../../logs/open/policy.ts'

const READ_ONLY_ERRNOS = new Set(['EROFS', 'EACCES', 'EPERM'])

/**
 * The source of a migration, or one of its children, changed before the successor was published. Opening again works.
 */
export class SourceChangedError extends Error {
  override name = 'JsonlGenerationSourceChangedError'
  readonly path: string

  constructor(path: string) {
    super(`${path} or a child of its session changed during migration, so nothing was published`)
    this.path = path
  }
}

/** Something other than the staged bytes took the successor's name first. */
export class TargetConflictError extends Error {
  override name = 'JsonlGenerationTargetConflictError'
  readonly path: string
  readonly reason: string

  constructor(path: string, reason: string) {
    super(`${path} appeared during migration, and ${reason}`)
    this.path = path
    this.reason = reason
  }
}

/** An errno, an abort and a limit say nothing about the log, and are returned as they are. */
export function persistenceError(error: unknown, id: string, { path }: LogFile): unknown {
  const refusal = refusalOf(error)
  if (!refusal && !(error instanceof TargetConflictError)) return error
  const { message } = refusal ? toError(refusal) : (error as TargetConflictError)
  if (refusal?.verdict === 'unsupported') {
    const reason = `session "${id}" cannot be opened, and its log remains unchanged: ${message}`
    return new SessionFormatUnsupportedError(reason, { kind: 'jsonl', path }, { cause: error })
  }
  return new SessionPersistenceCorruptionError(`session "${id}" has a corrupt log: ${message} (raw log: ${path})`, {
    cause: error,
  })
}

/** A volume that folds case finds a log under an id that is not its own. */
export function checkId(header: SessionHeader, id: string): void {
  if (header.id !== id)
    raise(providerFault('misplaced-log', `the log belongs to session "${header.id}"`), PROVIDER, { line: 1 })
}

/** Says what to do about read-only storage, and keeps the errno as `code`. Other errors are returned as they are. */
export function explainReadOnly(error: unknown, id: string, directory: string): unknown {
  const code = String(errnoOf(error))
  if (!READ_ONLY_ERRNOS.has(code)) return error
  const remedy = 'Make that directory writable, or copy the store to writable storage and open the copy.'
  return systemError(code, `session "${id}" cannot be written in ${directory}. ${remedy}`, { cause: error })
}

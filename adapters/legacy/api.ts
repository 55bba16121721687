// DSH's persistence interface before handles, when sessions were addressed by id and the format was v0.

import {
  SessionAlreadyExistsError,
  SessionPersistenceCorruptionError,
  SessionPersistenceNotFoundError,
} from '../../src/contract/errors.ts'
import type { SessionEvent, SessionHeader } from '../../src/formats/kernel/model.ts'

/** `seedLength` is there, even as 0, exactly when the session is seeded. */
export interface LegacyHeader extends Omit<SessionHeader, 'isSeeded'> {
  seedLength?: number
}

export interface LegacyPersistence {
  create(meta: LegacyHeader): Promise<void>
  /** Durable when it resolves. */
  append(id: string, events: readonly SessionEvent[]): Promise<void>
  readFrom(id: string, fromSeq: number, signal?: AbortSignal): Promise<{ meta: LegacyHeader; events: SessionEvent[] }>
  listSnapshots(signal?: AbortSignal): Promise<{ header: LegacyHeader; revision: string }[]>

  /** The storage calls beneath `append`, which a provider built on DSH's coordinator has too. */
  loadStored?(id: string): Promise<{ meta: LegacyHeader; tornMarker?: unknown }>
  commitRepair?(meta: LegacyHeader, tornMarker: unknown, events: readonly SessionEvent[]): Promise<void>
}

export function fromLegacyHeader({ seedLength, ...header }: LegacyHeader): SessionHeader {
  return { ...header, isSeeded: seedLength !== undefined }
}

/** These releases refuse with plain errors. The refusal stays the provider's; only its class is ours. */
export function classified<T>(id: string, call: Promise<T>): Promise<T> {
  return call.catch((error: unknown) => {
    if (!(error instanceof Error) || error.name !== 'Error' || 'code' in error) throw error
    const { message } = error
    if (message.endsWith('" not found')) throw new SessionPersistenceNotFoundError(id)
    if (/" already (exists|has a persisted log)/.test(message)) throw new SessionAlreadyExistsError(id)
    if (/^(corrupt|empty or header-less) /.test(message)) {
      throw new SessionPersistenceCorruptionError(message, { cause: error })
    }
    throw error
  })
}

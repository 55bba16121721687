// A session that a test holds, as the rows that a provider would store for it.

import { CannotRunError } from '../../base/job.ts'
import { isObject, membersOf } from '../../formats/kernel/json.ts'
import type { JsonObject } from '../../formats/kernel/model.ts'
import { LAST_WITH_SEED_LENGTH } from '../../formats/targets.ts'

/** DSH's `Session` of any release, or a header with events. */
export interface SessionLike {
  readonly header: { readonly version: number; readonly id: string }
  /** Up to DSH 0.1.1. */
  readonly events?: readonly unknown[]
  snapshotEvents?(): readonly unknown[]
  /** Needed for a fork at v0 or v1 whose header has no `seedLength`. Later formats mark the place with an event. */
  readonly inheritedEventCount?: number
}

export interface StoredForm {
  header: JsonObject
  rows: readonly unknown[]
}

/**
 * Nothing is judged here, so that a fault is found in its row. Every format reads events as a Session holds them: it
 * needs neither packed rows nor ranges of seqs.
 */
export function storedForm(session: SessionLike): StoredForm {
  const { header, snapshotEvents, inheritedEventCount = 0 } = membersOf(session)
  const rows = isObject(header) && (typeof snapshotEvents === 'function' ? session.snapshotEvents!() : session.events)
  if (!isObject(header) || !Array.isArray(rows)) {
    throw new CannotRunError(
      "checkSession: give DSH's Session, such as ctx.sessions.get(id) or agent.session, or { header, events }. This value has no header, or neither events nor snapshotEvents().",
    )
  }
  const { isSeeded = false, delegationDepth = 0, ...members } = header
  const hasSeedLength = typeof header.version === 'number' && header.version <= LAST_WITH_SEED_LENGTH
  const fork = hasSeedLength ? isSeeded === true && { seedLength: inheritedEventCount } : { isSeeded }
  const stored = Object.entries({ type: 'session', ...fork, ...members, delegationDepth })
  return { header: Object.fromEntries(stored.filter(([, value]) => value !== undefined)), rows: [...rows] }
}

// DSH had no catalog while it wrote v0. This makes one of the Session package, which then gave the verdicts.

import type { Catalog } from '../formats/kernel/catalog-api.ts'
import type { JsonObject, SessionEvent, SessionHeader } from '../formats/kernel/model.ts'
import { referenceCatalog } from '../formats/reference.ts'

export interface SessionPackage {
  Session: { fromRestore(id: string, events: readonly SessionEvent[], header: object): unknown }
  KNOWN_SESSION_EVENT_TYPES: ReadonlySet<string>
  decodeStorageRecord(row: unknown): SessionEvent[]
}

/** Errors of a foreign catalog are told apart by name. */
function unsupported(message: string): Error {
  return Object.assign(new Error(message), { name: 'SessionFormatUnsupportedMigrationError' })
}

export function sessionCatalog(own: SessionPackage): Catalog {
  const reference = referenceCatalog(1).sessionFormatCatalog

  function adopt(header: SessionHeader, events: readonly SessionEvent[]): void {
    const unknown = events.find(({ type, ignorable }) => !own.KNOWN_SESSION_EVENT_TYPES.has(type) && ignorable !== true)
    if (unknown?.type) {
      throw unsupported(`unknown event type "${unknown.type}" at seq ${unknown.seq}`)
    }
    own.Session.fromRestore(header.id, structuredClone(events), { ...header })
  }

  /** The provider brings early shapes up to date before the Session sees them, as the first edge later did. */
  function adoptUpdated(stored: unknown, rows: unknown[], header: SessionHeader, refusal: unknown): void {
    try {
      const restore = reference.createRestore(stored, { recovery: 'strict', validation: 'current' })
      for (const row of rows) restore.decodeRow(row)
      adopt(header, restore.finish().events)
    } catch {
      throw refusal
    }
  }

  return {
    currentVersion: 0,
    readHeader: (stored) => reference.readHeader(stored),
    encodeCurrentHeader: (header) => ({ type: 'session', ...header }) as JsonObject,
    encodeCurrentEvent: (event) => event as unknown as JsonObject,
    createRestore(stored) {
      const { type, ...members } = stored as JsonObject
      const header = members as unknown as SessionHeader
      if (type !== 'session') throw new Error('the first line is not a session header')
      if (header.version !== 0) {
        throw unsupported(`this checkout writes v0, and cannot read v${header.version}`)
      }
      const [rows, events]: [unknown[], SessionEvent[]] = [[], []]
      return {
        header,
        decodeRow(row) {
          rows.push(row)
          for (const event of own.decodeStorageRecord(row)) events.push(event)
        },
        finish() {
          try {
            adopt(header, events)
          } catch (refusal) {
            adoptUpdated(stored, rows, header, refusal)
          }
          return { header, inheritedEventCount: Number(members.seedLength ?? 0), events }
        },
      }
    },
  }
}

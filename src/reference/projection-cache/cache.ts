// The reference projection cache. A record is bound to the format that it was folded from, so that no fold made
// before a migration ever seeds a current session.

import type { MountProjectionCache, Projection, ProjectionSnapshot } from '../../contract/projection-cache.ts'
import type { SessionEvent, SessionHeader } from '../../formats/kernel/model.ts'
import { type CacheRecord, type Identity, readRecord, type CacheRow, writeRecord } from './records.ts'

export const referenceProjectionCache: MountProjectionCache = ({ root, projections }) => {
  /** An id can be used again, so a record has to be of this very session. */
  async function recordOf(header: SessionHeader): Promise<CacheRecord | undefined> {
    const record = await readRecord(root, header.id)
    return record && isSameSession(record.identity, header) ? record : undefined
  }

  return {
    async cachedSnapshot(header) {
      const record = await recordOf(header)
      return record?.identity.formatVersion === header.version ? view(record, projections) : undefined
    },

    async cachedPredecessorTitle(header) {
      const record = await recordOf(header)
      if (!record || (record.identity.formatVersion ?? -1) >= header.version) return undefined
      return view(
        record,
        projections.filter(({ key }) => key === 'title'),
      )
    },

    async coldSnapshot(header, inheritedEventCount, events) {
      const stored = await recordOf(header)
      const { version: formatVersion, createdAt, cwd, isSeeded } = header
      const maySeed =
        stored?.identity.formatVersion === formatVersion &&
        (stored.identity.inheritedEventCount ?? 0) === inheritedEventCount
      const rows = projections.map(
        (each) => [each.key, fold(each, maySeed ? usableRow(stored, each) : undefined, events)] as const,
      )
      const identity = { formatVersion, createdAt, cwd, isSeeded, inheritedEventCount }
      await writeRecord(root, header.id, { identity, rows: Object.fromEntries(rows) })
      return { values: Object.fromEntries(rows.map(([key, { val }]) => [key, val])) }
    },

    dispose() {},
  }
}

function isSameSession({ createdAt, cwd, isSeeded = false }: Identity, header: SessionHeader): boolean {
  return createdAt === header.createdAt && cwd === header.cwd && isSeeded === header.isSeeded
}

function usableRow({ rows }: CacheRecord, { key, stateVersion }: Projection): CacheRow | undefined {
  return rows[key]?.ver === stateVersion ? rows[key] : undefined
}

function view(record: CacheRecord, projections: readonly Projection[]): ProjectionSnapshot | undefined {
  const values = projections.flatMap((projection) => {
    const row = usableRow(record, projection)
    return row ? [[projection.key, row.val] as const] : []
  })
  return values.length > 0 ? { values: Object.fromEntries(values) } : undefined
}

function fold(projection: Projection, seed: CacheRow | undefined, events: readonly SessionEvent[]): CacheRow {
  // A row that is ahead of the log holds events that the log has lost.
  const start = seed && seed.seq < events.length ? seed : { seq: -1, val: projection.init() }
  const val = events.slice(start.seq + 1).reduce((state, event) => projection.apply(state, event), start.val)
  return { ver: projection.stateVersion, seq: events.length - 1, val }
}

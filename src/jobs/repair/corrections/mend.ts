// Corrects the events of one log, all or nothing.

import type { JsonObject } from '../../../formats/kernel/model.ts'
import type { Refusal } from '../../../formats/kernel/refusal.ts'
import { referenceCatalog } from '../../../formats/reference.ts'
import type { DamagedLog, Mending, ReadRows } from './model.ts'

/** Rejects with what `read` rejects with, and with the refusal of a header. */
export async function mendLog(log: DamagedLog): Promise<Mending> {
  const catalog = referenceCatalog(log.target).createSessionFormatCatalogWithChildren(log.children)
  const flaws: Refusal[] = []
  async function pass(onRow: (row: JsonObject) => void, read: ReadRows) {
    const scan = catalog.createScan(log.header, {
      recovery: 'strict',
      validation: 'current',
      onRefusal: (refusal) => flaws.push(refusal),
      sink: { emitEvent: (event) => flaws.length === 0 && onRow(catalog.encodeCurrentEvent(event)), emitRun() {} },
    })
    await read((row, line) => scan.decodeRow(row, line))
    return scan.finish()
  }
  const { header, inheritedEventCount, eventCount } = await pass(() => {}, log.read)
  if (flaws.length > 0) return { outcome: 'not-repairable', flaws }
  return {
    outcome: 'mended',
    corrections: [],
    remaining: [],
    isRenumbered: false,
    header: catalog.encodeCurrentHeader(header, inheritedEventCount),
    eventCount,
    write: async (onRow, read = log.read) => void (await pass(onRow, read)),
  }
}

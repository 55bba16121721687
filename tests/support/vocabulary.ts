import { referenceCatalog } from '../../src/formats/reference.ts'
import { nearestTarget } from '../../src/formats/targets.ts'

/** The event types of a format. v0 has those of v1. */
export function vocabularyOf(version: number) {
  return [...referenceCatalog(nearestTarget(version)).sessionFormatCatalog.parts.eventTypes!]
}

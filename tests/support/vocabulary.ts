import { referenceCatalog, type Target } from '../../src/releases/reference.ts'

/** The event types of a format. v0 has those of v1. */
export function vocabularyOf(version: number) {
  return [...referenceCatalog(Math.max(version, 1) as Target).sessionFormatCatalog.parts.eventTypes!]
}

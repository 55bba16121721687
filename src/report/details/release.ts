// The details of `release`.

import type { CommonDetails } from './common.ts'

export interface ReleaseDetails extends CommonDetails {
  /** The format version that a record or the writer gives. */
  version?: number
  /** The commit that last wrote that version, and how many event types it knew. */
  commit?: string
  eventTypes?: number
  /** The digest of each root of the inventory. */
  digests?: Record<string, string>
  /** The digests of one root in two inventories, or `null` where one lacks it. */
  before?: string | null
  after?: string | null
  /** How a persisted type changed, and whether that calls for a new format version. */
  schemaChanges?: readonly { kind: string; path: string; breaking: boolean }[]
  decision?: 'same-version' | 'version-bump'
}

// The details of `audit` and `migrate`.

import type { CommonDetails } from './common.ts'

/** A `null` was not judged. */
export interface AuditDetails extends CommonDetails {
  state: 'current' | 'migration-required' | 'needs-newer-harness' | 'unsupported' | 'damaged' | 'not-judged'
  /** Whether DSH opens it for reading. */
  opens: boolean | null
  /** Whether DSH also opens it for writing and goes on with the conversation. */
  resumes: boolean | null
  /** Whether DSH lists it. */
  listed?: boolean | null
  /** Whether it makes DSH's listing of the whole store fail. */
  breaksListing?: boolean
  sourceVersion?: number
  events?: number
  /** The agent preset that DSH needs to resume it. The log cannot tell whether it is installed. */
  preset?: string
}

export interface MigrateDetails extends CommonDetails {
  outcome: 'already-current' | 'published' | 'would-publish' | 'passed-over' | 'held' | 'failed'
  sourceVersion?: number
}

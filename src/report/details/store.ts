// The details of `audit` and `migrate`.

import type { CommonDetails } from './common.ts'

/** Tells an owner which conversation a session is, as far as its log can be read. */
export interface ConversationLabel {
  /** In ISO 8601. */
  started?: string
  /** The working directory. Only in a store, where the session's id spells it already. */
  folder?: string
  turns?: number
  /** Only on request, since it is private text. */
  title?: string
}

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
  conversation?: ConversationLabel
}

export interface MigrateDetails extends CommonDetails {
  outcome: 'already-current' | 'published' | 'would-publish' | 'passed-over' | 'held' | 'failed'
  sourceVersion?: number
  conversation?: ConversationLabel
}

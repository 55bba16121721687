// The details of `audit`, `migrate` and `repair`.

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
  /** Present when `repair` was tried in memory, and brings it back. */
  repairable?: boolean
  /** With `repairable`: the command line that shows the plan. */
  repairArgs?: string[]
  conversation?: ConversationLabel
}

export interface MigrateDetails extends CommonDetails {
  outcome: 'already-current' | 'published' | 'would-publish' | 'passed-over' | 'held' | 'failed'
  sourceVersion?: number
  conversation?: ConversationLabel
}

/** One kind of change to one file. It names what is dropped, and never shows it. */
export interface PlannedCorrection {
  file: string
  /** Of the finding that calls for it. */
  code: string
  action: string
  /** As stored. Empty for a change to the file as a whole. */
  lines: number[]
  drops: string[]
}

export interface RepairDetails extends CommonDetails {
  /** Absent for an entry that is no session, and in an undo for a session that was never repaired. */
  outcome?: 'sound' | 'would-repair' | 'repaired' | 'not-repairable' | 'held' | 'undone'
  corrections?: PlannedCorrection[]
  /** With `not-repairable`: there is a way, but only the owner may choose it. The hint gives it. */
  needsDecision?: boolean
  /** Whether it still makes DSH's listing of the whole store fail. */
  breaksListing?: boolean
  sourceVersion?: number
  conversation?: ConversationLabel
}

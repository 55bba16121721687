// The one result model. Every command returns a Report; reporters, baselines and shards know nothing else.

export type Status = 'passed' | 'failed' | 'expected' | 'skipped'
export type SkipReason = 'not-applicable' | 'needs-hook' | 'not-observable'

/** Names places and keys. It never quotes the text of a user's messages. */
export interface Finding {
  severity: 'error' | 'warning' | 'note'
  code: string
  message: string
  hint?: string
  file?: string
  /** Counted from 1, with the header as line 1. */
  line?: number
  column?: number
  /** As stored in `file`. */
  seq?: number
  eventType?: string
  keyPath?: readonly (string | number)[]
  /** The call after which the difference was seen. */
  after?: string
  expected?: string
  observed?: string
  /** The I/O that led here. `fault` marks the step at which one was injected. */
  steps?: { operation: string; path: string; fault?: string }[]
}

export interface Details {
  /** Provider rules that a check enforces. */
  rules?: readonly string[]
  /** How many cuts, faults or crash states were tried. */
  states?: number
  /** What each cut of a log led to, as inclusive byte ranges. */
  cuts?: { from: number; to: number; outcome: string; failed?: boolean }[]
  why?: SkipReason
  /** The adapter members whose absence caused a `needs-hook` skip. */
  hooks?: readonly string[]
  verdict?: 'restored' | 'unsupported' | 'malformed' | 'not-judged'
  sourceVersion?: number
  events?: number
  inheritedEventCount?: number
  state?: 'current' | 'migration-required' | 'needs-newer-harness' | 'unsupported' | 'damaged' | 'not-judged'
  opens?: boolean | null
  [member: string]: unknown
}

export interface Result {
  id: string
  title?: string
  status: Status
  findings: Finding[]
  details: Details
}

export interface Report {
  schema: 1
  command: string
  subject: { name: string; formatVersion?: number; [member: string]: unknown }
  summary: Record<Status, number>
  results: Result[]
}

export function createReport(command: string, subject: Report['subject'], results: Result[]): Report {
  const summary = { passed: 0, failed: 0, expected: 0, skipped: 0 }
  for (const { status } of results) summary[status]++
  return { schema: 1, command, subject, summary, results }
}

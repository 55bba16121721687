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
  /** Whether the stored data is still whole despite the fault. */
  intact?: boolean
  /** The plugin that wrote the event, where the log tells. */
  plugin?: string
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
  /** What a check needs from an adapter. */
  needs?: readonly string[]
  /** How many cuts, faults or crash states were tried. */
  states?: number
  /** What each cut of a log led to, as inclusive byte ranges. */
  cuts?: { from: number; to: number; outcome: string; failed?: boolean }[]
  why?: SkipReason
  /** The adapter declared the check out of its reach, or the config declared an exception to the law. */
  declared?: boolean
  /** Why the baseline expects this result. */
  expectedBecause?: string
  /** The adapter members whose absence caused a `needs-hook` skip. */
  hooks?: readonly string[]
  verdict?: 'restored' | 'unsupported' | 'malformed' | 'not-judged'
  sourceVersion?: number
  events?: number
  inheritedEventCount?: number
  state?: 'current' | 'migration-required' | 'needs-newer-harness' | 'unsupported' | 'damaged' | 'not-judged'
  opens?: boolean | null
  /** What an edge did to each event type across the corpus, as key paths. */
  changes?: { eventType: string; events: number; added: string[]; changed: string[]; removed: string[] }[]
  /** How a persisted type changed, and whether that calls for a new format version. */
  schemaChanges?: readonly { kind: string; path: string; breaking: boolean }[]
  decision?: 'same-version' | 'version-bump'
  [member: string]: unknown
}

export interface Result {
  id: string
  title?: string
  status: Status
  findings: Finding[]
  details: Details
}

/** What was judged. Shards of one run have equal subjects. */
export interface Subject {
  name: string
  formatVersion?: number
  /** One line for people, such as the DSH releases that a verdict holds for. */
  description?: string
  /** The verdicts come from a catalog that is not ours, whose errors have no code. */
  foreign?: boolean
  [member: string]: unknown
}

/** The part of a run that a report covers. A report without one covers everything. */
export interface Selection {
  /** Globs over result ids. */
  only?: readonly string[]
  /** The files and folders that were searched, spelled as ids are. */
  within?: readonly string[]
  /** `index` counts from 1. `ids` is what all the shards share out, in the order of an unsharded run. */
  shard?: { index: number; count: number; ids: readonly string[]; seed?: number }
}

/** One job within a `verify` report. The ids of its results are the job's own, after `prefix`. */
export interface Part {
  prefix: string
  command: string
  subject: Subject
}

export interface Report {
  schema: 1
  command: string
  /** The command line that repeats the run, without the options about selection and output. */
  args?: readonly string[]
  subject: Subject
  parts?: Part[]
  selection?: Selection
  summary: Record<Status, number>
  results: Result[]
}

/** The commands that judge a project. `verify` runs them, and they share the config's baseline. */
export const PROJECT_COMMANDS = ['run', 'gate', 'edge', 'release']

export function createReport(command: string, subject: Subject, results: Result[], selection?: Selection): Report {
  return { schema: 1, command, subject, ...(selection && { selection }), summary: summarize(results), results }
}

export function withResults(report: Report, results: Result[]): Report {
  return { ...report, summary: summarize(results), results }
}

export function summarize(results: readonly Result[]): Report['summary'] {
  const summary = { passed: 0, failed: 0, expected: 0, skipped: 0 }
  for (const { status } of results) summary[status]++
  return summary
}

/** A report of one job is its own only part. */
export function partsOf({ parts, command, subject }: Report): Part[] {
  return parts ?? [{ prefix: '', command, subject }]
}

export function resultsOf(report: Report, { prefix }: Part): Result[] {
  return report.results.filter(({ id }) => id.startsWith(prefix))
}

export function partFinder(report: Report): (result: Result) => Part {
  const { parts = [], command, subject } = report
  const whole = { prefix: '', command, subject }
  return ({ id }) => parts.find(({ prefix }) => id.startsWith(prefix)) ?? whole
}

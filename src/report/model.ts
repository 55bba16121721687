// The one result model. Every command returns a Report; reporters, baselines and shards know nothing else.

import type { Harm } from '../formats/kernel/codes.ts'
import type { CommonDetails } from './details/common.ts'
import type { EdgeDetails } from './details/edge.ts'
import type { GateDetails } from './details/gate.ts'
import type { ReleaseDetails } from './details/release.ts'
import type { ListDetails, RunDetails } from './details/run.ts'
import type { AuditDetails, MigrateDetails, RepairDetails } from './details/store.ts'

export type { Harm }

export type Status = 'passed' | 'failed' | 'expected' | 'skipped'

export const STATUSES: readonly Status[] = ['passed', 'failed', 'expected', 'skipped']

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
  /** Declared by the code, or derived from what was observed. */
  harm?: Harm
  /** The one provider rule that broke. */
  rule?: string
  /** What was observed, in words that all the failures of one cause share. */
  cause?: string
  /** The plugin that wrote the event, where the log tells. */
  plugin?: string
  /** The call after which the difference was seen. */
  after?: string
  expected?: string
  observed?: string
  /** Stands for all the differences, where the words show only the first. A baseline pins it in their place. */
  digest?: string
  /** The I/O that led here. `fault` marks the step at which one was injected. */
  steps?: { operation: string; path: string; fault?: string }[]
}

type Added<Own, Known = never> = Partial<Omit<Own, keyof CommonDetails | Extract<Known, string>>>

/** For a report of any command, such as one that was read from a file. Each job gives a narrower type. */
export interface Details
  extends
    CommonDetails,
    Added<RunDetails>,
    Added<ListDetails, keyof RunDetails>,
    Added<AuditDetails>,
    Added<GateDetails, keyof AuditDetails>,
    Added<RepairDetails, keyof AuditDetails | 'outcome'>,
    Added<EdgeDetails>,
    Added<ReleaseDetails> {
  outcome?: MigrateDetails['outcome'] | RepairDetails['outcome']
}

export interface Result<Own extends CommonDetails = Details> {
  id: string
  title?: string
  status: Status
  findings: Finding[]
  details: Own
}

/** What was judged. Shards of one run have equal subjects. */
export interface Subject {
  name: string
  formatVersion?: number
  /** One line for people, such as the DSH releases that a verdict holds for. */
  description?: string
  /** The verdicts come from a catalog that is not ours, whose errors have no code. */
  foreign?: boolean
  /** In `run`: when the provider publishes a successor, and what generated its input. */
  publishes?: string
  seed?: number
  exhaustive?: boolean
  /** In `gate`: the adapter that also opened each fixture. */
  through?: string
  /** In `release`: which rules judge a schema change. */
  policy?: string
  /** In `migrate` and `repair`: nothing was written. */
  dryRun?: boolean
}

export function withRemarks(subject: Subject, ...remarks: (string | undefined)[]): Subject {
  return { ...subject, description: [subject.description, ...remarks].filter(Boolean).join('; ') }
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

export interface Report<Own extends CommonDetails = Details> {
  schema: 1
  command: string
  /** The command line that repeats the run, without the options about selection and output. */
  args?: readonly string[]
  subject: Subject
  parts?: Part[]
  selection?: Selection
  summary: Record<Status, number>
  results: Result<Own>[]
}

/** A report as a file holds it. The JSON Schema is made from this type. */
export interface StoredReport extends Report {}

/** The commands that judge a project. `verify` runs them, and they share the config's baseline. */
export const PROJECT_COMMANDS = ['run', 'gate', 'refreshed', 'edge', 'release']

export function createReport<Own extends CommonDetails>(
  command: string,
  subject: Subject,
  results: Result<Own>[],
  selection?: Selection,
): Report<Own> {
  return { schema: 1, command, subject, ...(selection && { selection }), summary: summarize(results), results }
}

export function withResults<Own extends CommonDetails>(
  report: Report<CommonDetails>,
  results: Result<Own>[],
): Report<Own> {
  return { ...report, summary: summarize(results), results }
}

export function summarize(results: readonly Pick<Result, 'status'>[]): Report['summary'] {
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

interface DetailsByCommand {
  run: RunDetails
  gate: GateDetails
  edge: EdgeDetails
  release: ReleaseDetails
  audit: AuditDetails
  migrate: MigrateDetails
  repair: RepairDetails
}

/** What one command gave, alone or within `verify`. Not what a baseline added for an entry that names nothing. */
export function resultsBy<Command extends keyof DetailsByCommand>(
  report: Report,
  command: Command,
): Result<DetailsByCommand[Command]>[] {
  const parts = partsOf(report).filter((part) => part.command === command)
  const results = parts.flatMap((part) => resultsOf(report, part)).filter((result) => !isOrphan(result))
  return results as Result<DetailsByCommand[Command]>[]
}

/** Whether the result stands for a baseline's entry that names nothing. */
export function isOrphan({ findings }: Result): boolean {
  return findings[0]?.code === 'baseline-names-nothing'
}

export function partFinder(report: Report): (result: Result) => Part {
  const { parts = [], command, subject } = report
  const whole = { prefix: '', command, subject }
  return ({ id }) => parts.find(({ prefix }) => id.startsWith(prefix)) ?? whole
}

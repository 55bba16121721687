// What a report says as a whole, as sentences and tables that the terminal, Markdown and HTML each lay out.

import { basename } from 'node:path'
import { groupBy, tally } from '../../base/collections.ts'
import { describeTried, describeUnjudged } from '../coverage.ts'
import type { GateDetails } from '../details/gate.ts'
import type { ReleaseDetails } from '../details/release.ts'
import type { AuditDetails, MigrateDetails } from '../details/store.ts'
import { type Report, type Result, resultsBy, resultsOf, STATUSES, type Subject, summarize } from '../model.ts'
import { type Outcome, outcomeOf } from '../outcome.ts'
import { planTables, repairFacts } from './repairs.ts'
import { count, plural } from './text.ts'

export interface Table {
  title: string
  columns: string[]
  rows: (string | number)[][]
}

const OUTCOME_WORDS: Record<Outcome, string> = { passed: 'PASS', failed: 'FAIL', 'not-judged': 'NOT JUDGED' }

const STATE_MEANINGS: Record<AuditDetails['state'], string> = {
  current: "already in this DSH's format",
  'migration-required': 'older; DSH migrates it and keeps the original',
  'needs-newer-harness': 'written by a newer DSH',
  unsupported: 'readable, but refused by this DSH',
  damaged: 'DSH cannot use it as it is stored',
  'not-judged': 'no verdict; the finding says why',
}

function describeFormat({ formatVersion }: Subject): string | undefined {
  return formatVersion === undefined ? undefined : `format v${formatVersion}`
}

export function headline({ command, subject, selection }: Report): string {
  const shard = selection?.shard && `shard ${selection.shard.index}/${selection.shard.count}`
  return `${command}: ${[subject.name, describeFormat(subject), shard].filter(Boolean).join(', ')}`
}

export function outcomeWord(report: Report): string {
  return OUTCOME_WORDS[outcomeOf(report)]
}

export function describeCounts(summary: Report['summary']): string {
  const shown = STATUSES.filter((status) => summary[status] > 0)
  return shown.map((status) => `${count(summary[status])} ${status}`).join(', ') || 'no results'
}

/** Sentences about the whole run: its facts, then what to do first. */
export function remarks(report: Report): string[] {
  return [...facts(report), ...advice(report)]
}

export function advice(report: Report): string[] {
  return [listingBreakers([...resultsBy(report, 'audit'), ...resultsBy(report, 'repair')])].filter(
    (sentence) => sentence !== undefined,
  )
}

export function facts(report: Report): string[] {
  const { results, subject } = report
  const dryRun = subject.dryRun === true ? 'This was a dry run: nothing was written.' : undefined
  return [
    describeTried(resultsBy(report, 'run')),
    ...describeUnjudged(report),
    skips(results),
    sessionsThatOpen(resultsBy(report, 'audit')),
    sessionsThatAreStuck(resultsBy(report, 'audit')),
    presetsNeeded(resultsBy(report, 'audit')),
    ...repairFacts(report),
    snapshotsWritten(resultsBy(report, 'gate')),
    dryRun,
  ].filter((remark) => remark !== undefined)
}

export function tables(report: Report): Table[] {
  return [
    partsTable(report),
    statesTable(resultsBy(report, 'audit')),
    outcomesTable(resultsBy(report, 'migrate')),
    ...planTables(report),
    changesTable(report),
    schemaTable(resultsBy(report, 'release')),
  ].filter(({ rows }) => rows.length > 0)
}

/** The adapter members that would let more checks run. */
export function hooksTable(report: Report): Table | undefined {
  const hooks = resultsBy(report, 'run').flatMap(({ details }) =>
    details.why === 'needs-hook' ? (details.hooks ?? []) : [],
  )
  if (hooks.length === 0) return undefined
  return { title: 'Add to the adapter to unlock more checks', columns: ['member', 'checks'], rows: tally(hooks) }
}

/** Results by a row key, such as their state, and by the format version of their source. */
export function byGeneration<Own extends GateDetails | AuditDetails | MigrateDetails>(
  title: string,
  heading: string,
  rowOf: (result: Result<Own>) => string,
  results: readonly Result<Own>[],
): Table {
  const versionOf = ({ details }: Result<Own>) => details.sourceVersion ?? Infinity
  const versions = [...new Set(results.map(versionOf))].toSorted((a, b) => a - b)
  const rows = [...groupBy(results, rowOf)].map(([key, members]) => {
    const counts = new Map(tally(members.map(versionOf)))
    return [key, ...versions.map((version) => counts.get(version) ?? 0), members.length]
  })
  const columns = [heading, ...versions.map((version) => (version === Infinity ? 'unknown' : `v${version}`)), 'all']
  return { title, columns, rows }
}

function skips(results: readonly Result[]): string | undefined {
  const skipped = results.filter(({ status, details }) => status === 'skipped' && details.why)
  if (skipped.length === 0) return undefined
  const reasons = tally(
    skipped.map(({ details }) => `${details.why}${details.declared ? ' as the adapter declares' : ''}`),
  )
  return `Skipped: ${reasons.map(([why, amount]) => `${count(amount)} ${why}`).join(', ')}.`
}

function sessionsThatOpen(sessions: readonly Result<AuditDetails>[]): string | undefined {
  if (sessions.length === 0) return undefined
  const opening = sessions.filter(({ details }) => details.opens).length
  const unjudged = sessions.filter(({ details }) => details.opens === null).length
  const rest = unjudged > 0 ? `; ${count(unjudged)} not judged` : ''
  return `${count(opening)} of ${plural(sessions.length - unjudged, 'session')} will open${rest}.`
}

function sessionsThatAreStuck(sessions: readonly Result<AuditDetails>[]): string | undefined {
  const stuck = sessions.filter(({ details }) => details.opens && details.resumes === false).length
  return stuck > 0 ? `${count(stuck)} of those cannot go on.` : undefined
}

function presetsNeeded(sessions: readonly Result<AuditDetails>[]): string | undefined {
  const presets = tally(sessions.flatMap(({ details }) => details.preset ?? []))
  if (presets.length === 0) return undefined
  const named = presets.map(([preset, amount]) => `${preset} (${plural(amount, 'session')})`)
  return `A session resumes only while its agent preset is installed: ${named.join(', ')}.`
}

function listingBreakers(results: readonly Result[]): string | undefined {
  const [first, ...others] = results.filter(({ details }) => details.breaksListing)
  const more = others.length > 0 ? ` and ${count(others.length)} more` : ''
  return first && `DSH will list no session at all because of ${first.id}${more}. Fix that first.`
}

function snapshotsWritten(results: readonly Result<GateDetails>[]): string | undefined {
  const written = results.filter(({ findings }) => findings.some(({ code }) => code === 'snapshot-written')).length
  return written > 0 ? `Wrote ${plural(written, 'snapshot')}.` : undefined
}

function partsTable(report: Report): Table {
  const rows = (report.parts ?? []).map((part) => {
    const summary = summarize(resultsOf(report, part))
    const job = part.prefix.slice(0, -1)
    const { name, description } = part.subject
    const isNamed = job.endsWith(`/${basename(name)}`)
    const subject = [!isNamed && name, describeFormat(part.subject), description].filter(Boolean).join(', ')
    return [job, ...STATUSES.map((status) => summary[status]), subject]
  })
  return { title: 'Jobs', columns: ['job', ...STATUSES, 'subject'], rows }
}

function statesTable(results: readonly Result<AuditDetails>[]): Table {
  const states = Object.keys(STATE_MEANINGS)
  const sessions = states.flatMap((state) => results.filter(({ details }) => details.state === state))
  const { title, columns, rows } = byGeneration('Sessions', 'state', ({ details }) => details.state, sessions)
  const explained = rows.map((row) => [...row, STATE_MEANINGS[row[0] as keyof typeof STATE_MEANINGS]])
  return { title, columns: [...columns, 'meaning'], rows: explained }
}

function outcomesTable(sessions: readonly Result<MigrateDetails>[]): Table {
  return byGeneration('Sessions', 'outcome', ({ details }) => details.outcome, sessions)
}

/** Only for `edge` itself: `verify` answers whether the laws hold, not what each edge does. */
function changesTable(report: Report): Table {
  const changes =
    report.command === 'edge' ? resultsBy(report, 'edge').flatMap(({ details }) => details.changes ?? []) : []
  const rows = changes.flatMap(({ eventType, events, counts, ...members }) =>
    (['added', 'changed', 'removed'] as const)
      .filter((change) => members[change].length > 0)
      .map((change) => [eventType, counts?.[change] ?? `up to ${count(events)}`, change, members[change].join(', ')]),
  )
  return { title: 'What the edge changed', columns: ['event type', 'events', 'change', 'members'], rows }
}

/** Only for two inventories that were compared: a checkout's whole history would be too long. */
function schemaTable(results: readonly Result<ReleaseDetails>[]): Table {
  const changes = results.flatMap(({ id, details }) => (id.startsWith('diff/') ? (details.schemaChanges ?? []) : []))
  const rows = changes.map(({ kind, path, breaking }) => [breaking ? 'version-bump' : 'same-version', kind, path])
  return { title: 'Schema changes', columns: ['decision', 'change', 'where'], rows }
}

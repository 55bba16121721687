// Which result each baseline entry speaks of, and what an entry has to say to describe a failure.

import { groupBy } from '../../base/collections.ts'
import { isShownAs } from '../../base/privacy/error-text.ts'
import { type Finding, type Part, partFinder, partsOf, PROJECT_COMMANDS, type Report, type Result } from '../model.ts'
import { isError } from '../results.ts'
import { scopeOf } from '../selection.ts'
import type { BaselineEntry } from './file.ts'
import { pinOf } from './pin.ts'

/** What tells the entries of one result apart. */
export type FailureKind = Pick<BaselineEntry, 'code' | 'sourceVersion' | 'line' | 'message'>

export interface KnownFailure {
  kind: FailureKind
  first: Finding
  pin: string
}

export interface Matched {
  /** Every result, in the report's order. */
  results: { result: Result; part: Part; entries: BaselineEntry[] }[]
  /** Entries within the selection that name no result, with the id that they would have had. */
  orphans: { id: string; entry: BaselineEntry }[]
  /** Entries that this run says nothing about. */
  elsewhere: BaselineEntry[]
}

export function matchEntries(report: Report, entries: readonly BaselineEntry[]): Matched {
  const partOf = partFinder(report)
  const inScope = scopeOf(
    report.selection,
    report.results.map(({ id }) => id),
  )
  const results: Matched['results'] = report.results.map((result) => ({ result, part: partOf(result), entries: [] }))
  const byId = new Map(results.map((match) => [match.result.id, match]))
  const matched: Matched = { results, orphans: [], elsewhere: [] }

  for (const entry of entries) {
    const ids = idsNamedBy(entry, report)
    const named = ids.flatMap((id) => byId.get(id) ?? [])
    const judged = named.filter(({ result }) => result.details.why !== 'not-run')
    for (const match of judged) match.entries.push(entry)
    if (judged.length > 0) continue
    if (named.length === 0 && ids[0] !== undefined && ids.every(inScope)) matched.orphans.push({ id: ids[0], entry })
    else matched.elsewhere.push(entry)
  }
  return matched
}

function idsNamedBy({ id, subject, sourceVersion, ...entry }: BaselineEntry, report: Report): string[] {
  const command = entry.command ?? (sourceVersion === undefined ? undefined : 'gate')
  const ids = partsOf(report)
    .filter(
      (part) => (command ?? part.command) === part.command && (subject ?? part.subject.name) === part.subject.name,
    )
    .map(({ prefix }) => prefix + id)
  // `verify` is the whole project, so an entry for a job that it no longer has names nothing.
  const lostItsPart =
    ids.length === 0 && report.command === 'verify' && command !== undefined && PROJECT_COMMANDS.includes(command)
  return lostItsPart ? [[command, subject, id].filter(Boolean).join('/')] : ids
}

/** The errors of a result, grouped as entries list them. */
export function failuresOf(result: Result, part: Part): KnownFailure[] {
  const kindOf = ({ code, line, message }: Finding): FailureKind =>
    part.command === 'gate'
      ? { code, sourceVersion: result.details.sourceVersion, line, ...(part.subject.foreign && { message }) }
      : { code }
  const groups = groupBy(result.findings.filter(isError), (error) => kindKey(kindOf(error)))
  return [...groups.values()].map((errors) => ({
    kind: kindOf(errors[0]),
    first: errors[0],
    pin: pinOf(errors, result, part),
  }))
}

export function kindKey({ code, sourceVersion, line, message }: FailureKind): string {
  return JSON.stringify([code, sourceVersion, line, message])
}

/** An entry may hold a foreign message whole, of which reports show only what cannot be the log's. */
export function isOfKind(entry: BaselineEntry, kind: FailureKind): boolean {
  const isSameMessage =
    entry.message !== undefined && kind.message !== undefined && isShownAs(entry.message, kind.message)
  return kindKey(isSameMessage ? { ...entry, message: kind.message } : entry) === kindKey(kind)
}

export function pinMember({ subject }: Part): 'pin' | 'exhaustivePin' {
  return subject.exhaustive ? 'exhaustivePin' : 'pin'
}

/** A malformed fixture has to be repaired, and one that was not judged proves nothing. */
export function canBeExpected({ details }: Result, { command }: Part): boolean {
  return command !== 'gate' || details.verdict === 'unsupported'
}

/** `verify` fails such a skip without the entry. Other commands leave both alone. */
export function excusesSkip(entry: BaselineEntry, { status, details }: Result): boolean {
  return status === 'skipped' && entry.code === details.why
}

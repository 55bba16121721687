// Which result each baseline entry speaks of, and what an entry has to pin to describe a failure.

import { type Finding, type Part, partFinder, partsOf, PROJECT_COMMANDS, type Report, type Result } from '../model.ts'
import { isError } from '../results.ts'
import { scopeOf } from '../selection.ts'
import type { BaselineEntry } from './file.ts'

export type Pin = Pick<BaselineEntry, 'code' | 'sourceVersion' | 'line' | 'message'>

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
    for (const match of named) match.entries.push(entry)
    if (named.length > 0) continue
    if (ids[0] !== undefined && ids.every(inScope)) matched.orphans.push({ id: ids[0], entry })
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
  const lostItsPart = ids.length === 0 && report.parts && command !== undefined && PROJECT_COMMANDS.includes(command)
  return lostItsPart ? [[command, subject, id].filter(Boolean).join('/')] : ids
}

/** One pin for each distinct error of a result. */
export function pinnedErrors(result: Result, { command, subject }: Part): { pin: Pin; finding: Finding }[] {
  const { sourceVersion } = result.details
  const errors = result.findings.filter(isError).map((finding) => {
    const { code, line, message } = finding
    const pin = command === 'gate' ? { code, sourceVersion, line, ...(subject.foreign && { message }) } : { code }
    return { pin, finding }
  })
  return [...new Map(errors.toReversed().map((error) => [pinKey(error.pin), error])).values()].toReversed()
}

export function pinKey({ code, sourceVersion, line, message }: Pin): string {
  return JSON.stringify([code, sourceVersion, line, message])
}

/** A malformed fixture has to be repaired, and one that was not judged proves nothing. */
export function canBeExpected({ details }: Result, { command }: Part): boolean {
  return command !== 'gate' || details.verdict === 'unsupported'
}

/** `verify` fails such a skip without the entry. Other commands leave both alone. */
export function excusesSkip(entry: BaselineEntry, { status, details }: Result): boolean {
  return status === 'skipped' && entry.code === details.why
}

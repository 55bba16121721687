// The baseline that expects what a report shows, keeping written reasons and all that the run did not look at.

import type { Report } from '../model.ts'
import type { BaselineEntry } from './file.ts'
import {
  canBeExpected,
  excusesSkip,
  failuresOf,
  isOfKind,
  kindKey,
  type Matched,
  matchEntries,
  pinMember,
} from './match.ts'

/**
 * @param report A report to which no baseline has been applied.
 * @param shared The file serves several providers or edges, so each new entry names its own.
 */
export function updateBaseline(report: Report, entries: readonly BaselineEntry[], shared: boolean): BaselineEntry[] {
  const { results, elsewhere } = matchEntries(report, entries)
  const updated = [...elsewhere, ...results.flatMap((match) => entriesFor(match, shared))]
  const byKey = new Map(updated.map((entry) => [sortKey(entry), entry]))
  return [...byKey].toSorted(([a], [b]) => (a < b ? -1 : 1)).map(([, entry]) => entry)
}

function entriesFor({ result, part, entries }: Matched['results'][number], shared: boolean): BaselineEntry[] {
  if (result.status !== 'failed') return entries.filter((entry) => excusesSkip(entry, result))
  if (!canBeExpected(result, part)) return []

  const { command, prefix } = part
  const namesSubject = (command === 'run' || command === 'edge') && (shared || entries.some((entry) => entry.subject))
  const place = { command, ...(namesSubject && { subject: part.subject.name }), id: result.id.slice(prefix.length) }
  return failuresOf(result, part).map(({ kind, first, pin }) => {
    const same = entries.find((entry) => isOfKind(entry, kind))
    // A reason was written for one kind of failure. It survives a move to another line, but not another code.
    const earlier = same ?? entries.find(({ code }) => code === kind.code)
    // One that only repeats a foreign message may quote a log.
    const written = earlier?.reason === earlier?.message?.trim() ? undefined : earlier?.reason
    // Once the failure has changed, the pin of the other mode is stale.
    const isUnchanged = same !== undefined && (same[pinMember(part)] ?? pin) === pin
    const pins = { ...(isUnchanged && { pin: same.pin, exhaustivePin: same.exhaustivePin }), [pinMember(part)]: pin }
    return { ...place, ...kind, ...pins, reason: written ?? (first.message.trim() || kind.code) }
  })
}

function sortKey(entry: BaselineEntry): string {
  return [entry.command, entry.subject, entry.id, kindKey(entry)].join('\0')
}

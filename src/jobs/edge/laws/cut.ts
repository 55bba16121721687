// The inherited cut of a fork: exact whether or not the stage is told it, and never taken on trust.

import { isCount } from '../../../formats/kernel/json.ts'
import { describeKind } from '../../../formats/kernel/wording.ts'
import { isSeedMarker } from '../../../formats/seed-marker.ts'
import { attempt } from '../cases/attempt.ts'
import type { Lineage } from '../cases/lineage.ts'
import { fork } from '../cases/probes.ts'
import type { EdgeInput, ExpandedInput, Migrated } from '../cases/stage-run.ts'
import type { EdgeSubject } from '../subject/subject.ts'
import { type Violation, differs, isRepeatable, type Law, NOT_JUDGED, whenMigrated } from './law.ts'

export function cutLaws(subject: EdgeSubject): Law[] {
  const exempt = subject.from < 2 && 'Before v2 the cut is in the header, so a stage is always told it.'
  const probes = [fork(subject)]
  const refuses = (variant: string, what: string, spoil: (input: ExpandedInput) => EdgeInput): Law => ({
    id: `stage-input/${variant}`,
    title: `the stage refuses ${what}`,
    hint: 'The restorer of the source format no longer runs, and an earlier stage may be wrong, so the stage must check this.',
    exempt,
    probes,
    judge: whenMigrated((_migrated, testCase) => {
      const { value } = attempt(() => testCase.migrate(spoil(testCase.expandedInput())))
      const cut = describeKind(value?.inheritedEventCount)
      return value && { code: 'bad-input-accepted', message: `the stage takes ${what}, and gives the cut ${cut}` }
    }),
  })
  return [
    knownCutLaw,
    { ...unknownCutLaw, exempt },
    refuses('wrong-cut', 'a cut that disagrees with the seed marker', (input) => ({
      ...input,
      cut: input.cut + 1,
    })),
    refuses('missing-marker', 'a seeded log with no seed marker', (input) => ({
      ...input,
      cut: undefined,
      items: input.items.slice(0, input.cut),
    })),
    refuses('seq-gap', 'a gap in the seqs', (input) => ({
      ...input,
      items: input.items.map((event, seq) => (seq > input.cut ? { ...event, seq: seq + 1 } : event)),
    })),
  ]
}

const knownCutLaw: Law = {
  id: 'inherited-cut/known',
  title: 'finish gives the exact number of inherited events',
  hint: 'Return the new seq of the last seed marker, or 0 for a log that is not seeded. Announce a cut only if it is final.',
  judge: whenMigrated(
    (migrated, { lineage, subject }) => wrongCut(migrated, subject.to) ?? (lineage && crossedCut(lineage)),
  ),
}

const unknownCutLaw: Law = {
  id: 'inherited-cut/unknown',
  title: 'the result is the same when the stage is not told the cut',
  hint: 'From v2 on, a stage is not told the cut of a stored log. Find it at the last seed marker: unknown is never 0.',
  judge: whenMigrated((told, testCase) => {
    if (!isRepeatable(told, testCase)) return NOT_JUDGED
    const { value: untold, error } = attempt(() => testCase.migrate({ ...testCase.input(), cut: undefined }))
    if (error)
      return {
        code: 'cut-required',
        message: `when it is not told the cut, the edge throws ${testCase.describe(error)}`,
      }
    return differs('cut-wrong', 'when the stage is not told the cut', told, untold) ?? falseAnnouncement(untold)
  }),
}

function wrongCut(migrated: Migrated, version: number): Violation | undefined {
  const { header, inheritedEventCount: cut, events } = migrated
  const marker = version >= 2 ? events.findLastIndex(isSeedMarker) : -1
  const expected = header.isSeeded ? marker : 0
  if (isCount(cut) && (expected < 0 ? cut <= events.length : cut === expected)) return falseAnnouncement(migrated)
  const reason = header.isSeeded
    ? `the log has ${events.length} events and its seed marker at ${marker}`
    : 'the log is not seeded'
  return { code: 'cut-wrong', message: `finish gives the cut ${describeKind(cut)}, but ${reason}` }
}

function falseAnnouncement({ announcedCut, inheritedEventCount: cut }: Migrated): Violation | undefined {
  if (announcedCut === undefined || announcedCut === cut) return undefined
  return {
    code: 'cut-wrong',
    message: `the stage announces the cut ${describeKind(announcedCut)}, but finishes with ${cut}`,
  }
}

function crossedCut({ sourceCut, migrated, counterparts }: Lineage): Violation | undefined {
  const cut = migrated.inheritedEventCount
  const crossed = counterparts.find((counterpart, seq) => counterpart && seq < sourceCut !== counterpart.seq < cut)
  if (!crossed) return undefined
  const [was, is] = crossed.seq < cut ? ["the fork's own", 'inherited'] : ['inherited', "the fork's own"]
  return {
    code: 'cut-wrong',
    message: `with the cut ${cut}, an event that was ${was} counts as ${is}`,
    eventType: crossed.type,
  }
}

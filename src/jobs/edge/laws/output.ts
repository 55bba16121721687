// What the events of any target format must be: lossless JSON, densely numbered, and pointing back at the right events.

import { groupBy } from '../../../base/collections.ts'
import { isCount, isLosslessJson, isObject } from '../../../formats/kernel/json.ts'
import type { Artifact, SessionEvent } from '../../../formats/kernel/model.ts'
import type { KeyPath } from '../../../formats/kernel/refusal.ts'
import { describeKind, formatKeyPath } from '../../../formats/kernel/wording.ts'
import { mapReferences } from '../../../formats/renumber.ts'
import type { Lineage } from '../cases/lineage.ts'
import { type Violation, type Law, NOT_JUDGED, whenMigrated } from './law.ts'

export const losslessLaw: Law = {
  id: 'lossless-json',
  title: 'the edge emits only what JSON can hold',
  hint: 'Leave a member out rather than setting it to undefined, and emit plain objects, arrays and finite numbers.',
  judge: whenMigrated((migrated, testCase) =>
    isLosslessJson(testCase.expandedInput().items) ? lossyOutput(migrated) : NOT_JUDGED,
  ),
}

export function lossyOutput({ header, events }: Artifact): Violation | undefined {
  const lossy = [header, ...events].find((value) => !isLosslessJson(value))
  const untyped = events.find(({ type }) => typeof type !== 'string')
  if (untyped)
    return { code: 'not-lossless', message: `an event gets a type that is a ${typeof untyped.type}`, keyPath: ['type'] }
  if (!lossy) return undefined
  const keyPath = lossyPath(lossy, new Set())
  const eventType = lossy === header ? undefined : (lossy as SessionEvent).type
  const place = `${formatKeyPath(keyPath) || 'the whole'} of ${eventType ? 'an event' : 'the header'}`
  return { code: 'not-lossless', message: `JSON would lose or change ${place}`, eventType, keyPath }
}

function lossyPath(value: unknown, seen: Set<unknown>): KeyPath {
  if ((!isObject(value) && !Array.isArray(value)) || seen.has(value)) return []
  const found = Object.entries(value).find(([, member]) => !isLosslessJson(member))
  return found ? [Array.isArray(value) ? Number(found[0]) : found[0], ...lossyPath(found[1], seen.add(value))] : []
}

export const denseLaw: Law = {
  id: 'dense-seqs',
  title: 'the events of the result are numbered 0, 1, 2 and so on',
  hint: 'An edge that inserts or drops an event must renumber all that follow it.',
  judge: whenMigrated(({ events }) => {
    const index = events.findIndex(({ seq }, position) => !Object.is(seq, position))
    const event = events[index]
    return (
      event && {
        code: 'seq-not-dense',
        message: `event ${index} has the seq ${describeKind(event.seq)}`,
        eventType: event.type,
      }
    )
  }),
}

export const referencesLaw: Law = {
  id: 'references',
  title: 'each reference points backward, at the event that it named before',
  hint: 'When events move, map sourceEventSeqs, surfaceOp and the seqs in payloads from old positions to new ones.',
  takesTalks: true,
  judge: whenMigrated(({ events }, { lineage, subject }) => {
    for (const event of events.filter(({ type }) => subject.vocabulary.target.has(type))) {
      const wrong = referencesOf(event).find(({ seq }) => !isCount(seq) || seq >= event.seq)
      if (!wrong) continue
      const message = `${wrong.role} of the event at seq ${event.seq} is ${describeKind(wrong.seq)}, which is not earlier`
      return { code: 'reference-not-earlier', message, eventType: event.type, keyPath: wrong.keyPath }
    }
    return lineage ? staleReference(lineage, subject.vocabulary.source) : NOT_JUDGED
  }),
}

/** A list may gain or lose members. But one that is as long as before must still name the same events. */
function staleReference({ source, counterparts }: Lineage, knownTypes: ReadonlySet<string>): Violation | undefined {
  for (const [seq, event] of source.entries()) {
    const counterpart = counterparts[seq]
    if (!counterpart || !knownTypes.has(event.type)) continue
    const after = groupBy(referencesOf({ ...counterpart, type: event.type }), ({ role }) => role)
    for (const [role, before] of groupBy(referencesOf(event), (reference) => reference.role)) {
      const now = new Set(after.get(role)?.map((reference) => reference.seq))
      const due = before.map((reference) => counterparts[reference.seq as number]?.seq)
      const missing = due.find((each) => each !== undefined && !now.has(each))
      if (missing === undefined || after.get(role)?.length !== before.length) continue
      const message = `${role} of the event at seq ${counterpart.seq} no longer names the event that is now at seq ${missing}`
      return { code: 'reference-stale', message, eventType: counterpart.type, keyPath: before[0]?.keyPath }
    }
  }
  return undefined
}

interface SeqReference {
  /** The same for a reference before and after any released edge. */
  role: string
  keyPath: KeyPath
  seq: unknown
}

function referencesOf(event: SessionEvent): SeqReference[] {
  const references: SeqReference[] = []
  mapReferences(event, (seq, keyPath) => {
    if (seq !== undefined) references.push({ role: keyPath.join('.'), keyPath, seq })
    return 0
  })
  return references
}

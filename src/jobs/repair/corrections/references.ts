// Every seq that an event holds of its own log, which is more than an edge has to renumber.

import { DELIVERY } from '../../../formats/delivery.ts'
import { isCount, membersOf } from '../../../formats/kernel/json.ts'
import type { SessionEvent } from '../../../formats/kernel/model.ts'
import { mapReferences, withForkResultId } from '../../../formats/renumber.ts'
import { withValueAt } from './values.ts'

/** Gives the event itself if no reference changes. What is no seq stays, for the rules to refuse. */
export function withNewReferences(event: SessionEvent, version: number, seqOf: (seq: number) => number): SessionEvent {
  let hasChanged = false
  const renumber = (seq: unknown): number => {
    const now = isCount(seq) ? seqOf(seq) : (seq as number)
    hasChanged ||= now !== seq
    return now
  }
  const { sessionFormatVersion = 0, throughSeq } = membersOf(event.data)
  // The earliest releases spelled these types in another way.
  const type = event.type.replace(/^compact\//, 'compaction/')
  const mapped =
    event.type === DELIVERY && sessionFormatVersion === version
      ? withValueAt(event, ['data', 'throughSeq'], renumber(throughSeq))
      : withForkResultId(mapReferences({ ...event, type }, renumber), renumber)
  return hasChanged ? { ...mapped, type: event.type } : event
}

export function referencesOf(event: SessionEvent, version: number): number[] {
  const seqs: number[] = []
  withNewReferences(event, version, (seq) => seqs[seqs.push(seq) - 1]!)
  return seqs
}

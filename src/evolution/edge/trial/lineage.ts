// Follows events through an edge. Each is given a time of its own, which an edge keeps and gives to what it inserts.

import { membersOf } from '../../../format/json.ts'
import type { SessionEvent } from '../../../format/model.ts'
import { groupBy } from '../../../common/collections.ts'
import type { Arrival, Migrated } from './drive.ts'
import { copyJson } from './logs.ts'

export interface Lineage {
  source: SessionEvent[]
  sourceCut: number
  migrated: Migrated
  /** By source seq: the event that it became, unless it was dropped. */
  heirs: (SessionEvent | undefined)[]
}

const FIRST_TIME = 1_700_000_000_000

/** Throws if no event keeps its time. */
export function traceLineage(
  arrival: Omit<Arrival, 'items'> & { cut: number; items: SessionEvent[] },
  migrate: (arrival: Arrival) => Migrated,
): Lineage {
  const source = arrival.items.map((event, seq) => ({ ...event, time: FIRST_TIME + seq }))
  const migrated = migrate({ ...arrival, items: copyJson(source) })
  const byTime = groupBy(migrated.events, ({ time }) => time)
  const heirs = source.map((event) => heirAmong(byTime.get(event.time) ?? [], event))
  const hasNewTimes = migrated.events.some(({ time }) => !source[time - FIRST_TIME])
  if (hasNewTimes && !heirs.some(Boolean)) {
    throw new Error('the edge changes the time of every event')
  }
  return { source, sourceCut: arrival.cut, migrated, heirs }
}

/** The one that is most like the source event. The others were inserted beside it. */
function heirAmong(candidates: SessionEvent[], { type, data }: SessionEvent): SessionEvent | undefined {
  const keys = Object.keys(membersOf(data))
  const likeness = (candidate: SessionEvent): number =>
    (candidate.type === type ? keys.length + 1 : 0) + keys.filter((key) => key in membersOf(candidate.data)).length
  return candidates.toSorted((a, b) => likeness(b) - likeness(a))[0]
}

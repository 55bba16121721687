// Follows events through an edge. Each is given a time of its own, which an edge keeps and gives to what it inserts.

import { groupBy } from '../../../base/collections.ts'
import { membersOf } from '../../../formats/kernel/json.ts'
import type { SessionEvent } from '../../../formats/kernel/model.ts'
import { copyJson } from '../../../formats/kernel/whole-log.ts'
import type { EdgeInput, ExpandedInput, Migrated } from './stage-run.ts'

export interface Lineage {
  source: SessionEvent[]
  sourceCut: number
  migrated: Migrated
  /** By source seq: the event that it became, unless it was dropped. */
  counterparts: (SessionEvent | undefined)[]
}

export interface Timed {
  /** With a time of its own for each event. */
  input: ExpandedInput
  migrated: Migrated
}

const FIRST_TIME = 1_700_000_000_000
/** An edge that shifts times a little must not give one event the time of another. */
const TIME_APART = 1009

export function migrateTimed(input: ExpandedInput, migrate: (input: EdgeInput) => Migrated): Timed {
  const items = input.items.map((event, seq) => ({ ...event, time: FIRST_TIME + seq * TIME_APART }))
  return { input: { ...input, items }, migrated: migrate({ ...input, items: copyJson(items) }) }
}

/** Nothing if there is no event to follow, or if none keeps its time. */
export function traceLineage({ input: { items: source, cut }, migrated }: Timed): Lineage | undefined {
  const byTime = groupBy(migrated.events, ({ time }) => time)
  const counterparts = source.map((event) => counterpartAmong(byTime.get(event.time) ?? [], event))
  const hasNewTimes = migrated.events.some(({ time }) => !source[(time - FIRST_TIME) / TIME_APART])
  if (source.length === 0 || (hasNewTimes && !counterparts.some(Boolean))) return undefined
  return { source, sourceCut: cut, migrated, counterparts }
}

/** The one that is most like the source event. The others were inserted beside it. */
function counterpartAmong(candidates: SessionEvent[], { type, data }: SessionEvent): SessionEvent | undefined {
  const keys = Object.keys(membersOf(data))
  const likeness = (candidate: SessionEvent): number =>
    (candidate.type === type ? keys.length + 1 : 0) + keys.filter((key) => key in membersOf(candidate.data)).length
  return candidates.toSorted((a, b) => likeness(b) - likeness(a))[0]
}

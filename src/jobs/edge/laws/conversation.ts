// The conversation survives: all of it is found in the result, in order, and what is spelled anew still counts.

import { differencesOf } from '../../../base/differences.ts'
import { shownName } from '../../../base/privacy/names.ts'
import { conversationDamage, describeDamage } from '../../../conversation/compare.ts'
import { type Damage, type DamageKind, type Doubt, isDeclared } from '../../../conversation/damage.ts'
import { leavesOf } from '../../../conversation/leaves.ts'
import type { SessionEvent } from '../../../formats/kernel/model.ts'
import { shownKeyPath } from '../../../formats/kernel/wording.ts'
import type { ExpandedInput } from '../cases/stage-run.ts'
import { migrateChanged } from '../cases/trial.ts'
import type { EdgeCode } from '../codes.ts'
import type { EdgeSubject } from '../subject/subject.ts'
import { type Law, NOT_JUDGED, type Violation, whenMigrated } from './law.ts'
import { ignoredNumbers, wrongImages } from './numbers.ts'

const CODES: Record<DamageKind, EdgeCode> = {
  lost: 'undeclared-loss',
  altered: 'content-altered',
  repeated: 'content-altered',
  moved: 'content-reordered',
  reordered: 'content-reordered',
  misdirected: 'visibility-changed',
  hidden: 'visibility-changed',
  revealed: 'visibility-changed',
}

/** In each log, so many doubts of one sort are tried at its start, and as many at its end. */
const TRIED_AT_EACH_END = 3
const SHOWN_AROUND = 30

export function conversationLaw(subject: EdgeSubject): Law {
  return {
    id: 'conversation',
    title: 'all that was said is found in the result, exactly, in order, and as visible as before',
    hint: "Carry the value over as it is. If the loss is meant, declare it with its reason under the edge's losses.",
    takesTalks: true,
    judge: whenMigrated((_migrated, testCase) => {
      const { timed } = testCase
      if (!timed) return NOT_JUDGED
      const { input, migrated } = timed
      const isOpen = ({ column }: Damage): boolean => !isDeclared(subject.settings.losses, column)
      const open = conversationDamage(input.items, migrated.events).filter(isOpen)
      const certain = open.filter(({ doubt }) => !doubt)
      // An id or a tag is often only the first sign of a message that is gone.
      let damage = certain.find(({ keyPath }) => keyPath.at(-1) === 'text') ?? certain[0]
      for (const each of damage ? [] : sample(open)) damage ??= tried(each, subject, input, migrated.events)
      // Our talks reach all that these two look for, and each look costs a migration.
      if (testCase.log.isTalk)
        damage ??= [...wrongImages(subject, timed), ...ignoredNumbers(subject, timed)].find(isOpen)
      return damage && violationOf(damage)
    }),
  }
}

function sample(doubts: Damage[]): Damage[] {
  const firstOfEachSort = (all: Damage[]): Damage[] => {
    const counts = new Map<string, number>()
    return all.filter(({ kind, column, before, doubt }) => {
      const sort = [kind, column, doubt?.hasCopy, String(before).length < 20 && !doubt?.hasCopy && before].join()
      counts.set(sort, (counts.get(sort) ?? 0) + 1)
      return (counts.get(sort) as number) <= TRIED_AT_EACH_END
    })
  }
  return [...new Set([...firstOfEachSort(doubts), ...firstOfEachSort(doubts.toReversed())])]
}

/** Settles a doubt by migrating the log again with one value changed. */
function tried(damage: Damage, subject: EdgeSubject, input: ExpandedInput, result: SessionEvent[]): Damage | undefined {
  const { trials, hasCopy } = damage.doubt as Doubt
  for (const trial of trials) {
    const { events, isRefused } = migrateChanged(subject, input, damage.event, trial)
    // A stage may find at its end that the change made the log unsound. What it gave until then still tells.
    if (isRefused && events.length < result.length) continue
    const differences = [...differencesOf(result, events, 'by-item')]
    if (differences.length === 0 && !hasCopy) return damage
    // Only a value that the log has nowhere else shows where this one went.
    if (trial !== trials[0]) continue
    const { before: written } = differences.find(({ after }) => after === trial.value) ?? {}
    if (typeof written !== 'string' || typeof damage.before !== 'string') continue
    const isOurs = leavesOf(input.items).some(({ value }) => value === written)
    if (!isOurs && damage.doubt?.isExact) return { ...damage, kind: 'altered', after: written }
  }
  return undefined
}

function violationOf(damage: Damage): Violation {
  const { kind, event, keyPath, before, after } = damage
  const values = keyPath.length > 0 && { expected: excerpt(before, after), observed: excerpt(after, before) }
  const place = { eventType: shownName(event.type), keyPath: shownKeyPath(keyPath) }
  return { code: CODES[kind], message: describeDamage(damage), ...place, ...values }
}

/** A long text is shown around the place where it departs from the other. */
function excerpt(value: unknown, other: unknown): string {
  if (typeof value !== 'string' || value.length <= SHOWN_AROUND * 2) return JSON.stringify(value) ?? 'nothing'
  let same = 0
  while (same < value.length && value[same] === String(other)[same]) same++
  const start = Math.max(same - SHOWN_AROUND, 0)
  return `${value.length} characters, from ${start} on: ${JSON.stringify(value.slice(start, same + SHOWN_AROUND))}`
}

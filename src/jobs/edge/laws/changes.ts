// What the edge does to each type of event, member by member. A loss that the config does not declare is a warning.

import { isDeepStrictEqual } from 'node:util'
import { isObject } from '../../../formats/kernel/json.ts'
import type { SessionEvent } from '../../../formats/kernel/model.ts'
import type { Lineage } from '../cases/lineage.ts'
import type { EdgeSubject } from '../subject/subject.ts'
import { type Violation, type Law, NOT_JUDGED } from './law.ts'

const WHOLE_EVENT = '(the event)'

type Kind = 'added' | 'changed' | 'removed'

interface EventTypeChange {
  kind: Kind
  /** With `[]` for any index. */
  path: string
  /** What was added, or what was there before. */
  value?: unknown
}

interface Tally extends Record<Kind | 'lost', Set<string>> {
  events: number
}

export function changesLaw({ settings }: EdgeSubject): Law {
  const tallies = new Map<string, Tally>()
  function record(type: string, changes: EventTypeChange[]): void {
    if (changes.length === 0) return
    const tally = tallies.get(type) ?? {
      events: 0,
      added: new Set(),
      changed: new Set(),
      removed: new Set(),
      lost: new Set(),
    }
    tallies.set(type, tally)
    tally.events++
    for (const { kind, path } of changes) tally[kind].add(path)
    for (const { path } of changes.filter((change) => isLoss(change, changes))) tally.lost.add(path)
  }
  return {
    id: 'changes',
    title: 'every member that the edge drops is declared',
    hint: "If the loss is meant, declare it with its reason under the edge's losses in the config.",
    judge({ lineage }) {
      if (!lineage) return NOT_JUDGED
      for (const [type, changes] of changesIn(lineage)) record(type, changes)
      return undefined
    },
    conclude() {
      const sorted = [...tallies].toSorted(([a], [b]) => (a < b ? -1 : 1))
      const declared = Object.keys(settings.losses ?? {})
      return {
        findings: sorted.flatMap(([type, { lost }]) => undeclared(type, [...lost].toSorted(), declared)),
        changes: sorted.map(([eventType, { events, added, changed, removed }]) => ({
          eventType,
          events,
          added: [...added].toSorted(),
          changed: [...changed].toSorted(),
          removed: [...removed].toSorted(),
        })),
      }
    },
  }
}

function* changesIn({
  source,
  migrated,
  counterparts,
}: Lineage): Generator<[type: string, changes: EventTypeChange[]]> {
  for (const [seq, event] of source.entries()) {
    const counterpart = counterparts[seq]
    yield [
      event.type,
      counterpart ? [...compare(unplaced(event), unplaced(counterpart), '')] : [{ kind: 'removed', path: WHOLE_EVENT }],
    ]
  }
  const kept = new Set(counterparts)
  for (const event of migrated.events)
    if (!kept.has(event)) yield [String(event.type), [{ kind: 'added', path: WHOLE_EVENT }]]
}

function unplaced({ seq: _seq, time: _time, ...members }: SessionEvent): object {
  return members
}

function* compare(before: unknown, after: unknown, path: string): Generator<EventTypeChange> {
  if (Array.isArray(before) && Array.isArray(after)) {
    if (after.length < before.length) yield { kind: 'removed', path: `${path}[]`, value: before }
    else if (after.length > before.length) yield { kind: 'added', path: `${path}[]`, value: after }
    else for (const [index, item] of before.entries()) yield* compare(item, after[index], `${path}[]`)
  } else if (isObject(before) && isObject(after)) {
    for (const key of new Set([...Object.keys(before), ...Object.keys(after)])) {
      const inner = path === '' ? key : `${path}.${key}`
      if (!Object.hasOwn(after, key)) yield { kind: 'removed', path: inner, value: before[key] }
      else if (!Object.hasOwn(before, key)) yield { kind: 'added', path: inner, value: after[key] }
      else yield* compare(before[key], after[key], inner)
    }
  } else if (!Object.is(before, after)) yield { kind: 'changed', path }
}

/** Only payloads count. A value that turns up within a new member of the same event has only moved. */
function isLoss({ kind, path, value }: EventTypeChange, all: readonly EventTypeChange[]): boolean {
  const isPayload = path === WHOLE_EVENT || path.startsWith('data')
  return kind === 'removed' && isPayload && !all.some((other) => other.kind === 'added' && holds(other.value, value, 3))
}

function holds(container: unknown, value: unknown, depth: number): boolean {
  if (isDeepStrictEqual(container, value)) return true
  const canHold = depth > 0 && typeof container === 'object' && container !== null
  return canHold && Object.values(container).some((member) => holds(member, value, depth - 1))
}

function undeclared(eventType: string, lost: string[], declared: string[]): Violation[] {
  const paths = lost.filter((path) => !declared.some((entry) => covers(entry, `${eventType} ${path}`)))
  if (paths.length === 0) return []
  const what = paths.includes(WHOLE_EVENT) ? `whole ${eventType} events` : `${paths.join(', ')} of ${eventType}`
  return [{ code: 'undeclared-loss', message: `the edge drops ${what}`, eventType }]
}

/** A declared member covers all that lies within it. */
function covers(entry: string, loss: string): boolean {
  return loss === entry || [' ', '.', '['].some((separator) => loss.startsWith(entry + separator))
}

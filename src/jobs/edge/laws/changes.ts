// What the edge does to each type of event, member by member. A loss that the config does not declare is a warning.

import { isDeepStrictEqual } from 'node:util'
import { ABSENT, differencesOf } from '../../../base/differences.ts'
import { shownName } from '../../../base/privacy/names.ts'
import type { SessionEvent } from '../../../formats/kernel/model.ts'
import type { KeyPath } from '../../../formats/kernel/refusal.ts'
import type { Lineage } from '../cases/lineage.ts'
import type { EdgeSubject } from '../subject/subject.ts'
import { type Violation, type Law, NOT_JUDGED } from './law.ts'

const WHOLE_EVENT = { path: '(the event)', shown: '(the event)', isPayload: true }

type Kind = 'added' | 'changed' | 'removed'

interface EventTypeChange {
  kind: Kind
  /** With `[]` for any index. */
  path: string
  /** The path as a report may show it. */
  shown: string
  isPayload: boolean
  /** What was added, or what was there before. */
  value?: unknown
}

interface Tally extends Record<Kind, Set<string>> {
  /** Each path, with how it is shown. */
  lost: Map<string, string>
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
      lost: new Map(),
    }
    tallies.set(type, tally)
    tally.events++
    for (const { kind, shown } of changes) tally[kind].add(shown)
    for (const { path, shown } of changes.filter((change) => isLoss(change, changes))) tally.lost.set(path, shown)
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
        findings: sorted.flatMap(([type, { lost }]) => undeclared(type, lost, declared)),
        changes: sorted.map(([eventType, { events, added, changed, removed }]) => ({
          eventType: shownName(eventType),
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
      counterpart ? compare(unplaced(event), unplaced(counterpart)) : [{ kind: 'removed', ...WHOLE_EVENT }],
    ]
  }
  const kept = new Set(counterparts)
  for (const event of migrated.events)
    if (!kept.has(event)) yield [String(event.type), [{ kind: 'added', ...WHOLE_EVENT }]]
}

function unplaced({ seq: _seq, time: _time, ...members }: SessionEvent): object {
  return members
}

function compare(source: object, migrated: object): EventTypeChange[] {
  return Array.from(differencesOf(source, migrated), ({ keyPath, before, after }) => {
    const areLists = Array.isArray(before) && Array.isArray(after)
    const keys = areLists ? [...keyPath, 0] : keyPath
    const place = { path: pathOf(keys, String), shown: pathOf(keys, shownName), isPayload: keys[0] === 'data' }
    if (after === ABSENT || (areLists && after.length < before.length))
      return { kind: 'removed', ...place, value: before }
    return before === ABSENT || areLists ? { kind: 'added', ...place, value: after } : { kind: 'changed', ...place }
  })
}

function pathOf(keys: KeyPath, spell: (key: string) => string): string {
  return keys.map((key, depth) => (typeof key === 'number' ? '[]' : `${depth > 0 ? '.' : ''}${spell(key)}`)).join('')
}

/** Only payloads count. A value that turns up within a new member of the same event has only moved. */
function isLoss({ kind, isPayload, value }: EventTypeChange, all: readonly EventTypeChange[]): boolean {
  return kind === 'removed' && isPayload && !all.some((other) => other.kind === 'added' && holds(other.value, value, 3))
}

function holds(container: unknown, value: unknown, depth: number): boolean {
  if (isDeepStrictEqual(container, value)) return true
  const canHold = depth > 0 && typeof container === 'object' && container !== null
  return canHold && Object.values(container).some((member) => holds(member, value, depth - 1))
}

function undeclared(type: string, lost: Map<string, string>, declared: string[]): Violation[] {
  const open = [...lost].filter(([path]) => !declared.some((entry) => covers(entry, `${type} ${path}`)))
  if (open.length === 0) return []
  const [eventType, paths] = [shownName(type), [...new Set(open.map(([, shown]) => shown))].toSorted()]
  const what = paths.includes(WHOLE_EVENT.shown) ? `whole ${eventType} events` : `${paths.join(', ')} of ${eventType}`
  return [{ code: 'undeclared-loss', message: `the edge drops ${what}`, eventType }]
}

/** A declared member covers all that lies within it. */
function covers(entry: string, loss: string): boolean {
  return loss === entry || [' ', '.', '['].some((separator) => loss.startsWith(entry + separator))
}

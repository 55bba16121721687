// What the edge does to each type of event, member by member, and what it was tried with.

import { ABSENT, differencesOf } from '../../../base/differences.ts'
import { shownName } from '../../../base/privacy/names.ts'
import { leavesOf } from '../../../conversation/leaves.ts'
import type { SessionEvent } from '../../../formats/kernel/model.ts'
import type { KeyPath } from '../../../formats/kernel/refusal.ts'
import { plural } from '../../../report/reporters/text.ts'
import type { Lineage } from '../cases/lineage.ts'
import type { EdgeSubject } from '../subject/subject.ts'
import { type Violation, type Law, NOT_JUDGED } from './law.ts'

const WHOLE_EVENT = '(the event)'

type Kind = 'added' | 'changed' | 'removed'
/** The path has `[]` for any index. */
type Change = [kind: Kind, path: string]

interface Tally extends Record<Kind, Set<string>> {
  /** The paths of the source's values, by their columns. */
  members: Map<string, string>
  given: number
  touched: number
  counts: Record<Kind, number>
}

export function changesLaw({ vocabulary }: EdgeSubject): Law {
  const tallies = new Map<string, Tally>()
  function tallyOf(type: string): Tally {
    const tally = tallies.get(type) ?? {
      given: 0,
      touched: 0,
      counts: { added: 0, changed: 0, removed: 0 },
      members: new Map(),
      added: new Set(),
      changed: new Set(),
      removed: new Set(),
    }
    tallies.set(type, tally)
    return tally
  }
  return {
    id: 'changes',
    title: 'what the edge was tried with, and what it changed, is listed',
    hint: 'Name fixtures that have the events which the edge is meant for.',
    takesTalks: true,
    judge({ lineage }) {
      if (!lineage) return NOT_JUDGED
      for (const { type } of lineage.source) tallyOf(type).given++
      for (const { event, column, keyPath } of leavesOf(lineage.source)) {
        const { members } = tallyOf(event.type)
        if (!members.has(column)) members.set(column, pathOf(keyPath))
      }
      for (const [type, changes] of changesIn(lineage)) {
        if (changes.length > 0) tallyOf(type).touched++
        for (const kind of new Set(changes.map(([each]) => each))) tallyOf(type).counts[kind]++
        for (const [kind, path] of changes) tallyOf(type)[kind].add(path)
      }
      return undefined
    },
    conclude() {
      const all = sorted(tallies.keys()).map((type) => ({ eventType: shownName(type), ...tallyOf(type) }))
      const tried = all.flatMap(({ eventType, given: events, members }) =>
        events > 0 ? { eventType, events, members: sorted(members.values()) } : [],
      )
      const changes = all.flatMap(({ eventType, touched: events, counts, added, changed, removed }) =>
        events > 0
          ? { eventType, events, counts, added: sorted(added), changed: sorted(changed), removed: sorted(removed) }
          : [],
      )
      const untried = sorted(vocabulary.source).filter((type) => !tallies.get(type)?.given)
      const findings: Violation[] = []
      if (changes.length === 0) {
        const message = `the edge changed no event of the ${plural(tried.length, 'type')} that it was given`
        findings.push({ code: 'nothing-changed', message })
      }
      if (untried.length > 0)
        findings.push({ code: 'types-not-tried', message: `no log had ${untried.map(shownName).join(', ')}` })
      return { findings, changes, coverage: tried }
    },
  }
}

function sorted(names: Iterable<string>): string[] {
  return [...new Set(names)].toSorted()
}

function* changesIn({ source, migrated, counterparts }: Lineage): Generator<[type: string, changes: Change[]]> {
  for (const [seq, event] of source.entries()) {
    const counterpart = counterparts[seq]
    yield [event.type, counterpart ? compare(unplaced(event), unplaced(counterpart)) : [['removed', WHOLE_EVENT]]]
  }
  const kept = new Set(counterparts)
  for (const event of migrated.events) if (!kept.has(event)) yield [String(event.type), [['added', WHOLE_EVENT]]]
}

function unplaced({ seq: _seq, time: _time, ...members }: SessionEvent): object {
  return members
}

function compare(source: object, migrated: object): Change[] {
  return Array.from(differencesOf(source, migrated), ({ keyPath, before, after }) => {
    const areLists = Array.isArray(before) && Array.isArray(after)
    const path = pathOf(areLists ? [...keyPath, 0] : keyPath)
    if (after === ABSENT || (areLists && after.length < before.length)) return ['removed', path]
    return [before === ABSENT || areLists ? 'added' : 'changed', path]
  })
}

function pathOf(keys: KeyPath): string {
  return keys
    .map((key, depth) => (typeof key === 'number' ? '[]' : `${depth > 0 ? '.' : ''}${shownName(key)}`))
    .join('')
}

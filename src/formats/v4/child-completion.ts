// At the end of a log, the edge to v4 holds the parent's entries against its children, and lists those that it lacks.

import type { ChildFact, JsonObject } from '../kernel/model.ts'
import type { Fault, Origin, RuleContext } from '../kernel/refusal.ts'
import { member } from '../unchecked.ts'
import { ChildEntries, RELEASED_ENTRY_FORMS } from './child-entries.ts'
import { describeChild, descriptorFault, entryFor, isComplete } from './child-facts.ts'
import { v4Fault } from './codes.ts'

export interface StoredEntry {
  data: unknown
  origin: Origin
}

/** Gives the entries to append, oldest child first. */
export function completeEntries(
  stored: StoredEntry[],
  children: readonly ChildFact[],
  context: RuleContext,
): JsonObject[] {
  const entries = new ChildEntries(RELEASED_ENTRY_FORMS)
  const origins = new Map<unknown, Origin>()
  for (const { data, origin } of stored) {
    const fault = entries.add(data)
    if (fault) context.refuse(fault, origin)
    origins.set(member(data, 'childId'), origin)
  }
  const added: JsonObject[] = []
  for (const child of children.toSorted(byAge)) {
    const [entry, listed] = [entryFor(child), entries.find(child.childId)]
    const fault = descriptorFault(child) ?? (listed && conflict(child, listed, entry))
    if (fault) context.refuse(fault, origins.get(child.childId))
    if (fault || listed) continue
    entries.add(entry)
    added.push(entry)
  }
  return added
}

function byAge(a: ChildFact, b: ChildFact): number {
  return a.childCreatedAt - b.childCreatedAt || Number(a.childId > b.childId) - Number(a.childId < b.childId)
}

function conflict(child: ChildFact, listed: JsonObject, entry: JsonObject): Fault | undefined {
  const compared = isComplete(entry) ? ['childCreatedAt', 'mode', 'label'] : ['childCreatedAt']
  const key = compared.find((name) => listed[name] !== entry[name])
  if (key === undefined) return undefined
  return v4Fault('child-conflict', `${describeChild(child)} conflicts with its parent catalog in ${key}`, ['data', key])
}

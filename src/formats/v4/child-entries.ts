// The `subagent/catalog` entries in which a parent lists its children.

import { isCount, isObject, membersOf } from '../kernel/json.ts'
import type { JsonObject } from '../kernel/model.ts'
import type { Fault } from '../kernel/refusal.ts'
import { describeValue } from '../kernel/wording.ts'
import { v4Fault } from './codes.ts'

/** What each version of a `subagent/catalog` entry allows. */
export type EntryForms = ReadonlyMap<unknown, { modes: readonly unknown[]; isName?: (name: unknown) => boolean }>

export const RELEASED_ENTRY_FORMS: EntryForms = new Map([
  [0, { modes: ['continuable', 'one-shot'] }],
  [1, { modes: ['continuable', 'one-shot', 'unknown'] }],
])

export function invalidEntryKey(entry: JsonObject, forms: EntryForms): string | undefined {
  const { version, childId, mode, label, name, childCreatedAt } = entry
  const form = forms.get(version)
  if (!form) return 'version'
  if (typeof childId !== 'string') return 'childId'
  if (!form.modes.includes(mode)) return 'mode'
  if (typeof label !== 'string' && (label !== undefined || mode === 'continuable')) return 'label'
  if (form.isName?.(name) === false) return 'name'
  return isCount(childCreatedAt) ? undefined : 'childCreatedAt'
}

/** The entries that a session holds itself. Start a new list at each seed marker: inherited entries are not judged. */
export class ChildEntries {
  private readonly forms: EntryForms
  private readonly byChild = new Map<unknown, JsonObject>()
  private readonly names = new Set<unknown>()

  constructor(forms: EntryForms) {
    this.forms = forms
  }

  find(childId: string): JsonObject | undefined {
    return this.byChild.get(childId)
  }

  add(data: unknown): Fault | undefined {
    const found = entryFault(data, this.forms)
    if (found || !isObject(data)) return found
    const isNamed = this.forms.get(data.version)?.isName !== undefined
    const key = this.byChild.has(data.childId) ? 'childId' : isNamed && this.names.has(data.name) && 'name'
    this.byChild.set(data.childId, data)
    if (isNamed) this.names.add(data.name)
    if (!key) return undefined
    return v4Fault('duplicate-child-entry', `an earlier entry has the ${key} ${describeValue(data[key])}`, [
      'data',
      key,
    ])
  }
}

export function entryFault(data: unknown, forms: EntryForms): Fault | undefined {
  const key = invalidEntryKey(membersOf(data), forms)
  return key ? v4Fault('invalid-child-entry', `the entry has no supported ${key}`, ['data', key]) : undefined
}

// Copies of JSON values with something changed.

import { isObject, membersOf } from '../../../formats/kernel/json.ts'
import type { KeyPath } from '../../../formats/kernel/refusal.ts'

/** The keys under which a message or a tool call has its id. */
export const ID_KEYS: ReadonlySet<unknown> = new Set(['id', 'callId', 'toolCallId'])

/** With `undefined`, the member is taken out. */
export function withValueAt<Root>(root: Root, [key, ...rest]: KeyPath, value: unknown): Root {
  if (key === undefined) return value as Root
  if (Array.isArray(root)) return root.with(Number(key), withValueAt(root[Number(key)], rest, value)) as Root
  const { [key]: old, ...others } = membersOf(root)
  const inner = withValueAt(old, rest, value)
  return (inner === undefined ? others : { ...membersOf(root), [key]: inner }) as Root
}

/** Gives `root` itself where no string changes. `key` is the nearest one above the string. */
export function mapStrings<Root>(root: Root, change: (text: string, key: string) => string, key = ''): Root {
  if (typeof root === 'string') return change(root, key) as Root
  if (Array.isArray(root)) {
    const items = root.map((item: unknown) => mapStrings(item, change, key))
    return items.every((item, index) => item === root[index]) ? root : (items as Root)
  }
  if (!isObject(root)) return root
  const entries = Object.entries(root).map(([name, value]) => [name, mapStrings(value, change, name)] as const)
  return entries.every(([name, value]) => value === root[name]) ? root : (Object.fromEntries(entries) as Root)
}

export function startsWith(keyPath: KeyPath, start: KeyPath): boolean {
  return start.every((key, index) => key === keyPath[index])
}

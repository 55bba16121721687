// A log of any shape as a flat list of its values.

import type { SessionEvent } from '../formats/kernel/model.ts'
import type { KeyPath } from '../formats/kernel/refusal.ts'

export interface Leaf {
  event: SessionEvent
  /** The position of the event in its log. */
  index: number
  keyPath: KeyPath
  /** The nearest key above the value. */
  key: string
  /** The type and the path, with `[]` for any index, as in `todo/write data.todos[].content`. */
  column: string
  /** A scalar, or an empty list or object. */
  value: unknown
}

/** Deeper values are no conversation, and a cycle has to end. */
const DEEPEST = 200

/** `unpack` may give what a text encodes, whose values are then listed after it. */
export function leavesOf(events: readonly SessionEvent[], unpack?: (text: string) => unknown): Leaf[] {
  const leaves: Leaf[] = []
  for (const [index, event] of events.entries()) {
    const walk = (value: unknown, keyPath: KeyPath, key: string, column: string): void => {
      const keys = typeof value === 'object' && value !== null && keyPath.length < DEEPEST ? Object.keys(value) : []
      if (keys.length === 0) leaves.push({ event, index, keyPath, key, column, value })
      else if (Array.isArray(value)) value.forEach((item, at) => walk(item, [...keyPath, at], key, `${column}[]`))
      else
        for (const name of keys) walk(Reflect.get(value as object, name), [...keyPath, name], name, `${column}.${name}`)
      const unpacked = typeof value === 'string' && unpack?.(value)
      if (unpacked) walk(unpacked, keyPath, key, `${column}()`)
    }
    for (const [key, value] of Object.entries(event)) {
      if (!PLACING.has(key)) walk(value, [key], key, `${String(event.type)} ${key}`)
    }
  }
  return leaves
}

const PLACING = new Set(['type', 'seq', 'time', 'sourceEventSeqs', 'surfaceOp', 'ignorable'])

export function valueAt(root: unknown, keyPath: KeyPath): unknown {
  return keyPath.reduce((value, key) => Reflect.get(Object(value), key) as unknown, root)
}

/** How many keys two paths share at their start. */
export function sharedDepth(one: KeyPath, other: KeyPath): number {
  const depth = one.findIndex((key, at) => key !== other[at])
  return depth < 0 ? one.length : depth
}

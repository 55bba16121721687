// Reading payloads that no rule has vouched for.

import { isObject } from './kernel/json.ts'
import type { JsonObject } from './kernel/model.ts'

export function isText(value: unknown): value is string {
  return typeof value === 'string' && value !== ''
}

/** A member of any value, or nothing. */
export function member(value: unknown, key: string | number): unknown {
  return (value as JsonObject | null | undefined)?.[key]
}

/** The only item of a list of one. */
export function soleItem(value: unknown): unknown {
  return Array.isArray(value) && value.length === 1 ? value[0] : undefined
}

/** Deep equality in any key order, under which `0` equals `-0`. */
export function sameJson(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, i) => sameJson(item, b[i]))
  if (!isObject(a) || !isObject(b)) return a === b
  const keys = Object.keys(a)
  return keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && sameJson(a[key], b[key]))
}

/** Up to v3 DSH looks types up in a plain object, and so takes a name such as `constructor` for a known one. */
export function isInheritedName(type: string): boolean {
  return typeof type === 'string' && type in Object.prototype
}

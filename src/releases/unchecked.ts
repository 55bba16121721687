// Reading payloads that no rule has vouched for.

import { isObject } from '../format/json.ts'
import type { JsonObject } from '../format/model.ts'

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

/** The seq that ends an id such as `interrupted-tool-result-<call>-12`. */
export function seqAfter(prefix: string, id: unknown): number | undefined {
  if (typeof id !== 'string' || !id.startsWith(prefix)) return undefined
  const suffix = id.slice(prefix.length)
  return /^(0|[1-9]\d*)$/.test(suffix) && Number.isSafeInteger(Number(suffix)) ? Number(suffix) : undefined
}

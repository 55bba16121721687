// JSON values as DSH's formats see them: objects, counts, and what survives being written and read again.

import type { JsonObject } from './model.ts'

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/** A safe integer other than `-0`, which JSON would write as `0`. */
export function isInteger(value: unknown): value is number {
  return Number.isSafeInteger(value) && !Object.is(value, -0)
}

export function isCount(value: unknown): value is number {
  return isInteger(value) && value >= 0
}

const NO_MEMBERS: JsonObject = Object.freeze({})

/** The members of a value that may be no object, for reading an event that has been refused already. */
export function membersOf(value: unknown): JsonObject {
  return isObject(value) ? value : NO_MEMBERS
}

/** Without making a list of the keys. */
export function countMembers(value: object): number {
  let count = 0
  for (const _ in value) count++
  return count
}

/** The items of a value that may be no array. */
export function itemsOf(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : []
}

/** Deeper values are left to the copy, which is slower but needs no stack and notices a cycle. */
const DEEPEST_RECURSION = 32

/** Whether `JSON.stringify` and `JSON.parse` would give the same value back. Any depth is fine. */
export function isLosslessJson(value: unknown): boolean {
  return isLosslessAt(value, 0)
}

function isLosslessAt(value: unknown, depth: number): boolean {
  if (isLosslessScalar(value)) return true
  if (depth === DEEPEST_RECURSION) return snapshotJson(value) !== undefined
  if (!plainKeys(value)) return false
  for (const member of Object.values(value as object)) if (!isLosslessAt(member, depth + 1)) return false
  return true
}

interface Copying {
  source: JsonObject
  copy: JsonObject
  keys: string[]
  next: number
}

/** A deep, frozen copy that reads each member once, or `undefined` for a value that JSON would lose or change. */
export function snapshotJson<Value>(value: Value): Value | undefined {
  if (isLosslessScalar(value)) return value
  const root = startCopy(value)
  if (!root) return undefined
  const stack = [root]
  let ancestors: Set<unknown> | undefined
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const key = top.keys[top.next++]
    if (key === undefined) {
      Object.freeze(top.copy)
      ancestors?.delete(top.source)
      stack.pop()
      continue
    }
    const member = top.source[key]
    if (isLosslessScalar(member)) {
      define(top.copy, key, member)
      continue
    }
    ancestors ??= new Set([value])
    const inner = ancestors.has(member) ? undefined : startCopy(member)
    if (!inner) return undefined
    define(top.copy, key, inner.copy)
    ancestors.add(member)
    stack.push(inner)
  }
  return root.copy as Value
}

function startCopy(source: unknown): Copying | undefined {
  const keys = plainKeys(source)
  return keys && { source: source as JsonObject, copy: (Array.isArray(source) ? [] : {}) as JsonObject, keys, next: 0 }
}

function isLosslessScalar(value: unknown): boolean {
  if (typeof value === 'number') return Number.isFinite(value) && !Object.is(value, -0)
  return value === null || typeof value === 'string' || typeof value === 'boolean'
}

/** The keys of a plain array or object of any realm, provided that JSON would write all of them and nothing else. */
function plainKeys(value: unknown): string[] | undefined {
  if (typeof value !== 'object') return undefined
  const keys = Object.keys(value as object)
  const hidden = Object.getOwnPropertyNames(value).length + Object.getOwnPropertySymbols(value).length - keys.length
  const prototype: unknown = Object.getPrototypeOf(value)
  if (!Array.isArray(value)) return hidden === 0 && (prototype === null || isRoot(prototype)) ? keys : undefined
  const dense = keys.length === value.length && (keys.length === 0 || keys.at(-1) === String(keys.length - 1))
  // `Array.prototype` is itself an array, and the prototype of a subclass is not.
  return hidden === 1 && dense && Array.isArray(prototype) ? keys : undefined
}

/** Whether this is `Object.prototype`, here or in another realm. */
function isRoot(prototype: unknown): boolean {
  return (
    prototype === Object.prototype ||
    (Object.getPrototypeOf(prototype) === null && Object.hasOwn(prototype as object, 'isPrototypeOf'))
  )
}

function define(target: JsonObject, key: string, value: unknown): void {
  if (key === '__proto__') Object.defineProperty(target, key, { value, enumerable: true })
  else target[key] = value
}

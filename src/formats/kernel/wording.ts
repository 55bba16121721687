// How refusals name keys and values. Logs are private conversations, so only what looks like an identifier is quoted.

import { shownName } from '../../base/privacy/names.ts'
import type { KeyPath } from './refusal.ts'

const PLAIN_KEY = /^[\w$-]{1,100}$/
const IDENTIFIER = /^[\w@./:{}|#+=~-]{0,100}$/

/** `data.content[0].type`. Give `show` for keys that are not from a log, such as a config's. */
export function formatKeyPath(keyPath: KeyPath, show: (key: string) => string = shownName): string {
  const step = (key: string | number): string =>
    typeof key === 'number' ? `[${key}]` : PLAIN_KEY.test(key) ? `.${show(key)}` : `[${JSON.stringify(show(key))}]`
  return keyPath.map(step).join('').replace(/^\./, '')
}

export function shownKeyPath(keyPath: KeyPath): KeyPath {
  return keyPath.map((key) => (typeof key === 'number' ? key : shownName(key)))
}

/** Quotes a key, a type or a kind. One that is no name gives `"…"`. */
export function quoteName(name: string): string {
  return JSON.stringify(shownName(name))
}

/** Says what a value is without giving away any string. */
export function describeKind(value: unknown): string {
  if (typeof value === 'string') return value === '' ? 'an empty string' : 'a string'
  if (Array.isArray(value)) return value.length === 0 ? 'an empty array' : 'an array'
  if (typeof value === 'object' && value !== null) return 'an object'
  if (value === undefined) return 'absent'
  return Object.is(value, -0) ? '-0' : String(value as number)
}

/** For a place that should hold an identifier or one of a few words. */
export function describeValue(value: unknown): string {
  return typeof value === 'string' && IDENTIFIER.test(value) ? quoteName(value) : describeKind(value)
}

/** `call "c1"` or `turn 3`. A value that can name nothing gives `a call whose id is absent`. */
export function identify(noun: string, value: unknown, label: 'id' | 'number' = 'id'): string {
  const isQuotable = typeof value === 'string' && IDENTIFIER.test(value)
  if (isQuotable || typeof value === 'number') return `${noun} ${describeValue(value)}`
  return `a ${noun} whose ${label} is ${typeof value === 'string' ? 'free text' : describeKind(value)}`
}

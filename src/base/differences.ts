// The one walk that finds where two JSON values differ.

import { digestOf } from './digest.ts'
import { shownName } from './privacy/names.ts'

/** The side of a difference that has no such member or item. */
export const ABSENT = Symbol('absent')

export interface JsonDifference {
  keyPath: readonly (string | number)[]
  before: unknown
  after: unknown
}

/**
 * Every difference, in the order of `before`. Key order and prototypes do not count, and any depth is fine.
 *
 * @param unevenLists Whether two lists of different lengths are one difference, or are compared item by item.
 */
export function* differencesOf(
  before: unknown,
  after: unknown,
  unevenLists: 'whole' | 'by-item' = 'whole',
): Generator<JsonDifference> {
  const keyPath: (string | number)[] = []
  const open: { before: object; after: object; keys: Iterator<string | number, undefined> }[] = []
  for (;;) {
    if (!Object.is(before, after)) {
      const keys = keysToCompare(before, after, unevenLists)
      if (keys) open.push({ before: before as object, after: after as object, keys })
      else yield { keyPath: [...keyPath], before, after }
    }
    let key: string | number | undefined
    while (open.length > 0 && (key = open.at(-1)!.keys.next().value) === undefined) open.pop()
    const parent = open.at(-1)
    if (!parent || key === undefined) return
    keyPath.length = open.length - 1
    keyPath.push(key)
    before = memberOf(parent.before, key)
    after = memberOf(parent.after, key)
  }
}

function keysToCompare(
  before: unknown,
  after: unknown,
  unevenLists: string,
): Iterator<string | number, undefined> | undefined {
  if (isRecord(before) && isRecord(after)) return new Set([...Object.keys(before), ...Object.keys(after)]).values()
  if (!Array.isArray(before) || !Array.isArray(after)) return undefined
  if (before.length !== after.length && unevenLists === 'whole') return undefined
  return (before.length < after.length ? after : before).keys()
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === '[object Object]'
}

function memberOf(parent: object, key: string | number): unknown {
  return Object.hasOwn(parent, key) ? (parent as Record<string, unknown>)[key] : ABSENT
}

/** Above this a number may be a time, a size or an inode. A fraction is no count either. */
const LARGEST_COUNT = 1000

/**
 * A digest of all the differences: the place of each, and what became of the value there. Text and large numbers stay
 * out of it, since times, ids and paths change from run to run, and a short secret could be guessed from its digest.
 */
export function digestOfDifferences(before: unknown, after: unknown): string {
  const lines = Array.from(differencesOf(before, after, 'by-item'), (found) =>
    JSON.stringify([found.keyPath.map((key) => shownName(String(key))), changeOf(found)]),
  )
  return digestOf(lines.toSorted())
}

function changeOf({ before, after }: JsonDifference): string {
  const isCut = typeof before === 'string' && typeof after === 'string' && before.startsWith(after)
  return isCut ? `cut to ${after.length}` : `${outlineOf(before)} to ${outlineOf(after)}`
}

function outlineOf(value: unknown): string {
  if (value === ABSENT) return 'absent'
  if (Array.isArray(value)) return `list of ${value.length}`
  if (Number.isInteger(value) && Math.abs(value as number) <= LARGEST_COUNT) return String(value)
  return value === null || typeof value === 'boolean' ? String(value) : typeof value
}

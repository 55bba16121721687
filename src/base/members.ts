// Members that nothing reads. A misspelt one would be ignored in silence, and with it all that it was meant to switch on.

import { CannotRunError } from './job.ts'

interface Known {
  readonly [name: string]: true | Known
}

/** Every member of `Shape`: `true`, or the members that its value (or each item of it) may have in turn. */
export type Members<Shape> = Record<keyof Shape, true | Known>

/** `what` opens the message, as in "The adapter a.ts". */
export function refuseUnknown(value: unknown, known: Known, what: string): void {
  const faults = unknownMembers(value, known)
  if (faults.length > 0) throw new CannotRunError([`${what} is not valid:`, ...faults].join('\n  '))
}

/**
 * One line for each. A name that starts with `_` is private. An object that is `open`, as every instance of a class is,
 * may have any other member too, unless that looks like one which it lacks.
 */
export function unknownMembers(value: unknown, known: Known, { open = false, path = '' } = {}): string[] {
  if (typeof value !== 'object' || value === null) return []
  if (Array.isArray(value))
    return value.flatMap((item, index) => unknownMembers(item, known, { path: `${path}[${index}]` }))
  const names = Object.keys(known)
  return namesOf(value).flatMap((name) => {
    const at = path ? `${path}.${name}` : name
    if (Object.hasOwn(known, name)) {
      const below = known[name]!
      return below === true ? [] : unknownMembers(Reflect.get(value, name), below, { path: at })
    }
    if (name.startsWith('_')) return []
    const isOpen = open || !isPlain(value)
    const meant = nearest(name, isOpen ? names.filter((each) => !(each in value)) : names)
    if (meant) return [`${at}: unknown. Did you mean ${meant}?`]
    return isOpen ? [] : [`${at}: unknown. Use one of ${names.join(', ')}, or start a name of your own with _.`]
  })
}

/** The name that `name` is most likely a slip for, if any is close. */
export function nearest(name: string, names: readonly string[]): string | undefined {
  const bare = (text: string) => text.toLowerCase().replaceAll(/[_-]/g, '')
  const close = names
    .map((each) => ({ each, edits: editsBetween(bare(name), bare(each)) }))
    .filter(({ each, edits }) => edits <= (each.length > 5 ? 2 : 1))
  return close.toSorted((a, b) => a.edits - b.edits)[0]?.each
}

/** A copy that can be spread: the `known` members of a class instance, whose methods still run on that instance. */
export function spreadable<Value extends object>(value: Value, known: Known): Value {
  if (isPlain(value)) return value
  const members = Object.keys(known).flatMap((name) => {
    const member: unknown = Reflect.get(value, name)
    const isMethod = typeof member === 'function' && !Object.hasOwn(value, name)
    return member === undefined ? [] : [[name, isMethod ? member.bind(value) : member]]
  })
  return Object.fromEntries(members) as Value
}

function isPlain(value: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(value)
  return prototype === null || Object.getPrototypeOf(prototype) === null
}

/** With those that it inherits, such as the methods of its class. */
function namesOf(value: object): string[] {
  const own = Object.getOwnPropertyNames(value).filter((name) => name !== 'constructor')
  return isPlain(value) ? own : [...new Set([...own, ...namesOf(Object.getPrototypeOf(value) as object)])]
}

/** Letters added, dropped, replaced, or swapped with a neighbour. */
function editsBetween(a: string, b: string): number {
  const rows: number[][] = []
  for (let i = 0; i <= a.length; i++) {
    const row = (rows[i] = [i])
    for (let j = 1; j <= b.length; j++) {
      const above = rows[i - 1]
      const swapped = i > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? rows[i - 2]![j - 2]! + 1 : Infinity
      row[j] = above
        ? Math.min(above[j]! + 1, row[j - 1]! + 1, above[j - 1]! + Number(a[i - 1] !== b[j - 1]), swapped)
        : j
    }
  }
  return rows[a.length]![b.length]!
}

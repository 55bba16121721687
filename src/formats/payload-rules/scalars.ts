// Rules for single values.

import { isCount, isInteger, isLosslessJson, isObject } from '../kernel/json.ts'
import { describeKind, describeValue } from '../kernel/wording.ts'
import { type Flaw, flaw, type Rule } from './rule.ts'

export function mustBe(expected: string, value: unknown): Flaw[] {
  return flaw('invalid-value', `must be ${expected}, but is ${describeKind(value)}`)
}

export const anything: Rule = () => undefined

export const object: Rule = (value) => (isObject(value) ? undefined : mustBe('an object', value))

export const array: Rule = (value) => (Array.isArray(value) ? undefined : mustBe('an array', value))

export const boolean: Rule = (value) => (typeof value === 'boolean' ? undefined : mustBe('true or false', value))

export const string: Rule = (value) => (typeof value === 'string' ? undefined : mustBe('a string', value))

/** A string that is not empty. */
export const name: Rule = (value) =>
  typeof value === 'string' && value !== '' ? undefined : mustBe('a non-empty string', value)

export const integer: Rule = (value) => (isInteger(value) ? undefined : mustBe('a safe integer', value))

export const count: Rule = (value) => (isCount(value) ? undefined : mustBe('a whole number from 0', value))

export const positive = wholeNumber(1)

export const countOrNull: Rule = (value, seq) => (value === null ? undefined : count(value, seq))

/** The seq of an event before this one. */
export const earlier: Rule = (value, seq) =>
  count(value, seq) ??
  ((value as number) < seq
    ? undefined
    : flaw('reference-not-earlier', `must name an earlier event, but is ${value as number}`))

/** Never inspected, but it must survive being written again. */
export const opaque: Rule = (value) =>
  isLosslessJson(value) ? undefined : flaw('invalid-value', 'holds a value that JSON would change, such as -0 or 1e999')

export function wholeNumber(least: number, most = Infinity): Rule {
  const expected = `a whole number from ${least}${most === Infinity ? '' : ` to ${most}`}`
  return (value) => (isInteger(value) && value >= least && value <= most ? undefined : mustBe(expected, value))
}

/** A finite number other than `-0`, within the bounds that `expected` puts in words. */
export function number(expected = 'a finite number', isWithin: (value: number) => boolean = () => true): Rule {
  return (value) =>
    Number.isFinite(value) && !Object.is(value, -0) && isWithin(value as number) ? undefined : mustBe(expected, value)
}

export function oneOf(...allowed: readonly (string | number | boolean)[]): Rule {
  return (value) => {
    if (allowed.includes(value as string)) return undefined
    const choices = allowed.map((each) => JSON.stringify(each)).join(', ')
    const expected = allowed.length > 1 ? `one of ${choices}` : choices
    return flaw('invalid-value', `must be ${expected}, but is ${describeValue(value)}`)
  }
}

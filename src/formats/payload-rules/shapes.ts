// Rules for objects and lists, written as the shapes themselves.

import { isObject } from '../kernel/json.ts'
import type { JsonObject } from '../kernel/model.ts'
import { quoteName } from '../kernel/wording.ts'
import { addFlaws, type Flaw, flaw, type Flaws, type Rule } from './rule.ts'
import { anything, count, integer, mustBe, name, oneOf, string } from './scalars.ts'

/** In a shape, the key of the rules that compare its members. They run in order, once each member is sound. */
export const ALSO = Symbol('also')

/** An object with these members and no others. A key that ends in `?` is optional. */
export interface Shape {
  readonly [key: string]: Spec
  readonly [ALSO]?: readonly Rule<JsonObject>[]
}

export type Spec = Rule | Shape

/** One mistake repeated along a list is not worth more findings than this. */
const MOST_FLAWS_IN_LIST = 10

export function compile(spec: Spec): Rule {
  return typeof spec === 'function' ? spec : objectRule(spec, true)
}

/** Like a shape, but other members are allowed. */
export function open(shape: Shape): Rule {
  return objectRule(shape, false)
}

interface Member {
  rule: Rule
  isRequired: boolean
}

const REMEMBERED_POSITIONS = 16

/** A writer keeps its key order, so the key last seen at a position is nearly always the one there now. */
class Members {
  readonly required: string[] = []
  private readonly byKey = new Map<string, Member>()
  private readonly lastKeys: string[] = Array(REMEMBERED_POSITIONS).fill('')
  private readonly lastFound: (Member | undefined)[] = Array(REMEMBERED_POSITIONS).fill(undefined)

  constructor(shape: Shape) {
    for (const [written, spec] of Object.entries(shape)) {
      const isRequired = !written.endsWith('?')
      if (isRequired) this.required.push(written)
      this.byKey.set(isRequired ? written : written.slice(0, -1), { rule: compile(spec), isRequired })
    }
  }

  find(key: string, position: number): Member | undefined {
    const slot = position & (REMEMBERED_POSITIONS - 1)
    if (this.lastKeys[slot] !== key) {
      this.lastKeys[slot] = key
      this.lastFound[slot] = this.byKey.get(key)
    }
    return this.lastFound[slot]
  }
}

function objectRule(shape: Shape, isExact: boolean): Rule {
  // Made on first use, since a run meets few of the hundreds of shapes.
  let made: Members | undefined
  const comparisons = shape[ALSO]
  return (value, seq) => {
    if (!isObject(value)) return mustBe('an object', value)
    const members = (made ??= new Members(shape))
    const { required } = members
    let flaws: Flaws
    let unexpected: string[] | undefined
    let requiredSeen = 0
    let position = 0
    for (const key in value) {
      const member = members.find(key, position++)
      if (member === undefined) {
        if (isExact) (unexpected ??= []).push(key)
        continue
      }
      const item = value[key]
      if (member.isRequired) requiredSeen++
      else if (item === undefined) continue
      const found = apply(member.rule, item, seq)
      if (found) flaws = addFlaws(flaws, key, found)
    }
    if (requiredSeen < required.length) flaws = [missingFlaw(required, value), ...(flaws ?? [])]
    if (comparisons) flaws ??= firstFlaws(comparisons, value, seq)
    return unexpected
      ? [keysFlaw('unexpected-member', 'is not an allowed member', unexpected), ...(flaws ?? [])]
      : flaws
  }
}

/** Calls the commonest rules by name, because the engine inlines a call only where it always has one target. */
function apply(rule: Rule, value: unknown, seq: number): Flaws {
  if (rule === anything) return undefined
  if (rule === count) return count(value, seq)
  if (rule === string) return string(value, seq)
  if (rule === name) return name(value, seq)
  if (rule === integer) return integer(value, seq)
  return rule(value, seq)
}

function missingFlaw(required: string[], value: JsonObject): Flaw {
  const missing = required.filter((key) => !Object.hasOwn(value, key))
  return keysFlaw('missing-member', 'is missing', missing)
}

function keysFlaw(code: Flaw['code'], problem: string, [first, ...others]: string[]): Flaw {
  const named = others.slice(0, MOST_FLAWS_IN_LIST).map(quoteName).join(', ')
  const more = others.length > MOST_FLAWS_IN_LIST ? ` and ${others.length - MOST_FLAWS_IN_LIST} more` : ''
  return { code, keyPath: [first as string], problem: named ? `${problem} (likewise ${named}${more})` : problem }
}

function firstFlaws<Value>(rules: readonly Rule<Value>[], value: Value, seq: number): Flaws {
  for (const rule of rules) {
    const found = rule(value, seq)
    if (found) return found
  }
  return undefined
}

/** `also` are rules on the list as a whole. They run once each item is sound. */
export function list<Item = unknown>(spec: Spec, ...also: Rule<Item[]>[]): Rule {
  const rule = compile(spec)
  return (value, seq) => {
    if (!Array.isArray(value)) return mustBe('an array', value)
    let flaws: Flaws
    for (let index = 0; index < value.length; index++) {
      const found = rule(value[index], seq)
      if (found) flaws = addFlaws(flaws, index, found)
      if (flaws && flaws.length >= MOST_FLAWS_IN_LIST) break
    }
    return flaws ?? firstFlaws(also, value as Item[], seq)
  }
}

export const nonEmpty: Rule<unknown[]> = (items) =>
  items.length > 0 ? undefined : flaw('invalid-value', 'must not be empty')

export const single: Rule<unknown[]> = ({ length }) =>
  length === 1 ? undefined : flaw('invalid-value', `must have exactly one item, but has ${length}`)

export function distinct<Item>(identify: (item: Item) => unknown = (item) => item): Rule<Item[]> {
  return (items) => {
    const seen = new Set<unknown>()
    const index = items.findIndex((item) => seen.size === seen.add(identify(item)).size)
    return index < 0 ? undefined : flaw('invalid-value', 'repeats an earlier item', index)
  }
}

/**
 * An object whose member `key` selects its shape. For any other value of that member, `otherwise` judges the value and
 * the rest of the object is not inspected. Without it there is no other value.
 */
export function variants(key: string, cases: Readonly<Record<string, Shape>>, otherwise?: Rule): Rule {
  const rules = new Map<unknown, Rule>(
    Object.entries(cases).map(([tag, shape]) => [tag, compile({ [key]: anything, ...shape })]),
  )
  const other = open({ [key]: otherwise ?? oneOf(...Object.keys(cases)) })
  return (value, seq) => ((isObject(value) && rules.get(value[key])) || other)(value, seq)
}

/** For `ALSO`: `problem` is said of the member `key` unless the object satisfies `holds`. */
export function agree<Value = JsonObject>(
  key: string,
  problem: string,
  holds: (value: Value) => boolean,
): Rule<JsonObject> {
  return (value) => (holds(value as Value) ? undefined : flaw('inconsistent-members', problem, key))
}

/** For `ALSO`: the member `key` is there exactly when the member `other` is `expected`, and then satisfies `spec`. */
export function exactlyWhen(key: string, other: string, expected: string, spec: Spec = anything): Rule<JsonObject> {
  const rule = open({ [key]: spec })
  const absent = onlyWhen(key, other, expected)
  return (value, seq) => (value[other] === expected ? rule : absent)(value, seq)
}

/** For `ALSO`: the member `key` is absent unless the member `other` is `expected`. */
export function onlyWhen(key: string, other: string, expected: string): Rule<JsonObject> {
  return (value) =>
    value[key] === undefined || value[other] === expected
      ? undefined
      : flaw('unexpected-member', `is allowed only when ${other} is "${expected}"`, key)
}

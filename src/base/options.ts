// Refuses options that a function would otherwise ignore or misread. It loads no library, so any export may use it.

import { CannotRunError, type JobOptions } from './job.ts'
import { nearest } from './members.ts'
import { isTargetOption, TARGET_FORMS, type TargetOption } from './target.ts'

/** What is wrong with a value that is not `undefined`, as sentences that start with `name`. */
export interface OptionRule<Value> {
  (value: unknown, name: string): string[]
  isRequired?: true
  /** Never set. It makes the compiler refuse a rule that would not take every value of the option's type. */
  takes?: (value: Value) => void
}

/** A rule for each option and for no other, so that a change to the type does not compile until it is listed. */
export type OptionRules<Options> = {
  [Name in keyof Required<Options>]: OptionRule<Exclude<Options[Name], undefined>> &
    (undefined extends Options[Name] ? unknown : { isRequired: true })
}

export function rule<Value>(expected: string, holds: (value: unknown) => boolean): OptionRule<Value> {
  return (value, name) => (holds(value) ? [] : [`${name} must be ${expected}`])
}

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

export const anything: OptionRule<unknown> = () => []
export const text = rule<string>('a string', (value) => typeof value === 'string')
export const flag = rule<boolean>('true or false', (value) => typeof value === 'boolean')
export const callback = rule<Function>('a function', (value) => typeof value === 'function')
export const anyObject = rule<object>('an object', isObject)
export const texts = rule<readonly string[]>(
  'an array of strings',
  (value) => Array.isArray(value) && value.every((each) => typeof each === 'string'),
)
/** `Infinity` lifts a limit. */
export const amount = rule<number>('a number, 1 or more', (value) => typeof value === 'number' && value >= 1)
export const targetOption = rule<TargetOption>(TARGET_FORMS, isTargetOption)

export function whole(minimum = -Infinity): OptionRule<number> {
  const expected = minimum === -Infinity ? 'a whole number' : `a whole number, ${minimum} or more`
  return rule(expected, (value) => Number.isSafeInteger(value) && (value as number) >= minimum)
}

export function oneOf<const Value extends string>(...values: Value[]): OptionRule<Value> {
  return rule(values.map((value) => `"${value}"`).join(' or '), (value) => values.includes(value as Value))
}

export function either<A, B>(a: OptionRule<A>, b: OptionRule<B>): OptionRule<A | B> {
  return (value, name) => {
    const [first, second] = [a(value, name), b(value, name)]
    if (first.length === 0 || second.length === 0) return []
    return isObject(value) ? second : [`${first[0]}, or${second[0]!.slice(`${name} must be`.length)}`]
  }
}

export function required<Value>(inner: OptionRule<Value>): OptionRule<Value> & { isRequired: true } {
  return Object.assign((value: unknown, name: string) => inner(value, name), { isRequired: true as const })
}

export function group<Options>(rules: OptionRules<Options>): OptionRule<Options> {
  const known = new Map(Object.entries<OptionRule<never>>(rules))
  return (value, name) => {
    if (!isObject(value)) return anyObject(value, name)
    const unknown = Object.keys(value).filter((key) => !known.has(key))
    const faults = [...known].flatMap(([key, each]) => {
      if (value[key] !== undefined) return each(value[key], `${name}.${key}`)
      return each.isRequired ? `${name}.${key} is missing` : []
    })
    const advice = (key: string) => {
      const meant = nearest(key, [...known.keys()])
      return meant ? `Did you mean ${meant}?` : `The choices are ${[...known.keys()].join(', ')}.`
    }
    return [...unknown.map((key) => `there is no ${name}.${key} (${advice(key)})`), ...faults]
  }
}

/** Throws `CannotRunError`, which names `caller` and every fault. */
export function checkOptions<Options>(
  caller: string,
  rules: NoInfer<OptionRules<Options>>,
  options: Options | undefined,
): void {
  const faults = group(rules)(options === undefined ? {} : options, 'options')
  if (faults.length > 0) throw new CannotRunError(`${caller}: ${faults.join('; ')}.`)
}

type Shard = NonNullable<JobOptions['shard']>

const shardMembers = group<Shard>({ index: required(whole(1)), count: required(whole(1)), mayBeEmpty: flag })

export const JOB_OPTIONS: OptionRules<JobOptions> = {
  cwd: text,
  only: texts,
  shard(value, name) {
    const faults = shardMembers(value, name)
    const isPastEnd = faults.length === 0 && (value as Shard).index > (value as Shard).count
    return isPastEnd ? [`${name}.index must not be more than its count`] : faults
  },
  jobs: whole(1),
  seed: whole(),
  signal: rule('an AbortSignal', (value) => isObject(value) && typeof value.throwIfAborted === 'function'),
  onProgress: callback,
}

export const limits = group<{ maxLineBytes?: number; maxNesting?: number; maxFrameBytes?: number }>({
  maxLineBytes: amount,
  maxNesting: amount,
  maxFrameBytes: amount,
})

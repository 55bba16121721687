// Single faults, for the whole-log rules, which blame each event once.

import type { Fault, KeyPath } from '../kernel/refusal.ts'
import { faultsIn, type Rule } from './rule.ts'
import { mustBe } from './scalars.ts'

/** `expected` completes "must be". */
export function invalidMember(keyPath: KeyPath, expected: string, value: unknown): Fault {
  return firstFault(() => mustBe(expected, value), value, 0, keyPath) as Fault
}

/** The first fault of the value at `root` of a row. With no rule there is none. */
export function firstFault(rule: Rule | undefined, value: unknown, seq: number, root?: KeyPath): Fault | undefined {
  return rule && faultsIn(rule, value, seq, root)?.[0]
}

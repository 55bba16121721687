// What the whole-log rules of every format share in the way they refuse.

import type { Fault, KeyPath } from '../../format/refusal.ts'
import { faultsIn, type Rule } from './rule.ts'
import { mustBe } from './scalars.ts'

export const MEND_A_COPY = 'Keep the file as it is, and try any correction on a copy.'

/** `expected` completes "must be". */
export function invalidMember(keyPath: KeyPath, expected: string, value: unknown): Fault {
  return firstFault(() => mustBe(expected, value), value, 0, keyPath) as Fault
}

/** The first fault of the value at `root` of a row. With no rule there is none. */
export function firstFault(rule: Rule | undefined, value: unknown, seq: number, root?: KeyPath): Fault | undefined {
  return rule && faultsIn(rule, value, seq, root)?.[0]
}

// What a payload rule is. One that passes returns nothing and allocates nothing; paths are built on the way back out.

import { type FormatCode, formatFault } from '../codes.ts'
import type { Fault, KeyPath, Origin, RuleContext } from '../kernel/refusal.ts'
import { formatKeyPath } from '../kernel/wording.ts'

export interface Flaw {
  code: FormatCode
  /** From the value that the rule was given. */
  keyPath: KeyPath
  /** Completes a sentence that starts with the path. */
  problem: string
}

export type Flaws = Flaw[] | undefined

/** `seq` is that of the event in hand. */
export type Rule<Value = unknown> = (value: Value, seq: number) => Flaws

export function flaw(code: FormatCode, problem: string, ...keyPath: KeyPath): Flaw[] {
  return [{ code, keyPath, problem }]
}

/** Adds the flaws of one member to those of its container. */
export function addFlaws(flaws: Flaws, key: string | number, found: Flaw[]): Flaw[] {
  return [...(flaws ?? []), ...found.map((each) => ({ ...each, keyPath: [key, ...each.keyPath] }))]
}

const ROW: KeyPath = []

/** Applies a rule to the value at `root` of a row. */
export function faultsIn(rule: Rule, value: unknown, seq: number, root: KeyPath = ROW): Fault[] | undefined {
  return rule(value, seq)?.map(({ code, keyPath, problem }) => {
    const path = [...root, ...keyPath]
    return formatFault(code, `${formatKeyPath(path) || 'the row'} ${problem}`, path)
  })
}

/** Reports each fault, and tells whether there was any. */
export function refuseAll(faults: readonly Fault[] | undefined, context: RuleContext, origin?: Origin): boolean {
  if (!faults) return false
  for (const fault of faults) context.refuse(fault, origin)
  return true
}

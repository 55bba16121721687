// Keeps the faults of a whole log until its end, then reports them in the order of DSH's passes.

import { FaultQuota } from '../kernel/quota.ts'
import type { Fault, Origin, RuleContext } from '../kernel/refusal.ts'

/** Decides, once the whole log and its inherited cut are known, whether a suspected fault is real. */
export type Confirmation = (inheritedEventCount: number) => boolean

/** One of DSH's passes over a log. Its faults are laid to the event in hand. */
export interface Pass {
  note(fault: Fault | undefined): void
  suspect(fault: Fault, confirm: Confirmation): void
}

interface LedgerEntry {
  pass: number
  position: number
  origin: Origin
  fault: Fault
  confirm?: Confirmation
}

export class Ledger {
  private readonly entries: LedgerEntry[] = []
  private position = 0
  private origin: Origin = {}

  /** Faults rank by the order of these names, and within a pass by the order of events. */
  openPasses<Name extends string>(names: readonly Name[]): Record<Name, Pass> {
    const passes = {} as Record<Name, Pass>
    for (const [pass, name] of names.entries()) {
      const quota = new FaultQuota()
      const add = (fault: Fault | undefined, confirm?: Confirmation): void => {
        if (!fault || (!confirm && !quota.admits(fault))) return
        this.entries.push({ pass, position: this.position, origin: this.origin, fault, confirm })
      }
      passes[name] = { note: add, suspect: add }
    }
    return passes
  }

  /** Takes the next event in hand, or after the last one the log as a whole. */
  take(origin: Origin): void {
    this.origin = origin
    this.position++
  }

  /** An event is blamed once, since whatever else is wrong with it mostly follows from its first fault. */
  report(inheritedEventCount: number, context: RuleContext): void {
    const blamed = new Set<number>()
    for (const { position, origin, fault, confirm } of this.entries.sort((a, b) => a.pass - b.pass)) {
      if (blamed.has(position) || confirm?.(inheritedEventCount) === false) continue
      blamed.add(position)
      context.refuse(fault, origin)
    }
  }
}

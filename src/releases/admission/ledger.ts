// Keeps the faults of a whole log until its end, then reports them in the order of DSH's passes.

import type { Fault, Origin, RuleContext } from '../../format/refusal.ts'

/** Decides, once the whole log and its inherited cut are known, whether a suspected fault is real. */
export type Confirmation = (inheritedEventCount: number) => boolean

interface Entry {
  pass: number
  position: number
  origin: Origin
  fault: Fault
  confirm?: Confirmation
}

/** One of DSH's passes over a log. Faults are laid to the event in hand. */
export interface Pass {
  note(fault: Fault | undefined): void
  suspect(fault: Fault, confirm: Confirmation): void
}

const HEADER: Origin = { line: 1 }

export class Ledger {
  #entries: Entry[] = []
  #passes = 0
  #position = -1
  #origin = HEADER

  /** How many events have been taken in hand. */
  get eventCount(): number {
    return this.#position + 1
  }

  /** Opens a pass whose faults rank after those of every pass opened before it. */
  openPass(): Pass {
    const pass = this.#passes++
    const add = (fault: Fault | undefined, confirm?: Confirmation): void => {
      if (fault) this.#entries.push({ pass, position: this.#position, origin: this.#origin, fault, confirm })
    }
    return { note: add, suspect: add }
  }

  take(origin: Origin, eventCount = 1): void {
    this.#origin = origin
    this.#position += eventCount
  }

  /** An event is blamed once, since whatever else is wrong with it mostly follows from its first fault. */
  report(inheritedEventCount: number, context: RuleContext): void {
    const blamed = new Set<number>()
    for (const { position, origin, fault, confirm } of this.#entries.sort((a, b) => a.pass - b.pass)) {
      if (blamed.has(position) || confirm?.(inheritedEventCount) === false) continue
      blamed.add(position)
      context.refuse(fault, origin)
    }
  }
}

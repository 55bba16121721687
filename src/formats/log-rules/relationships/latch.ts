// How relationship rules go on after a fault without reporting its consequences.

import type { Fault } from '../../kernel/refusal.ts'

/** Unlike `??`, this lets both rules run, which they must because each also advances the state of the log. */
export function firstOf(first: Fault | undefined, second: Fault | undefined): Fault | undefined {
  return first ?? second
}

/** Lets one fault through, then none until the log reaches a point from which its rules can be trusted again. */
export class Latch {
  private faulted = false

  pass(fault: Fault | undefined): Fault | undefined {
    if (!fault || this.faulted) return undefined
    this.faulted = true
    return fault
  }

  reset(): void {
    this.faulted = false
  }
}

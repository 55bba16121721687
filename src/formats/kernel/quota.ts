// Bounds the memory of a log in which nearly every event is at fault.

import type { Fault } from './refusal.ts'

/** How many faults of one kind a rule keeps until the log's end, and how many the audit looks for in one log. */
export const MOST_FAULTS = 20_000

/** Unsupported and malformed are counted apart, because the first of either may decide the verdict. */
export class FaultQuota {
  private unsupported = 0
  private malformed = 0

  admits(fault: Fault): boolean {
    return (fault.unsupported ? ++this.unsupported : ++this.malformed) <= MOST_FAULTS
  }
}

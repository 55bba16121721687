// Records a provider's I/O steps while an action runs, and springs traps at them.

import type { Step } from './step.ts'

export interface Watched<T> {
  /** The action's own promise, already settled: await it for the value, or expect its refusal. */
  outcome: Promise<T>
  /** In the order in which they began. */
  steps: Step[]
}

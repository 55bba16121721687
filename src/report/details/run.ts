// The details of `run` and `list`.

import type { CommonDetails } from './common.ts'

/** `cases` are the other inputs that a check loops over, such as generated sequences and rounds of a race. */
export type TrialKind = 'cuts' | 'faults' | 'crashStates' | 'cases'

export interface RunDetails extends CommonDetails {
  /** Provider rules that a check enforces. */
  rules: readonly string[]
  /** What the check is about, in words, such as `durability`. */
  topic?: string
  /** How many trials of each kind the check made. */
  tried?: Partial<Record<TrialKind, number>>
  /** The sum of `tried`. */
  states?: number
  /** What each cut of a log led to, as inclusive byte ranges. */
  cuts?: { from: number; to: number; outcome: string; failed?: boolean }[]
  /** What would unlock a skipped check: adapter members, or for `not-observable` also `strace`. */
  hooks?: readonly string[]
}

export interface ListDetails extends Pick<RunDetails, keyof CommonDetails | 'rules' | 'hooks'> {
  /** What a check needs from an adapter. */
  needs: readonly string[]
}

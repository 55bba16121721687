// The details of `run` and `list`.

import type { CommonDetails } from './common.ts'

export interface RunDetails extends CommonDetails {
  /** Provider rules that a check enforces. */
  rules: readonly string[]
  /** How many cuts, faults or crash states were tried. */
  states?: number
  /** What each cut of a log led to, as inclusive byte ranges. */
  cuts?: { from: number; to: number; outcome: string; failed?: boolean }[]
  /** The adapter members whose absence caused a `needs-hook` skip. */
  hooks?: readonly string[]
}

export interface ListDetails extends Pick<RunDetails, keyof CommonDetails | 'rules' | 'hooks'> {
  /** What a check needs from an adapter. */
  needs: readonly string[]
}

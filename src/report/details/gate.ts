// The details of `gate`, `record` and `refresh`.

import type { CommonDetails } from './common.ts'

export interface GateDetails extends CommonDetails {
  verdict?: 'restored' | 'unsupported' | 'malformed' | 'not-judged'
  sourceVersion?: number
  events?: number
  inheritedEventCount?: number
  /** With `--through`, whether the provider opens it. */
  opens?: boolean
  /** The config lists it as no session of any format. */
  unversioned?: boolean
}

// What a result of any command may say beside its findings.

export type SkipReason = 'not-applicable' | 'needs-hook' | 'not-observable' | 'not-run'

export interface CommonDetails {
  why?: SkipReason
  /** The adapter declared the check out of its reach, or the config declared an exception to the law. */
  declared?: boolean
  /** Why the baseline expects this result. */
  expectedBecause?: string
}

// How a check fails the provider.

import type { Finding, Harm } from '../report/model.ts'
import type { CheckCode } from './codes.ts'

/** A kind of difference, which is the same in whichever check it is seen. */
export interface Symptom {
  /** Such as `text is cut short`. It has no id or count in it. */
  name: string
  /** Defaults to that of the code. */
  harm?: Harm
  /** The advice that follows from the difference alone. */
  hint?: string
  /** The rules that it is likely to break. The first that the check cites is the one. */
  rules?: readonly string[]
  /** The rule that it breaks if the check cites none of those. Without it, that is the check's first. */
  rule?: string
  /** It gives away its cause. Its hint then replaces the check's, and its failures are one group whatever their rule. */
  isTelling?: boolean
}

export interface Breach extends Pick<Finding, 'after' | 'expected' | 'observed' | 'hint' | 'steps' | 'digest'> {
  /** The rule that broke. A check that cites several gives it where the code and the symptom do not tell. */
  rule?: string
  symptom?: Symptom
  /** Defaults to the check's title. */
  message?: string
  /** Baselines pin it. Defaults to `rule-broken`. */
  code?: CheckCode
  /** The provider's own error. */
  cause?: unknown
}

export class CheckFailure extends Error {
  override name = 'CheckFailure'
  readonly failure: Breach

  constructor(failure: Breach) {
    const { expected, observed, message = `expected ${expected}, observed ${observed}`, cause } = failure
    super(message, { cause })
    this.failure = failure
  }
}

/** Fails the check. `after` defaults to the provider calls that settled last, and `steps` to those last watched. */
export function fail(failure: Breach): never {
  throw new CheckFailure(failure)
}

/** How a check that is in no suite fails: with a finding of its own job. */
export class GuestFailure extends Error {
  readonly finding: Finding

  constructor(finding: Finding) {
    super(finding.message)
    this.finding = finding
  }
}

// How a check fails the provider.

import type { Finding } from '../report/model.ts'
import type { CheckCode } from './codes.ts'

export interface Breach extends Pick<Finding, 'after' | 'expected' | 'observed' | 'hint' | 'steps' | 'digest'> {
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

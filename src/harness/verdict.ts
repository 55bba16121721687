// The two ways in which a check ends early: it fails the provider, or it cannot judge it.

import type { Finding, SkipReason } from '../report/model.ts'

export interface Failure extends Pick<Finding, 'after' | 'expected' | 'observed' | 'hint' | 'steps'> {
  /** Defaults to the check's title. */
  message?: string
  /** Baselines pin it. Defaults to `rule-broken`. */
  code?: string
  /** The provider's own error. */
  cause?: unknown
}

export class CheckFailure extends Error {
  override name = 'CheckFailure'
  readonly failure: Failure

  constructor(failure: Failure) {
    const { expected, observed, message = `expected ${expected}, observed ${observed}`, cause } = failure
    super(message, { cause })
    this.failure = failure
  }
}

export class CheckSkipped extends Error {
  override name = 'CheckSkipped'
  readonly why: SkipReason
  readonly hooks: readonly string[] | undefined

  constructor(why: SkipReason, reason: string, hooks?: readonly string[]) {
    super(reason)
    this.why = why
    this.hooks = hooks
  }
}

/** Fails the check. `after` defaults to the provider calls that settled last, and `steps` to those last watched. */
export function fail(failure: Failure): never {
  throw new CheckFailure(failure)
}

/** Ends the check without a verdict. For `needs-hook`, `hooks` names the adapter members that would unlock it. */
export function skip(why: SkipReason, reason: string, hooks?: readonly string[]): never {
  throw new CheckSkipped(why, reason, hooks)
}

// How a check, or an adapter that it calls, ends it without a verdict.

import type { SkipReason } from './details/common.ts'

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

/** `hooks` names what would unlock the check: adapter members, or for `not-observable` also `strace`. */
export function skip(why: SkipReason, reason: string, hooks?: readonly string[]): never {
  throw new CheckSkipped(why, reason, hooks)
}

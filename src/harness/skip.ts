// How an adapter ends a check without a verdict. The report says that the adapter chose so, and `verify` fails it.

import type { SkipReason } from '../report/details/common.ts'
import { CheckSkipped } from '../report/skip.ts'

class AdapterSkip extends CheckSkipped {}

export interface Skip {
  why: SkipReason
  reason: string
  hooks?: readonly string[]
  /** The adapter asked for it, as opposed to the check finding that it cannot judge. */
  declared?: true
}

/** For `needs-hook`, `hooks` names the adapter members that would unlock the check. */
export function skip(why: SkipReason, reason: string, hooks?: readonly string[]): never {
  throw new AdapterSkip(why, reason, hooks)
}

/** A skip from a port, or from the adapter's own copy of this package, has only its name to show what it is. */
export function skipIn(error: unknown): Skip | undefined {
  const { name, why, message: reason, hooks } = Object(error) as CheckSkipped
  if (name !== 'CheckSkipped') return undefined
  if (error instanceof CheckSkipped && !(error instanceof AdapterSkip)) return { why, reason, hooks }
  return {
    why: why === 'not-applicable' || why === 'needs-hook' ? why : 'not-observable',
    reason,
    hooks,
    declared: true,
  }
}

// The order in which checks run: the quick and basic ones first, so that a provider which loses events is told at once.

import type { CheckOutline } from './plan.ts'

/** It shows a loss as what it is. Another check may only trip over the loss. */
const PLAINEST = 'handles/conversation-round-trips'
/** Rules on keeping what was written. */
const KEEPING = ['HND-13', 'LIV-1', 'LIV-2', 'MNT-7']
const QUICK_SUITES = ['handles', 'live', 'failed-writes', 'snapshots', 'validation', 'stored-history', 'forks']
/** Each check of these takes seconds. */
const SLOW_SUITES = ['connections', 'limits', 'model', 'io-errors', 'aborts', 'rivals', 'crashes', 'processes']

export function inRunningOrder(checks: readonly CheckOutline[]): CheckOutline[] {
  // One of each check's variants and encodings comes before the others, so that many kinds of fault are tried early.
  const titles = new Set<string | undefined>()
  const ranked = checks.map((check) => {
    const isRepeat = titles.has(check.title)
    titles.add(check.title)
    return { check, rank: tierOf(check, isRepeat) }
  })
  return ranked.toSorted((a, b) => a.rank - b.rank).map(({ check }) => check)
}

function tierOf({ id, rules = [] }: CheckOutline, isRepeat: boolean): number {
  const suite = id.split('/')[0]!
  if (SLOW_SUITES.includes(suite)) return 5
  if (!QUICK_SUITES.includes(suite)) return 4
  if (isRepeat) return 3
  if (id.startsWith(PLAINEST)) return 0
  return rules.some((rule) => KEEPING.includes(rule)) ? 1 : 2
}

// A few checks take most of a run's time. A test leaves them out where they would only repeat another test's proof.

import { listChecks } from '../../src/harness/run.ts'
import { idMatcher } from '../../src/report/selection.ts'

/** Every pair of calls, in every order. */
export const PAIRS = 'model/{pairs,live-pairs,migrating-pairs}'
/** Thousands of events, sessions or writers. */
export const COUNTS = 'limits/{events-in-*,sessions,live-sessions,projects,open-writers}'

export async function idsExcept(patterns: string[], subject: Parameters<typeof listChecks>[0]) {
  const isLeftOut = idMatcher(patterns)
  return (await listChecks(subject)).results.map(({ id }) => id).filter((id) => !isLeftOut(id))
}

// The verdict on one session directory, apart from what the rest of the store does to it.

import { fs } from '../../base/builtins.ts'
import type { SessionEvent } from '../../formats/kernel/model.ts'
import type { LogTap } from '../../logs/open/examine.ts'
import { ADOPTION_STAGE } from '../../logs/open/layers.ts'
import { FIRST_VERSION_WITH_CHECKED_RELATIONSHIPS } from '../../logs/open/scan.ts'
import { isError } from '../../report/results.ts'
import type { Policies } from './catalogs.ts'
import { storeFinding } from './codes.ts'
import type { HeadedSession } from './headers.ts'
import { judgeLog, type LogOptions, type LogTask, type LogVerdict } from './log.ts'
import { findLostEvents, Landmarks, predecessorsOf } from './predecessors.ts'
import { type EntryFinding, failedRead, notJudged, type Verdict } from './verdict.ts'

export type SessionTask = HeadedSession & LogTask

export async function judgeSession(
  policies: Policies,
  task: SessionTask,
  signal?: AbortSignal,
  tap?: LogTap,
): Promise<Verdict> {
  try {
    const verdict = task.verdict ?? (await judgeGenerations(policies, task, signal, tap))
    if (verdict.opens !== false || task.verdict || fs.statSync(task.file.path).size === task.size) return verdict
    // A running DSH may have repaired the tail under the read, which then saw bytes from before and after.
    return await judgeGenerations(policies, task, signal)
  } catch (error) {
    signal?.throwIfAborted()
    return notJudged(failedRead(error))
  }
}

async function judgeGenerations(
  policies: Policies,
  task: SessionTask,
  signal: AbortSignal | undefined,
  tap?: LogTap,
): Promise<Verdict> {
  const predecessors = predecessorsOf(task)
  const landmarks = new Landmarks()
  const onEvent = predecessors.length > 0 ? (event: SessionEvent) => landmarks.add(event) : undefined
  const verdict = await judgeWithBoth(policies, task, { signal, onEvent, tap })
  if (!verdict.opens) return verdict
  for (const predecessor of predecessors) {
    verdict.findings.push(
      ...(await findLostEvents(task, predecessor, landmarks, { signal, limits: policies.deciding.limits })),
    )
  }
  return verdict
}

async function judgeWithBoth({ deciding, explaining }: Policies, task: LogTask, options: LogOptions): Promise<Verdict> {
  const theirs = await judgeLog(deciding, task, options)
  if (deciding === explaining || task.file.version > explaining.catalog.currentVersion) return theirs
  const ours = await judgeLog(explaining, task, { signal: options.signal })
  // The class of a catalog's error is not that of its provider's, which our rules predict.
  if (!theirs.opens && !ours.opens) return ours
  if (theirs.opens && ours.opens) return { ...ours, state: theirs.state, events: theirs.events }
  return isProvidersOwnRule(theirs, ours, explaining.catalog.currentVersion) ? ours : disagreement(theirs, ours)
}

/**
 * Adoption is a provider's check, which no catalog makes on an older log. And on a current log a catalog can only be
 * asked for all of its rules, of which a provider applies fewer: none of a Session's, and before v4 no relationship.
 */
function isProvidersOwnRule(theirs: LogVerdict, ours: LogVerdict, version: number): boolean {
  if (theirs.opens) return ours.refusal?.stage === ADOPTION_STAGE && ours.state === 'damaged'
  return (
    ours.state === 'current' &&
    theirs.state === 'damaged' &&
    (version < FIRST_VERSION_WITH_CHECKED_RELATIONSHIPS ||
      ours.findings.some(({ successor }) => successor === 'refused'))
  )
}

function disagreement(theirs: Verdict, ours: Verdict): Verdict {
  const message = theirs.opens
    ? 'your catalog opens this log, but the reference catalog refuses it'
    : 'your catalog refuses this log, but the reference catalog opens it'
  const details = ours.findings.map((finding): EntryFinding =>
    finding.severity === 'error' ? { ...finding, severity: 'note' } : finding,
  )
  const decisive = theirs.findings.filter(isError)
  return { ...theirs, findings: [...decisive, storeFinding('catalogs-disagree', { message }), ...details] }
}

// What becomes of a session, as the result of each directory that holds it.

import { groupBy } from '../../base/collections.ts'
import { ownTrouble } from '../../base/own-trouble.ts'
import { formatKeyPath } from '../../formats/kernel/wording.ts'
import type { PlannedCorrection, RepairDetails } from '../../report/details/store.ts'
import type { Finding, Result } from '../../report/model.ts'
import { judgedResult } from '../../report/results.ts'
import { describeError } from '../audit/verdict.ts'
import { heldFinding } from '../audit/writing.ts'
import { repairFinding } from './codes.ts'
import type { PlacedCorrection } from './file-corrections.ts'

/** Ends the work on one session before anything is written. Without reasons, those of the audit stand. */
export class Unrepairable extends Error {
  readonly reasons: Finding[]
  readonly needsDecision: boolean

  constructor(reasons: Finding[], needsDecision = false) {
    super('the session is left as it is')
    this.reasons = reasons
    this.needsDecision = needsDecision
  }
}

/** Another process has the session, or wrote to it meanwhile. */
export class Held extends Error {}

export function repairResult(id: string, findings: Finding[], details: RepairDetails): Result<RepairDetails> {
  return judgedResult({ id, title: details.outcome }, findings, details)
}

/** The result of a directory whose work ended in `error`. Throws on trouble of the machine, except a full disk. */
export function stoppedResult(
  id: string,
  error: unknown,
  audited: Finding[],
  details: RepairDetails,
): Result<RepairDetails> {
  if (error instanceof Held) {
    const held = repairResult(id, [heldFinding(id)], { ...details, outcome: 'held', why: 'not-applicable' })
    return { ...held, status: 'skipped' }
  }
  const trouble = ownTrouble(error)
  if (trouble && trouble.lack !== 'space') throw trouble
  const { reasons, needsDecision } =
    error instanceof Unrepairable
      ? error
      : new Unrepairable([repairFinding('repair-failed', { message: `it was stopped by ${describeError(error)}` })])
  const own = reasons.filter((reason) => isAbout(id, reason))
  const findings = (own.length > 0 ? own : audited).map((finding): Finding => ({ ...finding, severity: 'error' }))
  return repairResult(id, findings, { ...details, outcome: 'not-repairable', needsDecision })
}

export function isAbout(id: string, { file = id }: { file?: string }): boolean {
  return `${file}/`.startsWith(`${id}/`)
}

/** Like corrections are given once, with all their lines. No dropped value is shown. */
export function plannedCorrections(corrections: readonly PlacedCorrection[]): PlannedCorrection[] {
  const shown = corrections.map(({ file, code, action, line, drops, dropped }) => ({
    what: {
      file,
      code,
      action,
      drops: drops ? [drops] : dropped.map(({ keyPath }) => formatKeyPath(keyPath) || 'the event'),
    },
    line,
  }))
  return [...groupBy(shown, ({ what }) => JSON.stringify(what)).values()].map((group) => ({
    ...group[0].what,
    lines: [...new Set(group.flatMap(({ line }) => line ?? []))],
  }))
}

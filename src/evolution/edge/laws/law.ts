// What a law is, and the ways in which laws describe a breach.

import type { Artifact, JsonObject } from '../../../format/model.ts'
import { compareLogs } from '../../../gate/compare.ts'
import type { Details, Finding } from '../../../report/model.ts'
import type { Migrated } from '../trial/drive.ts'
import type { NamedLog } from '../trial/logs.ts'
import type { Trial } from '../trial/trial.ts'

/** An error unless it says otherwise. */
export type Breach = Omit<Finding, 'severity' | 'hint'> & Partial<Pick<Finding, 'severity' | 'hint'>>

/** The log tells nothing about the law. */
export const NOT_JUDGED = 'not-judged'

export type Judgement = Breach | typeof NOT_JUDGED | undefined

export interface Statement {
  id: string
  /** The promised behaviour. */
  title: string
  /** How a breach is usually mended. */
  hint: string
  /** Why the law does not apply to this edge. */
  exempt?: string | false
}

export interface Law extends Statement {
  /** Logs made for this law, in place of the history. They are small, and need not be sound. */
  probes?: NamedLog[]
  /** What it throws counts as a breach, since it comes from the edge. */
  judge(trial: Trial): Judgement
  /** What can be said only once every log has been judged. */
  conclude?(): Conclusion
}

export interface Conclusion extends Pick<Details, 'changes'> {
  findings: Breach[]
}

/** For a law about what the edge gives. That it gives anything is the business of `history`. */
export function whenMigrated(judge: (migrated: Migrated, trial: Trial) => Judgement): Law['judge'] {
  return (trial) => (trial.outcome.value ? judge(trial.outcome.value, trial) : NOT_JUDGED)
}

/** The first difference between two logs. `situation` starts the message. */
export function differs(code: string, situation: string, expected: Artifact, observed: Artifact): Breach | undefined {
  const [first] = compareLogs(asLines(expected), asLines(observed))
  if (!first) return undefined
  const { index: _index, message, ...place } = first
  return { code, message: `${situation}, ${message}`, ...place }
}

function asLines({ header, inheritedEventCount, events }: Artifact): JsonObject[] {
  return [{ ...header, inheritedEventCount }, ...(events as unknown as JsonObject[])]
}

export function describeError({ name, message }: Error): string {
  return `${name}: ${message}`
}

/** A law that compares two migrations can say nothing where even equal inputs give different results. */
export function isRepeatable(migrated: Migrated, trial: Trial): boolean {
  return compareLogs(asLines(migrated), asLines(trial.migrate())).length === 0
}

// What a law is, and the ways in which laws describe a violation.

import { digestOfDifferences } from '../../../base/differences.ts'
import { timeoutsFor, workingOn } from '../../../base/threads/watch.ts'
import type { Artifact, JsonObject } from '../../../formats/kernel/model.ts'
import type { EdgeDetails } from '../../../report/details/edge.ts'
import type { FindingMembers } from '../../../report/findings.ts'
import { compareLogs } from '../../gate/compare.ts'
import { attempt, type Tried } from '../cases/attempt.ts'
import type { NamedLog } from '../cases/logs.ts'
import type { Migrated } from '../cases/stage-run.ts'
import type { TestCase } from '../cases/test-case.ts'
import type { EdgeCode } from '../codes.ts'

export interface Violation extends FindingMembers {
  code: EdgeCode
  message: string
}

/** The log tells nothing about the law. */
export const NOT_JUDGED = 'not-judged'

export type LawVerdict = Violation | typeof NOT_JUDGED | undefined

export interface LawInfo {
  id: string
  /** The promised behaviour. */
  title: string
  /** How a violation is usually mended. */
  hint: string
  /** Why the law does not apply to this edge. */
  exempt?: string | false
}

export interface Law extends LawInfo {
  /** Logs made for this law, in place of the history. They are small, and need not be sound. */
  probes?: NamedLog[]
  /** It is also given the conversations that are made to try content. */
  takesTalks?: boolean
  /** What it throws counts as a violation, since it comes from the edge. */
  judge(testCase: TestCase): LawVerdict
  /** What can be said only once every log has been judged. */
  conclude?(): Conclusion
}

interface Conclusion extends Pick<EdgeDetails, 'changes' | 'coverage'> {
  findings: Violation[]
}

/** For a law about what the edge gives. That it gives anything is the business of `history`. */
export function whenMigrated(judge: (migrated: Migrated, testCase: TestCase) => LawVerdict): Law['judge'] {
  return (testCase) => (testCase.outcome.value ? judge(testCase.outcome.value, testCase) : NOT_JUDGED)
}

export function judgeCase(law: Law, testCase: TestCase): LawVerdict {
  const { name, rows } = testCase.log
  const judge = (): Tried<LawVerdict> => attempt(() => law.judge(testCase), timeoutsFor({ rows: rows.length }))
  const { value, error } = workingOn(`the law ${law.id}, with ${name}`, judge)
  return error ? edgeThrew(error, testCase) : value
}

export function edgeThrew(error: Error, testCase: TestCase): Violation {
  return { code: 'edge-threw', message: `the edge throws ${testCase.describe(error)}` }
}

/** The first difference between two logs. `situation` starts the message. */
export function differs(
  code: EdgeCode,
  situation: string,
  expected: Artifact,
  observed: Artifact,
): Violation | undefined {
  const [first] = compareLogs(asLines(expected), asLines(observed))
  if (!first) return undefined
  const { index: _index, message, ...place } = first
  const digest = digestOfDifferences(asLines(expected), asLines(observed))
  return { code, message: `${situation}, ${message}`, ...place, digest }
}

function asLines({ header, inheritedEventCount, events }: Artifact): JsonObject[] {
  return [{ ...header, inheritedEventCount }, ...(events as unknown as JsonObject[])]
}

/** A law that compares two migrations can say nothing where even equal inputs give different results. */
export function isRepeatable(migrated: Migrated, testCase: TestCase): boolean {
  return compareLogs(asLines(migrated), asLines(testCase.migrate())).length === 0
}

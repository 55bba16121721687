// One law over many logs: counts what it judged, and keeps the smallest log for each way in which it was broken.

import { digestOf } from '../../base/digest.ts'
import { workingOn } from '../../base/threads/watch.ts'
import type { EdgeDetails } from '../../report/details/edge.ts'
import { plural } from '../../report/reporters/text.ts'
import { type NamedLog, versionOf } from './cases/logs.ts'
import { TestCase } from './cases/test-case.ts'
import { type Counterexample, minimize } from './counterexample.ts'
import { judgeCase, type Law, NOT_JUDGED, type Violation } from './laws/law.ts'
import type { EdgeSubject } from './subject/subject.ts'

export interface LawOutcome extends Pick<EdgeDetails, 'changes' | 'coverage'> {
  /** How many logs told something about the law. */
  logs: number
  /** Whether the edge migrated any log that the law was given. */
  hasMigrated: boolean
  violations: Violation[]
  counterexample?: Counterexample
}

export class LawRun {
  readonly law: Law
  private logs = 0
  private hasMigrated = false
  /** By code: all that was wrong with the logs that every seed has, the user's too. A baseline pins its digest. */
  private readonly pinned = new Map<string, unknown[]>()
  private fixedLogs = 0
  private readonly byCode = new Map<string, { violation: Violation; log: NamedLog; count: number }>()

  constructor(law: Law) {
    this.law = law
  }

  add(testCase: TestCase): void {
    const violation = judgeCase(this.law, testCase)
    const isFixed = !testCase.log.isExtra && testCase.log.file === undefined
    if (isFixed) this.fixedLogs++
    if (violation === NOT_JUDGED) {
      this.hasMigrated ||= workingOn(testCase.log.name, () => testCase.outcome.value !== undefined)
      return
    }
    this.logs++
    if (!violation) return
    if (!testCase.log.isExtra) {
      const pin = [testCase.log.file ?? this.fixedLogs, gistOf(violation)]
      this.pinned.set(violation.code, [...(this.pinned.get(violation.code) ?? []), pin])
    }
    const earlier = this.byCode.get(violation.code)
    const best = earlier && !isBetter(testCase.log, earlier.log) ? earlier : { violation, log: testCase.log }
    this.byCode.set(violation.code, { ...best, count: (earlier?.count ?? 0) + 1 })
  }

  finish(subject: EdgeSubject): LawOutcome {
    // Shrinking judges more logs, which must not count.
    const { findings = [], ...tables } = this.law.conclude?.() ?? {}
    const minimized = [...this.byCode.values()]
      .toSorted((a, b) => Number(a.violation.severity !== undefined) - Number(b.violation.severity !== undefined))
      .map(({ violation, log, count }) => {
        const found = minimize(this.law, subject, log, violation)
        const message = `${found.violation.message} (${count} of ${plural(this.logs, 'log')})`
        const digest = digestOf(this.pinned.get(violation.code) ?? gistOf(violation))
        return { ...found, violation: { ...found.violation, message, digest } }
      })
    const violations = [...minimized.map(({ violation }) => violation), ...findings]
    return {
      logs: this.logs,
      hasMigrated: this.hasMigrated,
      violations,
      ...tables,
      counterexample: minimized[0]?.counterexample,
    }
  }
}

/** Values stay out of it, since an edge that is not deterministic gives others in each run. */
function gistOf({ message, eventType, keyPath, digest }: Violation): unknown {
  return [message, eventType, keyPath, digest]
}

/** Ours before the user's, since only ours can be minimized. Then the newest format, and the smallest. */
function isBetter(log: NamedLog, other: NamedLog): boolean {
  const order =
    Number(!!log.file) - Number(!!other.file) || versionOf(other) - versionOf(log) || sizeOf(log) - sizeOf(other)
  return order < 0
}

function sizeOf({ rows }: NamedLog): number {
  return JSON.stringify(rows).length
}

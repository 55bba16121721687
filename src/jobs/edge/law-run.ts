// One law over many logs: counts what it judged, and keeps the smallest log for each way in which it was broken.

import type { EdgeDetails } from '../../report/details/edge.ts'
import { plural } from '../../report/reporters/text.ts'
import { type NamedLog, versionOf } from './cases/logs.ts'
import { TestCase } from './cases/test-case.ts'
import { type Counterexample, minimize } from './counterexample.ts'
import { judgeCase, type Law, NOT_JUDGED, type Violation } from './laws/law.ts'
import type { EdgeSubject } from './subject/subject.ts'

export interface LawOutcome extends Pick<EdgeDetails, 'changes'> {
  /** How many logs told something about the law. */
  logs: number
  violations: Violation[]
  counterexample?: Counterexample
}

export class LawRun {
  readonly law: Law
  private logs = 0
  private readonly byCode = new Map<string, { violation: Violation; log: NamedLog; count: number }>()

  constructor(law: Law) {
    this.law = law
  }

  add(testCase: TestCase): void {
    const violation = judgeCase(this.law, testCase)
    if (violation === NOT_JUDGED) return
    this.logs++
    if (!violation) return
    const earlier = this.byCode.get(violation.code)
    const best = earlier && !isBetter(testCase.log, earlier.log) ? earlier : { violation, log: testCase.log }
    this.byCode.set(violation.code, { ...best, count: (earlier?.count ?? 0) + 1 })
  }

  finish(subject: EdgeSubject): LawOutcome {
    // Shrinking judges more logs, which must not count.
    const { findings = [], changes } = this.law.conclude?.() ?? {}
    const minimized = [...this.byCode.values()]
      .toSorted((a, b) => Number(a.violation.severity !== undefined) - Number(b.violation.severity !== undefined))

      .map(({ violation, log, count }) => {
        const found = minimize(this.law, subject, log, violation)
        const message = `${found.violation.message} (${count} of ${plural(this.logs, 'log')})`
        return { ...found, violation: { ...found.violation, message } }
      })
    const violations = [...minimized.map(({ violation }) => violation), ...findings]
    return { logs: this.logs, violations, changes, counterexample: minimized[0]?.counterexample }
  }
}

/** Ours before the user's, since only ours can be minimized. Then the newest format, and the fewest rows. */
function isBetter(log: NamedLog, other: NamedLog): boolean {
  const order =
    Number(!!log.file) - Number(!!other.file) ||
    versionOf(other) - versionOf(log) ||
    log.rows.length - other.rows.length
  return order < 0
}

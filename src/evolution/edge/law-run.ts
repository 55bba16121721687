// One law over many logs: counts what it judged, and keeps the smallest log for each way in which it was broken.

import { RowMaterializer } from '../../gate/fixtures/materialize.ts'
import { fixtureText } from '../../gate/fixtures/write.ts'
import { fixtureName } from '../../gate/fixtures/names.ts'
import { plural } from '../../report/reporters/text.ts'
import type { Details } from '../../report/model.ts'
import { toLines } from '../../storage/encode.ts'
import { type Violation, describeError, type Judgement, type Law, NOT_JUDGED } from './laws/law.ts'
import type { EdgeSubject } from './subject/subject.ts'
import { isSound } from './cases/history.ts'
import { attempt, copyJson, type Log, type NamedLog, versionOf } from './cases/logs.ts'
import { shrink } from './cases/shrink.ts'
import { TestCase } from './cases/test-case.ts'

/** A log that shows a violation, as a file to commit. */
export interface Counterexample {
  name: string
  text: string
  /** It comes from a log of the user's. */
  isPrivate: boolean
}

export interface LawOutcome extends Pick<Details, 'changes'> {
  /** How many logs told something about the law. */
  logs: number
  violations: Violation[]
  counterexample?: Counterexample
}

const MOST_LINES_SHOWN = 16

export class LawRun {
  readonly law: Law
  private logs = 0
  private readonly byCode = new Map<string, { violation: Violation; log: NamedLog; count: number }>()

  constructor(law: Law) {
    this.law = law
  }

  add(testCase: TestCase): void {
    const violation = this.judge(testCase)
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
    const shown = [...this.byCode.values()]
      .toSorted((a, b) => Number(a.violation.severity !== undefined) - Number(b.violation.severity !== undefined))
      .map(({ violation, log, count }) => this.show(subject, violation, log, count))
    const violations = [...shown.map(({ violation }) => violation), ...findings]
    return { logs: this.logs, violations, changes, counterexample: shown[0]?.counterexample }
  }

  private judge(testCase: TestCase): Judgement {
    const { value, error } = attempt(() => this.law.judge(testCase))
    return error ? { code: 'edge-threw', message: `the edge throws ${describeError(error)}` } : value
  }

  private show(
    subject: EdgeSubject,
    first: Violation,
    log: NamedLog,
    count: number,
  ): { violation: Violation; counterexample: Counterexample } {
    const violationIn = (candidate: Log): Violation | undefined => {
      const found = this.judge(new TestCase(subject, { ...log, ...candidate }))
      return found !== NOT_JUDGED && found?.code === first.code ? found : undefined
    }
    const fails = (candidate: Log): boolean => isSound(subject, candidate) && violationIn(candidate) !== undefined
    const small = this.law.probes ? log : shrink(log, fails)
    // A projected fixture is shorter, but has every time 0 and dense seqs.
    const canProject = violationIn(asProjected(small)) !== undefined
    const text = canProject ? fixtureText(small.header, small.rows) : toLines([small.header, ...small.rows])
    const violation = violationIn(small) ?? first
    const lines = text.trimEnd().split('\n')
    const source = `${log.name}${small === log ? '' : `, shrunk to ${plural(small.rows.length, 'row')}`}`
    const isShown = log.file === undefined && lines.length <= MOST_LINES_SHOWN
    return {
      violation: {
        ...violation,
        message: `${violation.message} (${count} of ${plural(this.logs, 'log')})`,
        file: log.file,
        after: [`migrating ${source}`, ...(isShown ? lines : [])].join('\n'),
      },
      counterexample: {
        name: fixtureName({ role: 0, version: versionOf(small) }),
        text,
        isPrivate: log.file !== undefined,
      },
    }
  }
}

/** Ours before the user's, since only ours can be shown. Then the newest format, and the fewest rows. */
function isBetter(log: NamedLog, other: NamedLog): boolean {
  const order =
    Number(!!log.file) - Number(!!other.file) ||
    versionOf(other) - versionOf(log) ||
    log.rows.length - other.rows.length
  return order < 0
}

/** The log as the gate would read it from a projected fixture. */
function asProjected({ header, rows }: Log): Log {
  const materializer = new RowMaterializer()
  const projected = copyJson(rows).map(({ seq: _seq, time: _time, seq0: _seq0, time0: _time0, ...row }) => row)
  for (const row of projected) materializer.complete(row, 0)
  return { header, rows: projected }
}

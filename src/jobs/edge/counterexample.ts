// The smallest log that shows a violation, as a message quotes it and as a fixture to commit.

import { join } from 'node:path'
import { shorten } from '../../base/shorten.ts'
import { copyJson, type Log } from '../../formats/kernel/whole-log.ts'
import { toLines } from '../../logs/bytes/encode.ts'
import { errnoOf } from '../../logs/bytes/errors.ts'
import type { Outputs } from '../../logs/outputs.ts'
import type { Finding } from '../../report/model.ts'
import { plural } from '../../report/reporters/text.ts'
import { idOf } from '../gate/fixtures/discovery.ts'
import { RowMaterializer } from '../gate/fixtures/materialize.ts'
import { fixtureName } from '../gate/fixtures/names.ts'
import { fixtureText } from '../gate/fixtures/write.ts'
import { isSound } from './cases/history.ts'
import { type NamedLog, versionOf } from './cases/logs.ts'
import { shrink } from './cases/shrink.ts'
import { TestCase } from './cases/test-case.ts'
import { edgeFinding } from './codes.ts'
import { judgeCase, type Law, NOT_JUDGED, type Violation } from './laws/law.ts'
import type { EdgeSubject } from './subject/subject.ts'

const MOST_LINES_SHOWN = 16
const LONGEST_LINE_SHOWN = 600

/** A log that shows a violation, as a file to commit. */
export interface Counterexample {
  name: string
  text: string
  /** It comes from a log of the user's. */
  isPrivate: boolean
}

export interface SavePlace {
  folder: string
  outputs: Outputs
  /** Messages spell the file from here. */
  cwd: string
}

/** Shrinks a log that breaks the law, and gives the violation as the smaller log shows it. */
export function minimize(
  law: Law,
  subject: EdgeSubject,
  log: NamedLog,
  first: Violation,
): { violation: Violation; counterexample: Counterexample } {
  const violationIn = (candidate: Log): Violation | undefined => {
    const found = judgeCase(law, new TestCase(subject, { ...log, ...candidate }))
    return found !== NOT_JUDGED && found?.code === first.code ? found : undefined
  }
  const fails = (candidate: Log): boolean =>
    isSound(subject, { ...log, ...candidate }) && violationIn(candidate) !== undefined
  const small = law.probes ? log : shrink(log, fails)
  // A projected fixture is shorter, but has every time 0 and dense seqs.
  const canProject = violationIn(asProjected(small)) !== undefined
  const text = canProject ? fixtureText(small.header, small.rows) : toLines([small.header, ...small.rows])
  const isPrivate = log.file !== undefined
  const lines = text.trimEnd().split('\n')
  const quoted =
    isPrivate || lines.length > MOST_LINES_SHOWN ? [] : lines.map((line) => shorten(line, LONGEST_LINE_SHOWN))
  const source = `${log.name}${small === log ? '' : `, shrunk to ${plural(small.rows.length, 'row')}`}`
  return {
    violation: {
      ...(violationIn(small) ?? first),
      ...(isPrivate && { expected: undefined, observed: undefined }),
      file: log.file,
      after: [`migrating ${source}`, ...quoted].join('\n'),
    },
    counterexample: { name: fixtureName({ role: 0, version: versionOf(small) }), text, isPrivate },
  }
}

/** The log as the gate would read it from a projected fixture. */
function asProjected({ header, rows }: Log): Log {
  const materializer = new RowMaterializer()
  const projected = copyJson(rows).map(({ seq: _seq, time: _time, seq0: _seq0, time0: _time0, ...row }) => row)
  for (const row of projected) materializer.complete(row, 0)
  return { header, rows: projected }
}

/** Writes it below `folder`, in a folder named for its law. No file is replaced. */
export async function saveCounterexample(
  { name, text, isPrivate }: Counterexample,
  lawId: string,
  { folder, outputs, cwd }: SavePlace,
): Promise<Finding> {
  const path = join(folder, lawId.replaceAll('/', '-'), name)
  const file = idOf(path, cwd)
  try {
    await outputs.save({ path, content: text, createOnly: true })
    const warning = isPrivate ? ', with the text of your fixture' : ''
    return edgeFinding('fixture-saved', { message: `the log is saved as ${file}${warning}` })
  } catch (error) {
    const why = errnoOf((error as Error).cause) ?? 'it is inside a session store'
    return edgeFinding('fixture-not-saved', { message: `${file} was not written: ${why}` })
  }
}

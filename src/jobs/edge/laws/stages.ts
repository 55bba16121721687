// A stage is a function of its own input: not of the clock, of other stages, or of how events are packed.

import type { EventRun, SessionEvent } from '../../../formats/kernel/model.ts'
import { attempt } from '../cases/attempt.ts'
import { fork } from '../cases/probes.ts'
import { isRun, StageRun } from '../cases/stage-run.ts'
import { TestCase } from '../cases/test-case.ts'
import type { EdgeSubject } from '../subject/subject.ts'
import { differs, isRepeatable, type Law, NOT_JUDGED, whenMigrated } from './law.ts'

const A_YEAR_AND_A_BIT = 367 * 86_400_000 + 3_661_001
const RUN_LENGTH = 3

export const deterministicLaw: Law = {
  id: 'deterministic',
  title: 'the same log always gives the same bytes',
  hint: 'Derive new ids and times from the log. Two processes that race to publish a successor must write the same one.',
  judge: whenMigrated((first, testCase) => {
    const second = atAnotherTime(() => testCase.migrate())
    const violation = differs('not-deterministic', 'the second time that it is migrated', first, second)
    if (violation || textOf(first) === textOf(second)) return violation
    return { code: 'not-deterministic', message: 'the second time that it is migrated, keys come in another order' }
  }),
}

/** What JSON cannot write is left to the law about that. */
function textOf(value: unknown): string | undefined {
  return attempt(() => JSON.stringify(value)).value
}

/** Two runs within one millisecond would hide an edge that reads the clock. */
function atAnotherTime<Result>(call: () => Result): Result {
  const RealDate = Date
  const now = (): number => RealDate.now() + A_YEAR_AND_A_BIT
  globalThis.Date = new Proxy(RealDate, {
    construct: (target, values) => Reflect.construct(target, values.length > 0 ? values : [now()]) as Date,
    get: (target, key) => (key === 'now' ? now : Reflect.get(target, key)) as unknown,
  })
  try {
    return call()
  } finally {
    globalThis.Date = RealDate
  }
}

export function isolationLaw(subject: EdgeSubject): Law {
  const other = new TestCase(subject, fork(subject))
  return {
    id: 'isolation',
    title: 'stages that run side by side share no state',
    hint: 'Keep all state inside createStage. A provider migrates several sessions at once, and abandons some half way.',
    judge: whenMigrated((alone, testCase) => {
      if (!isRepeatable(alone, testCase)) return NOT_JUDGED
      const run = new StageRun(subject.migration, testCase.input())
      const start = (): StageRun | undefined => attempt(() => new StageRun(subject.migration, other.input())).value
      // The rival is left unfinished at the end. Whether it can migrate at all is not this law's business.
      for (let rival = start(); run.step();) {
        if (!attempt(() => rival?.step()).value) rival = start()
      }
      const situation = 'beside the stage of another session'
      return (
        differs('state-shared', situation, alone, run.finish()) ??
        differs('state-shared', 'after a stage that was abandoned', alone, testCase.migrate())
      )
    }),
  }
}

export const packedRunsLaw: Law = {
  id: 'packed-runs',
  title: 'a packed run gives what its events give one by one',
  hint: 'The kernel never expands a run for a stage. In transformRun, call transformEvent for each of run.expand().',
  judge: whenMigrated((migrated, testCase) => {
    const input = testCase.expandedInput()
    const singly = testCase.migrate(testCase.expandedInput())
    if (input.items.length === 0 || !isRepeatable(migrated, testCase)) return NOT_JUDGED
    const hasStoredRuns = testCase.input().items.some(isRun)
    return (
      (hasStoredRuns ? differs('run-differs', 'with its packed rows as runs', singly, migrated) : undefined) ??
      differs(
        'run-differs',
        'with its events in runs',
        singly,
        testCase.migrate({ ...input, items: inRuns(input.items) }),
      )
    )
  }),
}

function inRuns(events: SessionEvent[]): EventRun[] {
  return Array.from({ length: Math.ceil(events.length / RUN_LENGTH) }, (_, index) => {
    const members = events.slice(index * RUN_LENGTH, (index + 1) * RUN_LENGTH)
    return {
      runType: 'conformance-events',
      firstSeq: index * RUN_LENGTH,
      eventCount: members.length,
      expand: () => members,
    }
  })
}

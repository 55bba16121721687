// The edge carries sound logs, and what it gives can be stored and read again.

import { isDeclared } from '../../../conversation/damage.ts'
import { leavesOf } from '../../../conversation/leaves.ts'
import { isUnsupported } from '../../../formats/kernel/errors.ts'
import { isLosslessJson } from '../../../formats/kernel/json.ts'
import { attempt } from '../cases/attempt.ts'
import { decodeArtifact } from '../cases/stage-run.ts'
import { restoreTarget, storeTarget, type TestCase } from '../cases/test-case.ts'
import type { EdgeSubject } from '../subject/subject.ts'
import { differs, edgeThrew, type Law, NOT_JUDGED, whenMigrated } from './law.ts'

/** DSH lets an edge refuse, as unsupported, a log for which it has no mapping. It must say so, and may not make it the rule. */
export function historyLaw({ settings }: EdgeSubject): Law {
  const logs = { carried: 0, refused: 0, emptied: 0 }
  return {
    id: 'history',
    title: 'a log that the source format accepts migrates to one that the target format accepts',
    hint: 'If the log has no mapping, refuse it with a SessionFormatUnsupportedMigrationError, and declare that under refuses.',
    takesTalks: true,
    judge(testCase) {
      const { value, error } = testCase.outcome
      if (error && isUnsupported(error)) {
        logs.refused++
        if (isRefusalDeclared(testCase, settings.refuses)) return undefined
        const hint = "Such sessions will no longer open. Give them a mapping, or declare it under the edge's refuses."
        return { code: 'sound-log-refused', message: `the edge refuses it: ${testCase.messageOf(error)}`, hint }
      }
      logs.carried++
      if (error) return edgeThrew(error, testCase)
      if (value.events.length === 0 && testCase.log.rows.length > 0) logs.emptied++
      const refusal = attempt(() => restoreTarget(testCase.subject, testCase.migrate())).error
      const hint = "Make the stage and the target restorer agree. A new event type belongs in the edge's eventTypes."
      return (
        refusal && {
          code: 'output-refused',
          message: `the target refuses the result: ${testCase.messageOf(refusal)}`,
          hint,
        }
      )
    },
    conclude() {
      if (logs.emptied * 2 > logs.carried) {
        const message = 'the edge gives no event for most logs, so the laws have nothing to judge'
        return { findings: [{ code: 'nothing-judged', message, hint: 'Emit each event that the stage is given.' }] }
      }
      const message = 'the edge refuses most sound logs'
      return {
        findings:
          logs.refused > logs.carried ? [{ code: 'history-refused', message, hint: 'Give them a mapping.' }] : [],
      }
    },
  }
}

function isRefusalDeclared(testCase: TestCase, refuses: Record<string, string> | undefined): boolean {
  return leavesOf(testCase.expandedInput().items).some(({ column }) => isDeclared(refuses, column))
}

/** What a law's own logs become must be stored and read again too. The law `round-trip` never sees them. */
export function withRoundTrip(law: Law): Law {
  if (!law.probes) return law
  return {
    ...law,
    judge(testCase) {
      const verdict = law.judge(testCase)
      const stored = verdict ?? roundTripLaw.judge(testCase)
      return verdict ?? (typeof stored === 'object' ? { ...stored, hint: roundTripLaw.hint } : undefined)
    },
  }
}

export const roundTripLaw: Law = {
  id: 'round-trip',
  title: 'a migrated log survives being encoded and strictly restored',
  hint: 'The target codec must write and read all that the stage emits. Otherwise a session opens once, and never again.',
  takesTalks: true,
  judge: whenMigrated((migrated, testCase) => {
    const { subject } = testCase
    const isStorable = isLosslessJson([migrated.header, migrated.events])
    if (!isStorable || attempt(() => restoreTarget(subject, testCase.migrate())).error) return NOT_JUDGED
    const { value: reread, error } = attempt(() =>
      restoreTarget(subject, decodeArtifact(subject.edge.targetCodec, storeTarget(subject, testCase.migrate()))),
    )
    if (error)
      return { code: 'successor-unreadable', message: `it cannot be stored and read: ${testCase.describe(error)}` }
    return differs('successor-differs', 'once it is stored and read again', migrated, reread)
  }),
}

// Finds the event types that an edge adds without declaring them, by asking the edge itself.

import { attempt } from '../cases/attempt.ts'
import type { NamedLog } from '../cases/logs.ts'
import { oneEvent } from '../cases/probes.ts'
import { restoreTarget, TestCase } from '../cases/test-case.ts'
import type { SourceFile } from './source-files.ts'
import type { EdgeSubject } from './subject.ts'

const TYPE_LITERAL = /['"`]([a-z][\w-]*(?:\/[\w-]+)+)['"`]/g

/** Those that its stage emits as required events, and those in its sources that its restorer knows by itself. */
export function undeclaredTypes(
  subject: EdgeSubject,
  history: readonly NamedLog[],
  files: readonly SourceFile[],
): string[] {
  const emitted = subject.vocabulary.isDeclared
    ? []
    : history.flatMap((log) => new TestCase(subject, log).outcome.value?.events ?? [])
  const required = emitted.filter(({ type, ignorable }) => typeof type === 'string' && ignorable !== true)
  return [...required.map(({ type }) => type), ...knownToRestorer(subject, files)]
}

function knownToRestorer(subject: EdgeSubject, files: readonly SourceFile[]): string[] {
  const migrated = new TestCase(subject, oneEvent(subject)).outcome.value
  if (!migrated) return []
  const accepts = (type: string): boolean => {
    const events = [...migrated.events, { type, seq: migrated.events.length, time: 0, data: {} }]
    return !attempt(() => restoreTarget(subject, { ...migrated, events })).error
  }
  const literals = new Set(
    files.flatMap(({ code }) => Array.from(code.matchAll(TYPE_LITERAL), ([, type]) => type as string)),
  )
  return accepts('conformance/unknown') ? [] : [...literals].filter(accepts)
}

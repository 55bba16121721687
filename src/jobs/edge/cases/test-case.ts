// One log and one edge. What several laws need of the pair is worked out once.

import { safeErrorText } from '../../../base/privacy/error-text.ts'
import { shownName } from '../../../base/privacy/names.ts'
import type { Artifact } from '../../../formats/kernel/model.ts'
import { copyJson, type Log, restoreWith } from '../../../formats/kernel/whole-log.ts'
import { encoderOf } from '../extend.ts'
import type { EdgeSubject } from '../subject/subject.ts'
import { attempt, type Tried } from './attempt.ts'
import { type Lineage, migrateTimed, type Timed, traceLineage } from './lineage.ts'
import { type NamedLog, versionOf } from './logs.ts'
import { decode, type EdgeInput, expandAll, type ExpandedInput, type Migrated, StageRun } from './stage-run.ts'

export class TestCase {
  readonly subject: EdgeSubject
  readonly log: NamedLog
  private lifted?: Artifact
  private cachedOutcome?: Tried<Migrated>
  private cachedTimed?: Tried<Timed>
  private cachedLineage?: Lineage

  constructor(subject: EdgeSubject, log: NamedLog) {
    this.subject = subject
    this.log = log
  }

  /** A fresh copy of the log as it reaches the edge, with its true cut. */
  input(): EdgeInput & { cut: number } {
    const { edge, from, below } = this.subject
    if (!below || versionOf(this.log) === from) return decode(edge.sourceCodec, this.log)
    this.lifted ??= restoreWith(below, this.log, 'transformed')
    const { header, inheritedEventCount: cut, events } = copyJson(this.lifted)
    return { header, cut, kind: 'transformed', items: events }
  }

  /** The same, event by event. */
  expandedInput(): ExpandedInput {
    const input = this.input()
    return { ...input, items: expandAll(input.items) }
  }

  migrate(input: EdgeInput = this.input()): Migrated {
    return new StageRun(this.subject.migration, input).finish()
  }

  /** An error's message. For a log of the user's, it lacks all that may quote the log. */
  messageOf(error: Error): string {
    const { file, header, rows } = this.log
    return file === undefined ? error.message : safeErrorText(error, [header, ...rows])
  }

  /** The same, after the error's name. */
  describe(error: Error): string {
    return `${shownName(String(error.name))}: ${this.messageOf(error)}`
  }

  /** Of the first, plain migration. Laws must leave it as it is. */
  get outcome(): Tried<Migrated> {
    return (this.cachedOutcome ??= attempt(() => this.migrate()))
  }

  /** Of a migration in which each event has a time of its own. Laws must leave it as it is. */
  get timed(): Timed | undefined {
    return (this.cachedTimed ??= attempt(() => migrateTimed(this.expandedInput(), (it) => this.migrate(it)))).value
  }

  /** Nothing if the edge does not keep times, by which events are followed through it. */
  get lineage(): Lineage | undefined {
    return (this.cachedLineage ??= this.timed && traceLineage(this.timed))
  }
}

/** Runs the target's header validator and restorer. */
export function restoreTarget(
  { edge, vocabulary }: EdgeSubject,
  { header, inheritedEventCount, events }: Artifact,
): Artifact {
  edge.targetHeaderValidator(header)
  return edge.targetRestorer({ header, inheritedEventCount, events }, vocabulary.target)
}

/** The log as it would be read back from a file of the target format. */
export function storeTarget({ edge }: EdgeSubject, { header, inheritedEventCount, events }: Artifact): Log {
  const encoder = encoderOf(edge)
  const rows = events.map((event) => encoder.encodeEvent(event))
  return JSON.parse(JSON.stringify({ header: encoder.encodeHeader(header, inheritedEventCount), rows })) as Log
}

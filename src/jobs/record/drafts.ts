// The fixtures that are to be written for one scenario. Either all of them are written, or none.

import type { FileToWrite } from '../../base/files.ts'
import { removeStaleStages } from '../../base/stages.ts'
import type { Outputs } from '../../logs/outputs.ts'
import type { GateDetails } from '../../report/details/gate.ts'
import type { Result } from '../../report/model.ts'
import { hasError } from '../../report/results.ts'
import { gateFinding } from '../gate/codes.ts'
import type { Fixture } from '../gate/fixtures/discovery.ts'
import { failed, type Judgement, resultOf } from '../gate/judgement.ts'
import type { Restoration, RestoreFailure } from '../gate/restore.ts'

export interface FixtureDraft extends Fixture, Judgement {
  /** Absent when there is nothing to write: `title` or a finding says why. */
  content?: Iterable<Buffer>
  /** The `fixtureDigest` of what `refresh` would write. */
  digest?: string
  /** Whether it takes the place of a file. */
  replaces?: boolean
  /** What became of a role that needs no writing. Such a role holds no other back. */
  title?: string
}

/** A draft of `content`, provided that the gate would pass it. */
export function restoredDraft(
  target: Fixture,
  content: Iterable<Buffer>,
  { outcome, sourceVersion }: Restoration,
): FixtureDraft {
  if (outcome.verdict !== 'restored') {
    return { ...target, ...failed(explained(outcome, 'written as a fixture, the session would no longer restore')) }
  }
  const details = { verdict: outcome.verdict, sourceVersion, events: outcome.eventCount }
  return { ...target, content, findings: [], details }
}

export function explained({ verdict, finding }: RestoreFailure, why: string): RestoreFailure {
  return { verdict, finding: { ...finding, message: `${why}: ${finding.message}` } }
}

/** `note` is written with the fixtures, if there are any, and before them: one that names a missing file does no harm. */
export async function writeDrafts(
  folder: string,
  drafts: readonly FixtureDraft[],
  outputs: Outputs,
  note?: FileToWrite,
): Promise<Result<GateDetails>[]> {
  const isHeldBack = drafts.some(({ content, title, findings }) => !content && !title && hasError(findings))
  const files = drafts.flatMap(({ path, content, replaces }) =>
    content ? { path, content, createOnly: !replaces } : [],
  )
  // A killed run may have left nothing else to do.
  await removeStaleStages(folder)
  if (!isHeldBack) await outputs.save(...(note && files.length > 0 ? [note] : []), ...files)
  return drafts.map(({ id, content, title, findings, details }) => {
    if (!content) return { ...resultOf(id, { findings, details }), title }
    if (isHeldBack) return resultOf(id, { findings: [gateFinding('held-back')], details })
    return { ...resultOf(id, { findings, details }), title: 'written' }
  })
}

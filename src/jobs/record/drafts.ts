// The fixtures that are to be written for one scenario. Either all of them are written, or none.

import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { CannotRunError } from '../../base/job.ts'
import type { Catalog } from '../../formats/kernel/catalog-api.ts'
import type { GateDetails } from '../../report/details/gate.ts'
import type { Result } from '../../report/model.ts'
import { hasError } from '../../report/results.ts'
import { gateFinding } from '../gate/codes.ts'
import type { Fixture } from '../gate/fixtures/discovery.ts'
import type { FixtureReadOptions } from '../gate/fixtures/read.ts'
import { failed, type Judgement, resultOf } from '../gate/judgement.ts'
import { restoreFixture } from '../gate/restore.ts'

export interface FixtureDraft extends Fixture, Judgement {
  /** Absent when there is nothing to write: `title` or a finding says why. */
  text?: string
  title?: string
}

/** A draft of `text`, provided that the gate would pass it. */
export async function checkedDraft(
  target: Fixture,
  text: string,
  catalog: Catalog,
  options: FixtureReadOptions,
): Promise<FixtureDraft> {
  const { outcome, sourceVersion } = await restoreFixture(Buffer.from(text), catalog, options)
  if (outcome.verdict === 'restored') {
    return {
      ...target,
      text,
      findings: [],
      details: { verdict: 'restored', sourceVersion, events: outcome.eventCount },
    }
  }
  const message = `written as a fixture, the session would no longer restore: ${outcome.finding.message}`
  return { ...target, ...failed({ ...outcome, finding: { ...outcome.finding, message } }) }
}

export function writeDrafts(drafts: readonly FixtureDraft[]): Result<GateDetails>[] {
  const isHeldBack = drafts.some(({ findings }) => hasError(findings))
  const unwritten = drafts.filter(({ text }) => text !== undefined)
  if (!isHeldBack) writeAll(unwritten)
  return drafts.map(({ id, text, title, findings, details }) => {
    if (text === undefined) return { ...resultOf(id, { findings, details }), title }
    if (isHeldBack) return resultOf(id, { findings: [gateFinding('held-back')], details })
    return { ...resultOf(id, { findings, details }), title: 'written' }
  })
}

/** Staged first, so that a full disk leaves neither half a fixture nor half a scenario. */
function writeAll(drafts: readonly FixtureDraft[]): void {
  const staged: string[] = []
  try {
    for (const { path, text } of drafts) {
      mkdirSync(dirname(path), { recursive: true })
      staged.push(`${path}.${process.pid}.tmp`)
      writeFileSync(staged.at(-1)!, text!)
    }
    drafts.forEach(({ path }, index) => renameSync(staged[index]!, path))
  } catch (cause) {
    for (const path of staged) rmSync(path, { force: true })
    throw new CannotRunError(`Cannot write the fixtures: ${(cause as Error).message}`, { cause })
  }
}

// Judges one fixture: restores it, and holds it to its name, its history, its snapshot and a provider.

import { basename } from 'node:path'
import type { Catalog } from '../../formats/kernel/catalog-api.ts'
import type { GateDetails } from '../../report/details/gate.ts'
import type { Finding, Result } from '../../report/model.ts'
import { hasError } from '../../report/results.ts'
import { gateFinding } from './codes.ts'
import { nameFindings } from './fixtures/names.ts'
import { type FixtureReadOptions, readFixtureHeader } from './fixtures/read.ts'
import { changeFinding } from './history.ts'
import { failed, type Judgement, resultOf } from './judgement.ts'
import type { FixtureTask } from './plan.ts'
import { failureOf, type Restored, restoreFixture, unreadable } from './restore.ts'
import { Census, type FirstOpinion, placed, secondOpinion } from './second-opinion.ts'
import { checkSnapshot, type SnapshotSettings } from './snapshots.ts'

export interface JudgeSettings extends FixtureReadOptions {
  snapshots?: SnapshotSettings
  /** The catalog is the user's, so what it restores gets a second opinion. */
  isForeign?: boolean
  losses?: FirstOpinion['losses']
  /** Opens a fixture that restored through a provider. */
  through?: (task: FixtureTask, restored: Restored) => Promise<Judgement>
}

export async function judgeFixture(
  task: FixtureTask,
  catalog: Catalog,
  settings: JudgeSettings,
): Promise<Result<GateDetails>> {
  const { findings, details } = await examine(task, catalog, settings)
  findings.push(...(task.findings ?? []))
  if (task.change) findings.push(changeFinding(task.change, catalog.currentVersion))
  return resultOf(task.id, { findings, details })
}

function examine(task: FixtureTask, catalog: Catalog, settings: JudgeSettings): Promise<Judgement> | Judgement {
  if (task.absent) return { findings: [], details: {} }
  if (task.unlisted) return failed(unreadable('folder', task.unlisted))
  return task.unversioned ? examineUnversioned(task.path, settings) : examineVersioned(task, catalog, settings)
}

async function examineVersioned(task: FixtureTask, catalog: Catalog, settings: JudgeSettings): Promise<Judgement> {
  const { limits, signal, snapshots, through } = settings
  const keepEvents = snapshots !== undefined || through !== undefined
  const census = settings.isForeign ? new Census() : undefined
  const restoration = await restoreFixture(task.path, catalog, { limits, signal, keepEvents, sink: census })
  const { outcome, sourceVersion } = restoration
  const { verdict } = outcome
  const findings: Finding[] = []
  if (verdict !== 'restored') {
    const known = { headerLine: restoration.headerLine, version: catalog.currentVersion }
    findings.push(census ? await placed(task.path, outcome, known, settings) : outcome.finding)
  }
  if (sourceVersion !== undefined) findings.push(...nameFindings(basename(task.path), sourceVersion))
  if (restoration.hasByteOrderMark) findings.push(gateFinding('skipped-byte-order-mark', { line: 1 }))
  if (verdict !== 'restored') return { findings, details: { verdict, sourceVersion } }

  const { eventCount: events, inheritedEventCount } = outcome
  const doubts = census
    ? await secondOpinion(
        task.path,
        { catalog, restored: outcome, census, sourceVersion, losses: settings.losses },
        settings,
      )
    : []
  findings.push(...doubts)
  // Events that are known to be wrong must not become the snapshot.
  if (snapshots && !hasError(doubts)) findings.push(...(await checkSnapshot(task.id, outcome, snapshots)))
  const opened = await through?.(task, outcome)
  findings.push(...(opened?.findings ?? []))
  return { findings, details: { verdict, sourceVersion, events, inheritedEventCount, ...opened?.details } }
}

async function examineUnversioned(path: string, options: FixtureReadOptions): Promise<Judgement> {
  try {
    const hasVersion = 'version' in (await readFixtureHeader(path, options))
    const finding = gateFinding(hasVersion ? 'unversioned-has-version' : 'unversioned')
    const findings = [finding, ...nameFindings(basename(path), 0)]
    return { findings, details: { unversioned: true, ...(!hasError(findings) && { why: 'not-applicable' }) } }
  } catch (error) {
    return failed(await failureOf(error, path, options))
  }
}

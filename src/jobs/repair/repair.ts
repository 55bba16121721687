// Brings back the sessions of a store that DSH refuses or cannot go on with. It changes nothing unless told to.

import { CannotRunError } from '../../base/job.ts'
import type { TargetOption } from '../../base/target.ts'
import type { Compression } from '../../contract/adapter.ts'
import { openCatalog } from '../../project/catalogs.ts'
import type { RepairDetails } from '../../report/details/store.ts'
import { createReport, type Report, type Result, withRemarks } from '../../report/model.ts'
import { auditEntries } from '../audit/audit.ts'
import { policiesFor } from '../audit/catalogs.ts'
import type { LabelOptions } from '../audit/conversation.ts'
import type { GoingOnOptions } from '../audit/going-on.ts'
import type { Store } from '../audit/store.ts'
import { type StoreOptions, surveyStore } from '../audit/survey.ts'
import { reported } from '../audit/verdict.ts'
import { selectToRepair, selectToUndo, withCompression } from './scope.ts'
import { Repairs } from './sessions.ts'
import { ownTarget, requireTarget } from './target.ts'
import { undoSession, undoStray } from './undo.ts'

export interface RepairOptions extends Omit<StoreOptions, 'timeoutMs'>, GoingOnOptions, LabelOptions {
  /** Your DSH release, or the format that it writes. Defaults to the DSH that is installed. */
  target?: TargetOption
  /** How your DSH is set to store logs. Defaults to how most of them are stored. */
  compression?: Compression
  /** Applies the plan. Without this or `undo`, nothing is written. */
  write?: boolean
  /** Takes earlier repairs back. */
  undo?: boolean
}

/** Can be interrupted at any point and run again. */
export async function repair(options: RepairOptions = {}): Promise<Report<RepairDetails>> {
  const { write = false, undo, compression, limits, modelAdapter, signal } = options
  if (write && undo)
    throw new CannotRunError('Give --write to apply a repair, or --undo to take it back, but not both.')
  const surveyed = await surveyStore(options)
  const store = compression ? withCompression(surveyed, compression) : surveyed
  refuseDatabase(store)
  const { selected, selection } = (undo ? selectToUndo : selectToRepair)(store, options)
  if (undo) {
    const sessions = new Map(store.sessions.map((session) => [session.id, session]))
    const strays = new Map(store.strays.map((stray) => [stray.id, stray]))
    const results = await inTurn(selected, options, async (id) =>
      sessions.has(id) ? undoSession(store.root, sessions.get(id)!) : undoStray(strays.get(id)!),
    )
    return createReport('repair', { name: 'undo' }, results, selection)
  }

  const own = await ownTarget(options)
  const target = requireTarget(own)
  const catalog = await openCatalog({ target })
  const entries = await auditEntries(store, selected, catalog, {
    ...options,
    onProgress: (progress) => options.onProgress?.({ ...progress, pass: 'audit' }),
  })
  const audited = entries.map((entry) => ({ ...entry, findings: entry.findings.map(reported) }))
  const policy = policiesFor(catalog, limits).deciding
  const repairs = new Repairs(
    { store, target, policy, modelAdapter, signal, isEncodingKnown: Boolean(compression) },
    audited,
    write,
  )
  const results = await inTurn(selected, options, (id) => repairs.resultFor(id))
  const subject = { ...withRemarks(catalog.subject, own.remark), ...(!write && { dryRun: true }) }
  return createReport('repair', subject, results, selection)
}

function refuseDatabase({ root, database }: Store): void {
  if (!database) return
  throw new CannotRunError(
    `${root} has DSH's SQLite store (.segments), which we do not read. DSH may no longer read the logs beside it, so none was changed.`,
  )
}

/** One at a time, so that memory does not grow with the store. */
async function inTurn(
  ids: readonly string[],
  { signal, onProgress }: StoreOptions,
  work: (id: string) => Promise<Result<RepairDetails>>,
): Promise<Result<RepairDetails>[]> {
  const results: Result<RepairDetails>[] = []
  for (const id of ids) {
    signal?.throwIfAborted()
    results.push(await work(id))
    onProgress?.({ id, done: results.length, total: ids.length })
  }
  return results
}

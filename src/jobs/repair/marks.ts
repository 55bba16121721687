// The audit as users get it: each session that `repair` can bring back is marked. The mark comes from a trial in memory,
// since no finding can tell whether the whole session then passes.

import { isRelease } from '../../base/target.ts'
import { formatWrittenBy, isUnknownRelease } from '../../formats/releases.ts'
import { openCatalog } from '../../project/catalogs.ts'
import type { AuditDetails } from '../../report/details/store.ts'
import type { Report, Result } from '../../report/model.ts'
import { audit, type AuditOptions } from '../audit/audit.ts'
import { policiesFor } from '../audit/catalogs.ts'
import { SEARCH_STOPPED } from '../audit/log.ts'
import { findStore } from '../audit/survey.ts'
import { isFault, withDecision } from './faults.ts'
import { ownTarget, WRITTEN_VERSION } from './target.ts'

export async function markedAudit(options: AuditOptions = {}): Promise<Report<AuditDetails>> {
  const report = await audit(options)
  const hasFaults = report.results.some(({ findings }) => findings.some(isFault))
  if (!hasFaults || report.subject.formatVersion !== WRITTEN_VERSION) return report
  const results = await marked(report.results, options)
  return { ...report, results: results.map((result) => ({ ...result, findings: result.findings.map(withDecision) })) }
}

async function marked(results: Result<AuditDetails>[], options: AuditOptions): Promise<Result<AuditDetails>[]> {
  const { root, limits, modelAdapter, signal, onProgress } = options
  const store = await findStore(options)
  if (!store || store.database) return results
  const { target: own = WRITTEN_VERSION } = await ownTarget({
    ...options,
    target: options.target ?? options.config?.target,
  })
  // The command then names no target, so that it refuses until DSH is upgraded.
  const isBeforeUpgrade = isRelease(own) && formatWrittenBy(own) < WRITTEN_VERSION
  const target = isBeforeUpgrade ? WRITTEN_VERSION : isRelease(own) && isUnknownRelease(own) ? 'latest' : own
  const named = root === undefined ? [] : [root.startsWith('-') ? `./${root}` : root]
  const repairArgs = ['repair', ...named, ...(isBeforeUpgrade ? [] : ['--target', String(target)])]
  if (modelAdapter) repairArgs.push('--model-adapter', modelAdapter)

  const { Repairs } = await import('./sessions.ts')
  const policy = policiesFor(await openCatalog({ target }), limits).deciding
  const repairs = new Repairs({ store, target, policy, modelAdapter, signal }, results, false)
  const tried: Result<AuditDetails>[] = []
  for (const result of results) {
    const { id, details, findings } = result
    // A trial would take the time and memory that the audit's limit is there to save.
    const isPastLimit = findings.some(({ message }) => message === SEARCH_STOPPED)
    const repairable = !isPastLimit && (await repairs.resultFor(id)).details.outcome === 'would-repair'
    tried.push(repairable ? { ...result, details: { ...details, repairable, repairArgs } } : result)
    onProgress?.({ id, done: tried.length, total: results.length, pass: 'trying repairs' })
  }
  return tried
}

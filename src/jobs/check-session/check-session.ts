// What `audit` would say of a session that a plugin's test holds, once it is stored. It touches no disk.

import { shownName } from '../../base/privacy/names.ts'
import { originOf } from '../../formats/kernel/context.ts'
import { refusalOf } from '../../formats/kernel/errors.ts'
import { isCount, isLosslessJson } from '../../formats/kernel/json.ts'
import type { JsonObject } from '../../formats/kernel/model.ts'
import { toLines } from '../../logs/bytes/encode.ts'
import { encodeSessionId, generationFileName } from '../../logs/bytes/layout.ts'
import type { HeadedLog } from '../../logs/open/examine.ts'
import { decodeHeader } from '../../logs/open/header.ts'
import { createPolicy, type LogFile, type OpenPolicy } from '../../logs/open/policy.ts'
import { type CatalogOptions, openCatalog } from '../../project/catalogs.ts'
import type { AuditDetails } from '../../report/details/store.ts'
import { findingsOf } from '../../report/findings.ts'
import { createReport, type Report } from '../../report/model.ts'
import type { GoingOnOptions } from '../audit/going-on.ts'
import { judgeLog } from '../audit/log.ts'
import { LONGEST_NAME } from '../audit/lookup.ts'
import { auditResult, type EntryFinding, failedRead, notJudged, reported, type Verdict } from '../audit/verdict.ts'
import { LIVE_CODES } from './codes.ts'
import type { StoredForm } from './live-session.ts'

/** Without `target`, the session must survive every migration up to the newest released format. */
export type CheckSessionOptions = Pick<CatalogOptions, 'target'> & GoingOnOptions

const liveFinding = findingsOf(LIVE_CODES)

export async function checkStored(
  { header, rows }: StoredForm,
  { target, modelAdapter }: CheckSessionOptions,
): Promise<Report<AuditDetails>> {
  const { module, subject } = await openCatalog({ catalog: 'reference', target })
  const sourceVersion = isCount(header.version) ? header.version : undefined
  const verdict = unstorable(header, rows) ?? (await judgeRows(createPolicy(module), header, rows, { modelAdapter }))
  const id = typeof header.id === 'string' ? shownName(header.id) : 'session'
  const findings = verdict.findings.map(reported).map(unexcused)
  return createReport('audit', subject, [auditResult(id, { ...verdict, findings }, { sourceVersion })])
}

function unstorable(header: JsonObject, rows: readonly unknown[]): Verdict | undefined {
  const findings = [header, ...rows].flatMap((row, index) => {
    if (isLosslessJson(row)) return []
    return liveFinding('not-storable', index === 0 ? { line: 1 } : originOf(row, index + 1))
  })
  const { id } = header
  if (id === '' || (typeof id === 'string' && encodeSessionId(id).length > LONGEST_NAME)) {
    findings.unshift(liveFinding('id-not-storable', { line: 1, keyPath: ['id'] }))
  }
  return findings.length > 0 ? { state: 'damaged', opens: false, resumes: false, findings } : undefined
}

async function judgeRows(
  policy: OpenPolicy,
  header: JsonObject,
  rows: readonly unknown[],
  options: GoingOnOptions,
): Promise<Verdict> {
  const version = isCount(header.version) ? header.version : 0
  const file: LogFile = { path: generationFileName(version, 'none'), version, compression: 'none' }
  try {
    const bytes = Buffer.from(toLines([header, ...rows]))
    return await judgeLog(policy, { ...headed(policy, file, header), ...options, bytes, children: [] }, {})
  } catch (error) {
    return notJudged(failedRead(error))
  }
}

function headed(policy: OpenPolicy, file: LogFile, header: JsonObject): HeadedLog {
  try {
    return { file, header: decodeHeader(policy, file, JSON.stringify(header)).header }
  } catch (error) {
    const refusal = refusalOf(error)
    if (!refusal) throw error
    return { file, refusal }
  }
}

/** In a store, recovery excuses a bad last row as a torn write. Here it is what the plugin wrote, and it is lost. */
function unexcused(finding: EntryFinding): EntryFinding {
  if (finding.code !== 'dropped-rows') return finding
  return { ...finding, severity: 'error', hint: 'Correct this event: it and all later ones would be lost.' }
}

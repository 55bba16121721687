// The audit: a read-only prediction of what DSH will do with every session of a store.

import { groupBy } from '../../base/collections.ts'
import { builtEntry } from '../../base/own-package.ts'
import { gather } from '../../base/threads/gather.ts'
import { mapInParallel } from '../../base/threads/map.ts'
import { Threads } from '../../base/threads/threads.ts'
import { parentOf } from '../../formats/v4/child-facts.ts'
import { dependsOnChildren } from '../../logs/open/children.ts'
import type { LogTap } from '../../logs/open/examine.ts'
import type { OpenPolicy } from '../../logs/open/policy.ts'
import type { CatalogChoice } from '../../project/catalog-choice.ts'
import { type CatalogOptions, type LoadedCatalog, openCatalog } from '../../project/catalogs.ts'
import { forOwnDsh } from '../../project/own-dsh.ts'
import { supervisedIfForeign } from '../../project/threads/supervised.ts'
import type { AuditDetails } from '../../report/details/store.ts'
import { createReport, type Report } from '../../report/model.ts'
import { policiesFor } from './catalogs.ts'
import type { LabelOptions } from './conversation.ts'
import { besideDatabase } from './database.ts'
import type { GoingOnOptions } from './going-on.ts'
import { type HeadedSession, isListable, type PlatformOptions, readSessionHeader } from './headers.ts'
import { withSurvey } from './sent/sent.ts'
import { judgeSession, type SessionTask } from './session.ts'
import { type JudgedProvider, StoreFaults } from './store-faults.ts'
import type { Store } from './store.ts'
import { strayResult } from './strays.ts'
import { type StoreOptions, selectEntries } from './survey.ts'
import { type AuditedEntry, reported, type Verdict } from './verdict.ts'

export type AuditOptions = StoreOptions & CatalogOptions & GoingOnOptions & LabelOptions & PlatformOptions

export interface WorkerSetup extends Pick<StoreOptions, 'limits'> {
  choice: CatalogChoice
}

/** Takes no lock and writes nothing, so it is safe beside a running DSH. */
export function audit(options: AuditOptions = {}): Promise<Report<AuditDetails>> {
  return forOwnDsh(options, (own) => supervisedIfForeign('src/jobs/audit/audit.entry', auditHere, own))
}

export async function auditHere(options: AuditOptions): Promise<Report<AuditDetails>> {
  const catalog = await openCatalog(options)
  return withSurvey(options, async (store) => {
    const { selected, selection } = selectEntries(store, options)
    const entries = await auditEntries(store, selected, catalog, options)
    const results = entries.map((entry) => ({ ...entry, findings: entry.findings.map(reported) }))
    return createReport('audit', catalog.subject, results, selection)
  })
}

/** Opening a session at all takes as long as judging this much of its log. */
const BYTES_LIKE_A_SESSION = 20_000

type AuditorOptions = StoreOptions & GoingOnOptions & LabelOptions & PlatformOptions & { provider?: JudgedProvider }

/** Judges the entries of a store whose headers it has read. The rest of the store is consulted, but not judged. */
export interface Auditor {
  sessions: readonly HeadedSession[]
  /** One result for each of `ids`, in their order. */
  entries(ids: readonly string[]): Promise<AuditedEntry[]>
  /** Judges one of `sessions` in this thread, with these children. */
  tapped(session: HeadedSession, children: SessionTask['children'], tap: LogTap): Promise<AuditedEntry>
}

export async function auditEntries(
  store: Store,
  ids: readonly string[],
  catalog: LoadedCatalog,
  options: AuditorOptions,
): Promise<AuditedEntry[]> {
  return (await startAuditor(store, catalog, options)).entries(ids)
}

export async function startAuditor(store: Store, catalog: LoadedCatalog, options: AuditorOptions): Promise<Auditor> {
  const { limits, jobs, timeoutMs, signal, onProgress, modelAdapter, titles } = options
  const policies = policiesFor(catalog, limits)
  const sessions = await gather(store.sessions, async (session) => {
    signal?.throwIfAborted()
    return readSessionHeader(policies.deciding, session, store, options)
  })
  let faults: StoreFaults | undefined
  const resultFor = (session: HeadedSession, verdict: Verdict): AuditedEntry =>
    (faults ??= new StoreFaults(store, sessions, policies.deciding, options)).resultFor(session, verdict)

  async function entries(ids: readonly string[]): Promise<AuditedEntry[]> {
    const tasks = tasksFor(sessions, new Set(ids), policies.deciding).map((task) => ({ ...task, modelAdapter, titles }))
    const setup: WorkerSetup | undefined = catalog.choice && { choice: catalog.choice, limits }
    const verdicts = await mapInParallel(tasks, {
      work: (task) => judgeSession(policies, task, signal),
      workers: setup && { threads: new Threads(builtEntry('src/jobs/audit/worker.entry'), jobs, timeoutMs), setup },
      sizeOf: ({ size }) => size + BYTES_LIKE_A_SESSION,
      signal,
      onDone: ({ id }, done) => onProgress?.({ id, done, total: tasks.length }),
    })
    const judged = verdicts.map((verdict, index) => resultFor(tasks[index]!, verdict))
    const results = [
      ...(store.database ? judged.map(besideDatabase(store.database)) : judged),
      ...store.strays.map((stray) => strayResult(stray, store)),
    ]
    const byId = new Map(results.map((result) => [result.id, result]))
    return ids.flatMap((id) => byId.get(id) ?? [])
  }

  const tapped: Auditor['tapped'] = async (session, children, tap) =>
    resultFor(session, await judgeSession(policies, { ...session, children, modelAdapter, titles }, signal, tap))
  return { sessions, entries, tapped }
}

/** The largest first, so that no thread is left alone with one at the end. */
function tasksFor(sessions: readonly HeadedSession[], ids: ReadonlySet<string>, policy: OpenPolicy): SessionTask[] {
  const listed = sessions.filter(isListable).map(({ file, header }) => ({ file, header: header! }))
  // An id that is stored twice stops the listing, and so the migration; it is no fault of the parent's as well.
  const distinct = new Map(listed.map((entry) => [entry.header.id, entry])).values()
  const byParent = groupBy(distinct, ({ header }) => parentOf(header))
  const childrenOf = ({ file, header }: HeadedSession) =>
    (header && dependsOnChildren(policy, file) && byParent.get(header.id)) || []
  return sessions
    .filter(({ id }) => ids.has(id))
    .map((session) => ({ ...session, children: childrenOf(session) }))
    .sort((a, b) => b.size - a.size)
}

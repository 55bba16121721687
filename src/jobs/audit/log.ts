// The verdict of one catalog on one log. A healthy log is read once; only one that is refused is read again.

import { groupBy } from '../../base/collections.ts'
import { ECHO_RULES } from '../../formats/echo-rules.ts'
import type { ScanSink } from '../../formats/kernel/catalog-api.ts'
import { refusalOf } from '../../formats/kernel/errors.ts'
import { Judge } from '../../formats/kernel/judge.ts'
import type { ChildFact, SessionEvent, SessionHeader } from '../../formats/kernel/model.ts'
import { MOST_FAULTS } from '../../formats/kernel/quota.ts'
import type { Refusal } from '../../formats/kernel/refusal.ts'
import { Validation } from '../../formats/kernel/restorer.ts'
import { unreadChildFact } from '../../formats/v4/child-facts.ts'
import { readLines } from '../../logs/bytes/reader.ts'
import { fileBytes } from '../../logs/bytes/source.ts'
import { readChildFact } from '../../logs/open/children.ts'
import { type OpenedLog, openLog } from '../../logs/open/open.ts'
import type { LogFile, OpenPolicy } from '../../logs/open/policy.ts'
import type { Finding } from '../../report/model.ts'
import { findBlockers } from './blockers.ts'
import { storeFinding } from './codes.ts'
import { isLater, laterLayers, resumeFinding } from './resuming.ts'
import { blockerFinding, refusedBy, type Verdict } from './verdict.ts'

/** A plugin that writes one bad event a step would otherwise fill the report. */
const MOST_FINDINGS_PER_CODE = 1000

export interface LogTask {
  file: LogFile
  /** The header, or else why it is refused. */
  header?: SessionHeader
  refusal?: Refusal
  children: { file: LogFile; header: SessionHeader }[]
}

export interface LogVerdict extends Verdict {
  /** The one that DSH throws. */
  refusal?: Refusal
}

export interface LogOptions {
  signal?: AbortSignal
  onEvent?: (event: SessionEvent) => void
}

/** Rejects for a limit, a failed read or an abort. */
export async function judgeLog(policy: OpenPolicy, task: LogTask, options: LogOptions): Promise<LogVerdict> {
  const { file, header } = task
  const children = await childFacts(policy, task, options.signal)
  let { refusal } = task
  try {
    if (header) return await open(policy, file, header, children, options)
  } catch (error) {
    refusal = refusalOf(error)
    if (!refusal) throw error
  }
  const first = refusal as Refusal
  const findings = policy.catalog.createScan
    ? await explain(policy, file, children, first, options.signal)
    : [blockerFinding(first)]
  return { ...refusedBy(first, findings), refusal }
}

/** DSH takes a child that it cannot read, for whatever reason, as one without a descriptor. */
async function childFacts(
  policy: OpenPolicy,
  { children }: LogTask,
  signal: AbortSignal | undefined,
): Promise<ChildFact[]> {
  const facts: ChildFact[] = []
  for (const child of children) {
    facts.push(
      await readChildFact(policy, child, fileBytes(child.file.path), signal).catch(() => unreadChildFact(child.header)),
    )
  }
  return facts
}

async function open(
  policy: OpenPolicy,
  file: LogFile,
  header: SessionHeader,
  children: ChildFact[],
  { signal, onEvent }: LogOptions,
): Promise<Verdict> {
  const later = new Validation(laterLayers(policy, file), header)
  const sink: ScanSink = {
    emitEvent(event, origin) {
      later.acceptEvent(event, origin)
      onEvent?.(event)
    },
    emitRun: (run, origin) => later.acceptRun(run, origin),
  }
  const log = await openLog(policy, file, fileBytes(file.path), { children, sink, signal })
  const refusals: Refusal[] = []
  later.finish(
    log.inheritedEventCount,
    new Judge({ line: 1 }, { echoRules: ECHO_RULES, onRefusal: (refusal) => refusals.push(refusal) }),
  )
  return {
    state: file.version === policy.catalog.currentVersion ? 'current' : 'migration-required',
    opens: true,
    resumes: refusals.length === 0,
    events: log.eventCount,
    findings: [...abridged(refusals.map(resumeFinding)), ...(await tailFindings(policy, file, log))],
  }
}

async function explain(
  policy: OpenPolicy,
  file: LogFile,
  children: ChildFact[],
  first: Refusal,
  signal: AbortSignal | undefined,
): Promise<Finding[]> {
  const { refusals, dropped, authors } = await findBlockers(policy, file, children, signal)
  const isFirst = ({ code, line }: Refusal) => code === first.code && line === first.line
  const findings = (refusals.some(isFirst) ? refusals : [first, ...refusals])
    .toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0))
    .map((refusal) => ({
      ...(isLater(refusal) ? resumeFinding(refusal) : blockerFinding(refusal)),
      plugin: authors.pluginBehind(refusal),
    }))
  const isDropped = dropped && dropped.refusal.line !== first.line
  const cutShort = `the search stopped at the limit of ${MOST_FAULTS} faults, so there may be others`
  return [
    ...abridged(findings),
    ...(isDropped ? [droppedRows(dropped.refusal, dropped.lines)] : []),
    ...(refusals.length >= MOST_FAULTS ? [storeFinding('more-findings', { message: cutShort })] : []),
  ]
}

async function tailFindings(policy: OpenPolicy, file: LogFile, { tail, lines }: OpenedLog): Promise<Finding[]> {
  if (!tail) return []
  if (tail.dropped?.code === 'blank-line' && (await lastFilledLine(policy, file)) < tail.dropped.line!)
    return [
      storeFinding('torn-tail', {
        message: 'the log ends in blank lines, which DSH leaves out',
        line: tail.dropped.line,
      }),
    ]
  if (tail.dropped) return [droppedRows(tail.dropped, lines)]
  const message =
    file.compression === 'zstd' ? 'the last frame is incomplete' : 'the last line has no newline, so DSH leaves it out'
  return [storeFinding('torn-tail', { message, line: lines + 1 })]
}

async function lastFilledLine({ limits }: OpenPolicy, { path, compression }: LogFile): Promise<number> {
  let last = 0
  await readLines(fileBytes(path), { compression, limits }, (text, line) => {
    if (text.trim() !== '') last = line
  })
  return last
}

function droppedRows({ message, line = 1, seq, eventType, keyPath }: Refusal, lines: number): Finding {
  const loss = `DSH silently drops this row${lines > line ? ` and the ${lines - line} after it` : ', the last'}`
  return storeFinding('dropped-rows', { message: `${loss}: ${message}`, line, seq, eventType, keyPath })
}

function abridged(findings: Finding[]): Finding[] {
  const surplus = [...groupBy(findings, ({ code }) => code)]
    .map(([code, group]) => ({ code, unlisted: group.slice(MOST_FINDINGS_PER_CODE) }))
    .filter(({ unlisted }) => unlisted.length > 0)
  const left = new Set(surplus.flatMap(({ unlisted }) => unlisted))
  const notes = surplus.map(({ code, unlisted }) =>
    storeFinding('more-findings', { message: `at least ${unlisted.length} more of ${code} are not listed` }),
  )
  return [...findings.filter((finding) => !left.has(finding)), ...notes]
}

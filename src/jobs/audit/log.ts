// The verdict of one catalog on one log, as findings.

import { groupBy } from '../../base/collections.ts'
import { ownTrouble } from '../../base/own-trouble.ts'
import { shownName } from '../../base/privacy/names.ts'
import { membersOf } from '../../formats/kernel/json.ts'
import type { SessionEvent, SessionHeader } from '../../formats/kernel/model.ts'
import { MOST_FAULTS } from '../../formats/kernel/quota.ts'
import type { Refusal } from '../../formats/kernel/refusal.ts'
import { unreadChildFact } from '../../formats/v4/child-facts.ts'
import { fileBytes } from '../../logs/bytes/source.ts'
import { type ChildReading, readChild } from '../../logs/open/children.ts'
import { examineLog, type HeadedLog, type LogTap } from '../../logs/open/examine.ts'
import { RESUMING_STAGE } from '../../logs/open/layers.ts'
import type { LogFile, OpenPolicy } from '../../logs/open/policy.ts'
import { holdsRows } from '../../logs/open/tail.ts'
import { refusalFinding } from '../../report/findings.ts'
import { hasError } from '../../report/results.ts'
import { Authors } from './authors.ts'
import { storeFinding } from './codes.ts'
import { type LabelOptions, TurnsAndTitle } from './conversation.ts'
import { type GoingOnOptions, obstacleFinding } from './going-on.ts'
import { tailFinding } from './tail.ts'
import { type EntryFinding, refusedBy, type Verdict } from './verdict.ts'

export const SEARCH_STOPPED = `the search stopped at the limit of ${MOST_FAULTS} faults, so there may be others`

/** A plugin that writes one bad event a step would otherwise fill the report. */
const MOST_FINDINGS_PER_CODE = 1000

export interface LogTask extends HeadedLog, GoingOnOptions, LabelOptions {
  children: { file: LogFile; header: SessionHeader }[]
}

export interface LogVerdict extends Verdict {
  /** The one that DSH throws. */
  refusal?: Refusal
}

export interface LogOptions {
  signal?: AbortSignal
  onEvent?: (event: SessionEvent) => void
  tap?: LogTap
}

/** Rejects for a limit, a failed read or an abort. */
export async function judgeLog(policy: OpenPolicy, task: LogTask, options: LogOptions): Promise<LogVerdict> {
  const { signal, tap } = options
  const readings = await readChildren(policy, task, signal)
  const damaged = new Set<unknown>(readings.flatMap(({ fact, isWhole }) => (isWhole ? [] : fact.childId)))
  const unknownChildren: EntryFinding[] = []
  const authors = new Authors()
  const [stored, restored] = [new TurnsAndTitle(), new TurnsAndTitle()]
  const log = await examineLog(policy, task, {
    signal,
    tap,
    children: readings.map(({ fact }) => fact),
    onRow(row, line) {
      authors.observe(row, line)
      stored.observe(row)
    },
    onEvent(event) {
      restored.observe(event)
      if (damaged.size > 0 && event.type === 'subagent/catalog') unknownChildren.push(...unknownChild(event, damaged))
      options.onEvent?.(event)
    },
  })
  const outlook = log.opens ? log.outlook : undefined
  const findings = abridged([
    ...authors.blame(log.faults).map((fault) => ({ ...faultFinding(fault), plugin: authors.pluginBehind(fault) })),
    ...(outlook?.obstacles ?? []).map((obstacle) => obstacleFinding(obstacle, task)),
  ])
  if (log.tail && (log.opens || holdsRows(log.tail))) findings.push(tailFinding(log.tail, task.file.compression))
  if (log.opens) {
    return {
      state: task.file.version === policy.catalog.currentVersion ? 'current' : 'migration-required',
      opens: true,
      resumes: !hasError(findings),
      events: log.events,
      preset: outlook?.preset && shownName(outlook.preset),
      conversation: restored.label(task),
      findings: [...findings, ...unknownChildren],
    }
  }
  if (log.isCutShort) findings.push(storeFinding('more-findings', { message: SEARCH_STOPPED }))
  return {
    ...refusedBy(log.thrown, findings),
    refusal: log.thrown,
    conversation: log.isCutShort ? {} : stored.label(task),
  }
}

/** DSH takes a child that it cannot read, for whatever reason, as one without a descriptor. */
async function readChildren(policy: OpenPolicy, { children }: LogTask, signal?: AbortSignal): Promise<ChildReading[]> {
  const readings: ChildReading[] = []
  for (const child of children) {
    const unread = { fact: unreadChildFact(child.header), isWhole: false }
    const reading = readChild(policy, child, fileBytes(child.file.path), signal)
    readings.push(await reading.catch((error: unknown) => (ownTrouble(error) ? Promise.reject(error) : unread)))
  }
  return readings
}

function unknownChild({ data }: SessionEvent, damaged: ReadonlySet<unknown>): EntryFinding[] {
  const { childId, mode } = membersOf(data)
  if (mode !== 'unknown' || !damaged.has(childId)) return []
  const message = `the log of child "${shownName(String(childId))}" cannot be read in full, so DSH records it here with an unknown mode`
  return [{ ...storeFinding('child-unread', { message }), successor: 'incomplete' }]
}

function faultFinding(fault: Refusal): EntryFinding {
  const finding = refusalFinding(fault)
  if (fault.stage !== RESUMING_STAGE) return { ...finding, intact: fault.intact ?? false }
  const message = `the session cannot be resumed: ${fault.message}`
  return { ...finding, message, intact: true, successor: 'refused' }
}

function abridged(findings: EntryFinding[]): EntryFinding[] {
  const surplus = [...groupBy(findings, ({ code }) => code)]
    .map(([code, group]) => ({ code, unlisted: group.slice(MOST_FINDINGS_PER_CODE) }))
    .filter(({ unlisted }) => unlisted.length > 0)
  const left = new Set(surplus.flatMap(({ unlisted }) => unlisted))
  const notes = surplus.map(({ code, unlisted }) =>
    storeFinding('more-findings', { message: `at least ${unlisted.length} more of ${code} are not listed` }),
  )
  return [...findings.filter((finding) => !left.has(finding)), ...notes]
}

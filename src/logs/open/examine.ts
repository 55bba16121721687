// All that is wrong with one log. It is opened as DSH opens it, which stops at the first fault. Only a log that is refused
// is read again, by the same feed, for the other faults: collecting them costs time that a sound log should not pay.

import { ECHO_RULES } from '../../formats/echo-rules.ts'
import { GoingOn, type Outlook } from '../../formats/going-on/going-on.ts'
import type { ScanSink } from '../../formats/kernel/catalog-api.ts'
import { refusalOf } from '../../formats/kernel/errors.ts'
import { Judge } from '../../formats/kernel/judge.ts'
import type { ChildFact, SessionEvent, SessionHeader } from '../../formats/kernel/model.ts'
import { MOST_FAULTS } from '../../formats/kernel/quota.ts'
import type { Refusal } from '../../formats/kernel/refusal.ts'
import { Validation } from '../../formats/kernel/restorer.ts'
import { type ByteSource, fileBytes } from '../bytes/source.ts'
import { type FeedOptions, LogFeed } from './feed.ts'
import { resumingLayers } from './layers.ts'
import { type OpenedLog, openLog } from './open.ts'
import type { LogFile, OpenPolicy } from './policy.ts'
import { openingScan } from './scan.ts'
import { type TailContent, tailContent } from './tail.ts'

export interface HeadedLog {
  file: LogFile
  /** The header, or else why it is refused. */
  header?: SessionHeader
  refusal?: Refusal
  /** The bytes of a log that is in no file. */
  bytes?: Buffer
}

/** Follows the one reading in which a log is opened, so that its successor needs no other. */
export interface LogTap extends ScanSink {
  /** Gives what is read in place of the log's bytes, and may hold them back. */
  paced(source: ByteSource): ByteSource
  opened(log: OpenedLog): void
}

export interface ExamineOptions extends Pick<FeedOptions, 'signal'> {
  children: readonly ChildFact[]
  /** Receives the final events, while the log is opened. */
  onEvent?: (event: SessionEvent) => void
  tap?: LogTap
  /** Receives the stored rows of a log that was refused. */
  onRow?: FeedOptions['onRow']
}

export type Examination = {
  /** Each names its layer in `stage`. A log that opens has only those of `RESUMING_STAGE`. */
  faults: Refusal[]
  tail?: TailContent
} & ({ opens: true; events: number; outlook?: Outlook } | { opens: false; thrown: Refusal; isCutShort: boolean })

class TooManyFaults extends Error {}

/** Rejects for a limit, a failed read or an abort. */
export async function examineLog(policy: OpenPolicy, log: HeadedLog, options: ExamineOptions): Promise<Examination> {
  let thrown = log.refusal!
  const source = (): ByteSource => (log.bytes ? [log.bytes] : fileBytes(log.file.path))
  try {
    if (log.header) return await open(policy, log.file, log.header, source(), options)
  } catch (error) {
    thrown = refusalIn(error)
  }
  const isMisnamed = thrown.code === 'plain-text-named-zstd'
  const file: LogFile = isMisnamed ? { ...log.file, compression: 'none' } : log.file
  const { faults, tail } = policy.catalog.createScan
    ? await collectFaults(policy, file, source(), options)
    : { faults: [] }
  const hasThrown = faults.some(({ code, line }) => code === thrown.code && line === thrown.line)
  return {
    opens: false,
    thrown,
    faults: (hasThrown ? faults : [thrown, ...faults]).toSorted((a, b) => a.line! - b.line!),
    tail: tail?.kind === 'dropped-rows' && tail.line === thrown.line ? undefined : tail,
    isCutShort: faults.length >= MOST_FAULTS,
  }
}

async function open(
  policy: OpenPolicy,
  file: LogFile,
  header: SessionHeader,
  source: ByteSource,
  { children, signal, onEvent, tap }: ExamineOptions,
): Promise<Examination> {
  const goingOn = GoingOn.at(header)
  const layers = resumingLayers(policy, file).map((layer) => goingOn?.onResuming(layer) ?? layer)
  const resuming = new Validation(layers, header)
  const sink: ScanSink = {
    emitEvent(event, origin) {
      resuming.acceptEvent(event, origin)
      goingOn?.acceptEvent(event, origin)
      onEvent?.(event)
      tap?.emitEvent(event, origin)
    },
    emitRun(run, origin) {
      resuming.acceptRun(run, origin)
      tap?.emitRun(run, origin)
    },
  }
  const wrapLayer = goingOn?.onOpening.bind(goingOn)
  const log = await openLog(policy, file, tap?.paced(source) ?? source, { children, sink, signal, wrapLayer })
  tap?.opened(log)
  const faults: Refusal[] = []
  resuming.finish(
    log.inheritedEventCount,
    new Judge({ line: 1 }, { onRefusal: (refusal) => faults.push(refusal), echoRules: ECHO_RULES }),
  )
  const outlook = goingOn?.finish(log.inheritedEventCount)
  return { opens: true, events: log.eventCount, faults, outlook, tail: log.tail?.content }
}

async function collectFaults(
  policy: OpenPolicy,
  file: LogFile,
  source: ByteSource,
  { children, signal, onRow }: ExamineOptions,
): Promise<Pick<Examination, 'faults' | 'tail'>> {
  const faults: Refusal[] = []
  let isReading = true
  const feed = new LogFeed(policy, file, {
    signal,
    onRow,
    createScan: (physical, stored, onRefusal) => {
      const furtherLayers = resumingLayers(policy, stored)
      return openingScan(policy, stored, physical, { children, recovery: 'recoverable', furtherLayers, onRefusal })
    },
    onRefusal(refusal) {
      // What the whole-log rules report at the end has a quota of its own.
      if (faults.push(refusal) >= MOST_FAULTS && isReading) throw new TooManyFaults()
    },
  })
  const end = await feed.read(source).catch((error: unknown) => {
    if (!(error instanceof TooManyFaults)) faults.push(refusalIn(error))
  })
  if (!feed.hasHeader) return { faults }
  isReading = false
  const known = faults.length
  const { droppedTail } = feed.finish()
  if (end) return { faults, tail: tailContent(end, file.compression, droppedTail) }
  // With the rest of the log unread, a fault of one event still counts, but none of the log as a whole.
  return { faults: faults.filter(({ eventType }, index) => index < known || eventType !== undefined) }
}

/** Throws on an error that is no verdict on the log. */
function refusalIn(error: unknown): Refusal {
  const refusal = refusalOf(error)
  if (!refusal) throw error
  return refusal
}

// Opens a whole log as DSH's provider does: with recovery, through every edge, and keeping no event itself.

import type { ScanResult, ScanSink } from '../../formats/kernel/catalog-api.ts'
import { toError } from '../../formats/kernel/errors.ts'
import type { ChildFact } from '../../formats/kernel/model.ts'
import type { ByteSource } from '../bytes/source.ts'
import { LogFeed } from './feed.ts'
import type { LogFile, OpenPolicy } from './policy.ts'
import { type OpeningOptions, openingScan, tailScan } from './scan.ts'
import { type TailContent, tailContent } from './tail.ts'

/** The end of a file that does not count. */
export interface Tail {
  /** In a current log, how many bytes a writer keeps. */
  offset: number
  /** In a current log, how many rows were read from beyond `offset`, out of a torn frame. */
  recoveredRows: number
  content: TailContent
}

export interface OpenedLog extends Omit<ScanResult, 'droppedTail'> {
  tail: Tail | undefined
}

interface OpenOptions extends Pick<OpeningOptions, 'wrapLayer'> {
  children: readonly ChildFact[]
  sink?: ScanSink
  signal?: AbortSignal
}

/** Rejects with what `refusalOf` reads when the log does not open. */
export async function openLog(
  policy: OpenPolicy,
  file: LogFile,
  source: ByteSource,
  options: OpenOptions,
): Promise<OpenedLog> {
  const { signal, ...scanOptions } = options
  const isCurrent = file.version === policy.catalog.currentVersion
  const feed = new LogFeed(policy, file, {
    signal,
    createScan: (physical) =>
      openingScan(policy, file, physical, { ...scanOptions, recovery: isCurrent ? 'strict' : 'recoverable' }),
    createTailScan: isCurrent ? (physical) => tailScan(policy, physical) : undefined,
  })
  const end = await feed.read(source)
  const { lines, torn } = end
  const { badRow } = feed
  const isFramed = file.compression === 'zstd'
  // A complete frame cannot be cut short, so a bad row in one could never be repaired.
  if (isCurrent && isFramed && badRow && badRow.line < (torn?.line ?? Infinity)) throw toError(badRow.refusal)

  const { droppedTail, ...log } = feed.finish()
  const content = tailContent(end, file.compression, droppedTail, badRow)
  if (!content) return { ...log, tail: undefined }
  const offset = (isFramed ? torn : (badRow ?? torn))?.offset ?? 0
  const recoveredRows = isFramed && torn ? (badRow?.line ?? lines + 1) - torn.line : 0
  return { ...log, tail: { offset, recoveredRows, content } }
}

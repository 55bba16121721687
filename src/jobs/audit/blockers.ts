// The faults of a log that does not open. A provider stops at the first; this reads on.

import type { Scan } from '../../formats/kernel/catalog-api.ts'
import { refusalOf } from '../../formats/kernel/errors.ts'
import { membersOf } from '../../formats/kernel/json.ts'
import type { ChildFact } from '../../formats/kernel/model.ts'
import { MOST_FAULTS } from '../../formats/kernel/quota.ts'
import type { Refusal } from '../../formats/kernel/refusal.ts'
import type { Limits } from '../../logs/bytes/limits.ts'
import { readHeaderLine } from '../../logs/bytes/reader.ts'
import { mayBeObject, parseRow } from '../../logs/bytes/rows.ts'
import { fileBytes } from '../../logs/bytes/source.ts'
import { feedLog } from '../../logs/open/feed.ts'
import type { LogFile, OpenPolicy } from '../../logs/open/policy.ts'
import { openingScan } from '../../logs/open/scan.ts'
import { Authors } from './authors.ts'
import { laterLayers } from './resuming.ts'

interface Blockers {
  refusals: Refusal[]
  /** Why recovery drops the end of the log, and how many lines the log has. */
  dropped?: { refusal: Refusal; lines: number }
  authors: Authors
}

class TooManyFaults extends Error {}

export async function findBlockers(
  policy: OpenPolicy,
  named: LogFile,
  children: readonly ChildFact[],
  signal?: AbortSignal,
): Promise<Blockers> {
  const blockers: Blockers = { refusals: [], authors: new Authors() }
  const note = (error: unknown) => {
    const refusal = refusalOf(error)
    if (!refusal) throw error
    blockers.refusals.push(refusal)
  }
  let feed: TolerantFeed | undefined
  try {
    const file = await asStored(named, policy.limits, blockers.refusals)
    const options = { children, recovery: 'recoverable', furtherLayers: laterLayers(policy, file) } as const
    const end = await feedLog(policy, file, fileBytes(file.path), { signal, onDamage: note }, (physical) => {
      return (feed = new TolerantFeed(policy.limits, blockers, (onRefusal) =>
        openingScan(policy, file, physical, { ...options, onRefusal }),
      ))
    })
    end.feed.finish(end.lines)
  } catch (error) {
    if (!(error instanceof TooManyFaults)) note(error)
    feed?.finishEarly()
  }
  return blockers
}

/** The file as its content has it, since a wrong name says nothing about the rows. */
async function asStored(file: LogFile, limits: Limits, refusals: Refusal[]): Promise<LogFile> {
  try {
    const text = await readHeaderLine(fileBytes(file.path), { ...file, limits, onDamage() {} })
    const { version } = membersOf(text && parseRow(text, 1, limits))
    return typeof version === 'number' ? { ...file, version } : file
  } catch (error) {
    const refusal = refusalOf(error)
    if (refusal?.code !== 'plain-text-named-zstd') throw error
    refusals.push(refusal)
    return asStored({ ...file, compression: 'none' }, limits, refusals)
  }
}

class TolerantFeed {
  private readonly limits: Limits
  private readonly blockers: Blockers
  private readonly scan: Scan
  /** By line. The codec only learns that such a line is no row. */
  private readonly notJson = new Map<number | undefined, Refusal>()
  private isFinishing = false

  constructor(limits: Limits, blockers: Blockers, createScan: (onRefusal: (refusal: Refusal) => void) => Scan) {
    this.limits = limits
    this.blockers = blockers
    this.scan = createScan((refusal) => {
      const count = blockers.refusals.push(this.explained(refusal))
      // What the whole-log rules report at the end has a quota of its own.
      if (count >= MOST_FAULTS && !this.isFinishing) throw new TooManyFaults()
    })
  }

  accept(text: string, line: number): void {
    // Those that are known already will end the search, unless they are all in a tail that is dropped.
    const isFull = this.notJson.size >= MOST_FAULTS
    if (isFull && !mayBeObject(text)) return
    let row: unknown
    try {
      row = parseRow(text, line, this.limits)
    } catch (error) {
      const refusal = refusalOf(error)
      if (!refusal) throw error
      if (isFull) return
      this.notJson.set(line, refusal)
    }
    this.blockers.authors.observe(row, line)
    this.scan.decodeRow(row, line)
  }

  finish(lines: number): void {
    this.isFinishing = true
    const { droppedTail } = this.scan.finish()
    if (droppedTail) this.blockers.dropped = { refusal: this.explained(droppedTail), lines }
  }

  /** With the rest of the log unread, a fault of one event still counts, but none of the log as a whole. */
  finishEarly(): void {
    const { refusals } = this.blockers
    const known = refusals.length
    this.isFinishing = true
    this.scan.finish()
    this.blockers.refusals = refusals.filter(({ eventType }, index) => index < known || eventType !== undefined)
  }

  private explained(refusal: Refusal): Refusal {
    return this.notJson.get(refusal.line) ?? refusal
  }
}

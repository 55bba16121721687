// One reading of a log through the corrections that are planned so far:
//
//   stored rows -> rounds -> the edges -> stand-ins taken out -> rounds -> v4 events
//
// The first rounds hold only what the edges refuse. All else is corrected at v4, where a log has one shape.

import { createCatalog, ownPart } from '../../../formats/catalog.ts'
import type { Catalog, ScanResult } from '../../../formats/kernel/catalog-api.ts'
import { originOf } from '../../../formats/kernel/context.ts'
import { isCount, isObject } from '../../../formats/kernel/json.ts'
import type { JsonObject, SessionEvent, SessionHeader } from '../../../formats/kernel/model.ts'
import { MOST_FAULTS } from '../../../formats/kernel/quota.ts'
import type { Origin, Refusal } from '../../../formats/kernel/refusal.ts'
import { createRestorer } from '../../../formats/kernel/restorer.ts'
import { seqListFault, toEvent } from '../../../formats/seq-lists.ts'
import { createFramedCodec } from '../../../formats/v2/codec.ts'
import { LATEST_V4 } from '../../../formats/v4/dialect.ts'
import { CURRENT, type Rewrite } from './edit.ts'
import type { ReadRows } from './model.ts'
import type { Deed, Emit, Round } from './round.ts'

export interface RepairPlan {
  /** As stored. */
  header: JsonObject
  /** From `migratorOf`. */
  migrator: Required<Catalog>
  storedRounds: Round[]
  currentRounds: Round[]
}

/** What may be looked at on the way. */
export interface Taps {
  onStored?: Emit
  /** The stored rows as the edges get them. */
  onFed?: Emit
  onMigrated?: Emit
  onDeed?: (deed: Deed, round: Round) => void
  /** Is called before any event, and gives what takes the result. */
  output(header: SessionHeader): Emit
}

export interface ReadingEnd {
  /** Of the codec and the edges, with the seqs that they were given. After the first, no event came out. */
  refusals: Refusal[]
  /** The stored place of a line that was changed before the edges saw it. */
  storedOrigins: Map<unknown, Origin>
  result?: ScanResult
}

/** The catalog's edges alone. The rows of v4 pass too, so that its faults are all found and corrected in one place. */
export function migratorOf({ parts }: Required<Catalog>): Required<Catalog> {
  const framing = ownPart(createFramedCodec({ version: CURRENT, origins: LATEST_V4.origins }))
  const codecs = parts.codecs.map((codec) => (codec.version === CURRENT ? framing : codec))
  return createCatalog({ ...parts, codecs, restoreCurrent: createRestorer([]) })
}

export async function readThrough(plan: RepairPlan, read: ReadRows, taps: Taps): Promise<ReadingEnd> {
  const { storedRounds, currentRounds } = plan
  const end: ReadingEnd = { refusals: [], storedOrigins: new Map() }
  const standIns = new Map<unknown, Rewrite[]>()
  const awaited = new Map<unknown, string>()
  const disguises = storedRounds.flatMap((round) => [...round.disguises])

  function emitEvent(migrated: SessionEvent, { line, seq, eventType }: Origin): void {
    if (end.refusals.length > 0) return
    let event = migrated
    // An edge gives the events that it makes the place of their neighbour.
    if (awaited.get(line) === event.type) {
      for (const restore of standIns.get(line)!) event = restore(event)
      awaited.delete(line)
      standIns.delete(line)
    }
    for (const { remove } of disguises) event = remove(event)
    const origin = { line, seq, eventType, ...end.storedOrigins.get(line) }
    taps.onMigrated?.(event, origin)
    correct(event, origin)
  }
  const scan = plan.migrator.createScan(headerAfter(plan), {
    recovery: 'strict',
    validation: 'current',
    onRefusal: (refusal) => end.refusals.push(refusal),
    // No run outlives the edge to v2.
    sink: { emitEvent, emitRun() {} },
  })
  const correct = chain(currentRounds, taps.output(scan.header), taps.onDeed)

  function decode(row: unknown, line: number): void {
    let disguised = row
    for (const { put } of disguises) disguised = put(disguised as SessionEvent)
    scan.decodeRow(disguised, line)
  }
  function feed(event: SessionEvent, origin: Origin): void {
    const { type } = event
    if (event.seq !== origin.seq) end.storedOrigins.set(origin.line, origin)
    if (standIns.has(origin.line)) awaited.set(origin.line, type === 'steering/message' ? 'user/message' : type)
    taps.onFed?.(event, origin)
    decode(event, origin.line!)
  }
  const correctStored = chain(storedRounds, feed, (deed, round) => {
    const { origin, onceMigrated } = deed
    end.storedOrigins.set(origin.line, origin)
    if (onceMigrated) standIns.set(origin.line, [onceMigrated, ...(standIns.get(origin.line) ?? [])])
    taps.onDeed?.(deed, round)
  })

  await read((row, line) => {
    if (end.refusals.length >= MOST_FAULTS) return
    if (!isEvent(row)) return decode(row, line)
    const [event, origin] = [toEvent(row, row.seq), originOf(row, line)]
    taps.onStored?.(event, origin)
    correctStored(event, origin)
  })
  if (end.refusals.length < MOST_FAULTS) end.result = scan.finish()
  return end
}

function chain(rounds: readonly Round[], last: Emit, onDeed: Taps['onDeed']): Emit {
  return rounds.reduceRight((next, round) => round.start(next, (deed) => onDeed?.(deed, round)), last)
}

/** A packed row is none: no correction changes or moves its chunks. */
function isEvent(row: unknown): row is JsonObject & { seq: number } {
  return isObject(row) && typeof row.type === 'string' && isCount(row.seq) && !seqListFault(row, false)
}

function headerAfter({ header, storedRounds }: RepairPlan): JsonObject {
  const { seedLength } = header
  if (!isCount(seedLength)) return header
  return { ...header, seedLength: storedRounds.reduce((cut, round) => round.newCut(cut), seedLength) }
}

// What would bring one session back: the log to write and the files to set aside. It only reads.

import { basename, dirname } from 'node:path'
import { shownName } from '../../base/privacy/names.ts'
import { membersOf } from '../../formats/kernel/json.ts'
import type { SessionHeader } from '../../formats/kernel/model.ts'
import { generationFileName } from '../../logs/bytes/layout.ts'
import type { ChildReading } from '../../logs/open/children.ts'
import { refusalFinding } from '../../report/findings.ts'
import type { Finding } from '../../report/model.ts'
import { storeFinding } from '../audit/codes.ts'
import { obstacleFinding } from '../audit/going-on.ts'
import { predecessorsOf } from '../audit/predecessors.ts'
import { passedOverFinding } from '../audit/store-faults.ts'
import type { StoredSession } from '../audit/store.ts'
import { reported } from '../audit/verdict.ts'
import { repairFinding } from './codes.ts'
import { Copy, longestOf, orElse, type RepairContext } from './copies.ts'
import type { Flaw, MendedLog } from './corrections/model.ts'
import { callsForWriting, fileCorrection, type PlacedCorrection } from './file-corrections.ts'
import { Unrepairable } from './outcomes.ts'
import { WRITTEN_VERSION } from './target.ts'

export interface Plan {
  /** The log that holds the whole session. Its directory is the one that stays. */
  source: Copy
  header: SessionHeader
  mended: MendedLog
  /** Whether `source` has an older format. Only then does DSH hold each reply to its stream. */
  isMigrated: boolean
  /** The name under which `mended` is written. Absent when DSH can use `source` as it is. */
  newLog?: string
  /** In each directory the highest generation comes last, so that DSH never falls back to an older one. */
  setAside: Copy[]
  /** The older generations that stay, and have nothing that the result should hold. */
  covered: Copy[]
  corrections: PlacedCorrection[]
  /** What there is still to say afterwards. */
  remarks: Finding[]
}

/** Gives the direct children of a session, as they are after their own repair. */
export type ChildrenOf = (id: string) => Promise<ChildReading[]>

/** `places` are the directories of one id. Throws `Unrepairable` rather than plan a part of the work. */
export async function planRepair(
  places: readonly StoredSession[],
  context: RepairContext,
  childrenOf: ChildrenOf,
): Promise<Plan> {
  const { compression } = context.store
  const { source, stale } = await chooseSource(places, context)
  const { session, content } = source
  const header = await source.requireUsableHeader()
  const isCurrent = membersOf(await source.storedHeader()).version === WRITTEN_VERSION
  const children = isCurrent ? [] : await childrenOf(header.id)
  const mended = await mend(source, children, context)

  const isStale = stale.has(source.content.id)
  const own = [
    ...(isStale ? [fileCorrection('stale-successor', content.id, { line: stale.get(content.id)!.line })] : []),
    ...content.corrections,
    ...mended.corrections.map((correction) => ({ ...correction, file: content.id })),
  ]
  const isWritten = own.some(callsForWriting) || content.file.compression !== compression
  if (isWritten) await requireChildrenKnown(mended, children, content.id)
  const name = generationFileName(WRITTEN_VERSION, compression)
  const stays = ({ session: place, content: { file } }: Copy) =>
    place === session && file.compression === compression && file.version <= WRITTEN_VERSION
  const generations = places.flatMap((place) =>
    [place.selected, ...place.otherGenerations].map((file) => new Copy(place, file, context)),
  )
  const extra = generations
    .filter((copy) => !stays(copy))
    .sort((a, b) => a.content.file.version - b.content.file.version)
  for (const copy of extra) if (!(await source.holds(copy))) throw new Unrepairable([], true)
  const { backups, others } = await passedOverCopies(source, context, isWritten)
  const unmerged = isStale ? [] : [...stale.values()]
  if (!isWritten && extra.length === 0 && unmerged.length > 0) throw new Unrepairable(unmerged, true)
  const asideCode = (copy: Copy) => (copy.session === session ? 'mixed-encodings' : 'duplicate-session-id')
  const isMisnamed = (copy: Copy) => copy.session === session && copy.content.file.compression === compression
  return {
    source,
    header,
    mended,
    isMigrated: !isCurrent,
    newLog: isWritten ? name : undefined,
    setAside: [...backups, ...extra],
    covered: generations.filter(
      (copy) => stays(copy) && copy.name !== name && (isStale || !stale.has(copy.content.id)),
    ),
    corrections: [
      ...(isWritten ? own.sort((a, b) => a.line! - b.line!) : []),
      ...extra.flatMap((copy) => (isMisnamed(copy) ? [] : fileCorrection(asideCode(copy), copy.content.id))),
      ...backups.map((copy) => fileCorrection('log-passed-over', copy.content.id)),
    ],
    remarks: [
      ...mended.remaining.map((flaw) => flawFinding(flaw, content.id, context)),
      ...unmerged,
      ...others.map(passedOverFinding),
      ...(mended.isRenumbered ? [repairFinding('seqs-moved', { file: content.id })] : []),
    ],
  }
}

/** `stale` has a warning for each older generation that grew after its migration, by its id. */
async function chooseSource(
  places: readonly StoredSession[],
  context: RepairContext,
): Promise<{ source: Copy; stale: Map<string, Finding> }> {
  const rivals: Copy[] = []
  const grown = new Map<Copy, Finding>()
  for (const place of places) {
    const selected = new Copy(place, place.selected, context)
    const older = predecessorsOf(place)
    const otherEncoding = place.otherGenerations.filter((file) => !older.includes(file))
    rivals.push(selected, ...otherEncoding.map((file) => new Copy(place, file, context)))
    // No older file may stand in for a log whose header is not ours to read.
    for (const rival of rivals) await rival.header()
    for (const [copy, finding] of await selected.stalePredecessors()) grown.set(copy, finding)
  }
  const stale = new Map([...grown].map(([copy, finding]) => [copy.content.id, finding]))
  const source = await orElse(longestOf([...rivals, ...grown.keys()], context), undefined)
  if (source) return { source, stale }
  // Where both generations grew, the older one stays as it is, which need not keep the newer from its repair.
  const newer = await longestOf(rivals, context)
  const stays = ({ session, content }: Copy) =>
    session === newer?.session && content.file.compression === context.store.compression
  if (newer && [...grown.keys()].every(stays)) return { source: newer, stale }
  throw new Unrepairable([], true)
}

async function mend(source: Copy, children: ChildReading[], context: RepairContext): Promise<MendedLog> {
  const { content } = source
  const facts = children.map(({ fact }) => fact)
  const mending = await source.mend(await source.storedHeader(), facts)
  if (mending.outcome !== 'mended') {
    const { flaws, harm, isPastLimit, outcome } = mending
    const reasons = flaws.map((flaw) => flawFinding(flaw, content.id, context))
    if (harm) reasons.push(repairFinding('repair-would-lose', { ...harm, file: content.id }))
    if (isPastLimit) reasons.push(repairFinding('too-many-corrections', { file: content.id }))
    throw new Unrepairable(reasons, outcome === 'needs-decision')
  }
  return mending
}

/** The current log is written once, and would list such a child with an unknown mode for good. */
async function requireChildrenKnown(mended: MendedLog, children: ChildReading[], file: string): Promise<void> {
  const unread = new Set<unknown>(children.flatMap(({ fact, isWhole }) => (isWhole ? [] : fact.childId)))
  if (unread.size === 0) return
  const reasons: Finding[] = []
  await mended.write(({ type, data }) => {
    const { childId, mode } = membersOf(data)
    if (type !== 'subagent/catalog' || mode !== 'unknown' || !unread.has(childId)) return
    const message = `the log of child "${shownName(String(childId))}" cannot be read in full, and is not repaired with it`
    reasons.push(storeFinding('child-unread', { message, file }))
  })
  if (reasons.length > 0) throw new Unrepairable(reasons, true)
}

/** Beside a log that is written anew, a copy that holds nothing more is one of its originals. */
async function passedOverCopies(
  source: Copy,
  context: RepairContext,
  isWritten: boolean,
): Promise<{ backups: Copy[]; others: string[] }> {
  const { session } = source
  const backups: Copy[] = []
  for (const id of isWritten ? session.passedOver.filter((each) => dirname(each) === session.id) : []) {
    const copy = new Copy(session, { name: basename(id) }, context)
    const isOfSession = membersOf(await orElse(copy.storedHeader(), undefined)).id === (await source.header()).id
    if (isOfSession && (await orElse(source.holds(copy), false))) backups.push(copy)
  }
  return { backups, others: session.passedOver.filter((id) => backups.every(({ content }) => content.id !== id)) }
}

function flawFinding(flaw: Flaw, file: string, context: RepairContext): Finding {
  return { ...('grade' in flaw ? reported(obstacleFinding(flaw, context)) : refusalFinding(flaw)), file }
}

// Corrects the events of one log, all or nothing. One fault may hide the next, so the log is read until no finding is
// left that has a correction. Each reading deals with all that it finds, and keeps no more than an outline.

import { groupBy } from '../../../base/collections.ts'
import type { Obstacle } from '../../../formats/going-on/obstacles.ts'
import type { Catalog } from '../../../formats/kernel/catalog-api.ts'
import { toError } from '../../../formats/kernel/errors.ts'
import type { JsonObject } from '../../../formats/kernel/model.ts'
import { referenceCatalog } from '../../../formats/reference.ts'
import { CORRECTORS } from './correctors.ts'
import { CURRENT, Unclear } from './edit.ts'
import { Guard } from './guard.ts'
import type { Correction, DamagedLog, Flaw, Mending, ReadRows, UnmendedLog } from './model.ts'
import { Outline } from './outline.ts'
import { migratorOf, readThrough, type RepairPlan } from './reading.ts'
import { CORRECTION_FACTS, decisionFor } from './remedies.ts'
import { type Correctors, type Deed, Round } from './round.ts'
import { Trial } from './trial.ts'

/** Far more than any chain of faults that hide each other. It bounds the time that a hopeless log takes. */
const MOST_READINGS = 64
/** A reading finds at most `MOST_FAULTS` of a kind, so more would take time in the square of their number. */
const MOST_CORRECTIONS = 60_000

/** What one reading found. */
interface Findings {
  /** At their stored places. */
  flaws: Flaw[]
  storedDeeds: Deed[]
  currentDeeds: Deed[]
  /** The rounds that changed something. */
  active: Set<Round>
  /** Absent while the edges refuse the log. */
  result?: { header: JsonObject; eventCount: number }
  next: Round
}

/** Rejects with what `read` rejects with, and with the refusal of a header. */
export async function mendLog(log: DamagedLog, correctors: Correctors = CORRECTORS): Promise<Mending> {
  const catalog = referenceCatalog(log.target).createSessionFormatCatalogWithChildren(log.children)
  const reading = catalog.readHeader(log.header)
  if ('reason' in reading) throw toError(reading.refusal!)
  const header = log.header as JsonObject
  const plan: RepairPlan = { header, migrator: migratorOf(catalog), storedRounds: [], currentRounds: [] }
  const examine = (): Promise<Findings> => examined(plan, log.read, catalog, correctors)

  let found = await examine()
  for (let readings = 1; !found.next.isEmpty && readings < MOST_READINGS; readings++) {
    const { next } = found
    if (found.storedDeeds.length + found.currentDeeds.length + next.size > MOST_CORRECTIONS) {
      return { outcome: 'not-repairable', flaws: [], isPastLimit: true }
    }
    const rounds = found.result ? plan.currentRounds : plan.storedRounds
    const isDisguised = plan.storedRounds.some(({ disguises }) => disguises.size > 0)
    if (isDisguised) next.disguises.clear()
    rounds.push(next)
    const after = await examine().catch((error: unknown) =>
      error instanceof Unclear ? undefined : Promise.reject(error),
    )
    if (!after || (!after.active.has(next) && next.disguises.size === 0)) {
      rounds.pop()
      break
    }
    found = after
  }

  const { flaws, result, storedDeeds, currentDeeds } = found
  const deeds = [...storedDeeds, ...currentDeeds]
  const stops = flaws.filter((flaw) => stopsSession(flaw, log) || (deeds.length === 0 && decisionFor(flaw)))
  if (!result || stops.length > 0) {
    return { outcome: stops.every(decisionFor) ? 'needs-decision' : 'not-repairable', flaws: stops }
  }
  const harm = deeds.length > 0 ? await harmOf(plan, log.read, found) : undefined
  if (harm) return { outcome: 'not-repairable', flaws: [], harm }
  return {
    outcome: 'mended',
    corrections: listed(deeds),
    remaining: flaws as Obstacle[],
    isRenumbered: deeds.some(({ renumbers }) => renumbers),
    ...result,
    async write(onRow, read = log.read) {
      await readThrough(plan, read, { output: () => (event) => onRow(catalog.encodeCurrentEvent(event)) })
    },
  }
}

async function examined(
  plan: RepairPlan,
  read: ReadRows,
  catalog: Required<Catalog>,
  correctors: Correctors,
): Promise<Findings> {
  const version = plan.header.version as number
  const mayBeRefused = version < CURRENT && plan.currentRounds.length === 0
  const stored = new Outline(version)
  const done = { storedDeeds: [] as Deed[], currentDeeds: [] as Deed[], active: new Set<Round>() }
  let trial!: Trial
  const { refusals, storedOrigins } = await readThrough(plan, read, {
    onFed: mayBeRefused ? (event) => stored.accept(event) : undefined,
    onDeed({ onceMigrated: _spent, ...deed }, round) {
      done.active.add(round)
      done[plan.storedRounds.includes(round) ? 'storedDeeds' : 'currentDeeds'].push(deed)
    },
    output(header) {
      trial = new Trial(catalog, header, version < CURRENT)
      return (event, origin) => trial.accept(event, origin)
    },
  })
  if (refusals.length > 0) {
    const flaws = refusals.map((refusal) => ({ ...refusal, ...storedOrigins.get(refusal.line) }))
    // What the framing of v4 refuses has no correction.
    return { ...done, flaws, next: new Round(mayBeRefused ? refusals : [], stored, correctors) }
  }
  const flaws = trial.finish()
  return {
    ...done,
    flaws: flaws.map((flaw) => trial.locate(flaw)),
    result: { header: trial.header, eventCount: trial.eventCount },
    next: new Round(flaws, trial.outline, correctors),
  }
}

function stopsSession(flaw: Flaw, { modelAdapter }: DamagedLog): boolean {
  return !('grade' in flaw) || flaw.grade === 'stuck' || (flaw.grade === 'route' && modelAdapter !== 'other')
}

async function harmOf(plan: RepairPlan, read: ReadRows, found: Findings): Promise<UnmendedLog['harm']> {
  const byLine = (deeds: Deed[]): Map<unknown, Deed[]> => groupBy(deeds, ({ origin }) => origin.line)
  const stored = plan.storedRounds.length > 0 ? new Guard(byLine(found.storedDeeds), true) : undefined
  const current = new Guard(byLine(found.currentDeeds), false)
  await readThrough(plan, read, {
    onStored: (event, origin) => stored?.acceptBefore(event, origin),
    onMigrated(event, origin) {
      stored?.acceptAfter(event, origin)
      current.acceptBefore(event, origin)
    },
    output: () => (event, origin) => current.acceptAfter(event, origin),
  })
  return stored?.finish() ?? current.finish()
}

function listed(deeds: readonly Deed[]): Correction[] {
  return deeds
    .filter(({ isUnlisted }) => !isUnlisted)
    .map(({ name, code, origin, dropped = [] }) => ({
      code,
      ...origin,
      action: CORRECTION_FACTS[name].action,
      dropped,
    }))
    .sort((a, b) => a.line! - b.line!)
}

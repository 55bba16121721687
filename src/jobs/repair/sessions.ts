// Takes the sessions of a store through their repair, one at a time and children first.

import { basename } from 'node:path'
import { groupBy } from '../../base/collections.ts'
import { isMigrationStage } from '../../logs/bytes/layout.ts'
import { recordsAmong } from '../../logs/repair-record.ts'
import type { AuditDetails, RepairDetails } from '../../report/details/store.ts'
import type { Finding, Result } from '../../report/model.ts'
import { isError } from '../../report/results.ts'
import { storeFinding } from '../audit/codes.ts'
import type { StoredSession } from '../audit/store.ts'
import { writingFaults } from '../audit/writing.ts'
import { repairFinding } from './codes.ts'
import type { RepairContext } from './copies.ts'
import { Families } from './families.ts'
import { isFault, withDecision } from './faults.ts'
import { accessFaults, cacheFaults, withLeases } from './files.ts'
import { Held, isAbout, plannedCorrections, repairResult, stoppedResult, Unrepairable } from './outcomes.ts'
import { type Plan, planRepair } from './plan.ts'
import { blockedFromOutside, isEncodingInDoubt } from './scope.ts'
import { WRITTEN_VERSION } from './target.ts'
import { watchGenerations, writePlan } from './write.ts'

type Audited = Result<AuditDetails>

export class Repairs {
  private readonly context: RepairContext
  private readonly writes: boolean
  private readonly audited: Map<string, Audited>
  /** By the name of their directories. All the directories of one id are repaired together. */
  private readonly places: Map<string, StoredSession[]>
  private readonly writingFaults: ReturnType<typeof writingFaults>
  /** What keeps every session from opening, even after this run. */
  private readonly blocked: Finding | undefined
  private readonly mendsListing: boolean
  private readonly doubtsEncoding: boolean
  private readonly begun = new Set<string>()
  private readonly results = new Map<string, Result<RepairDetails>>()
  private families: Families | undefined

  /** Only the sessions that were `audited` are repaired. */
  constructor(context: RepairContext, audited: readonly Audited[], writes: boolean) {
    this.context = context
    this.writes = writes
    this.audited = new Map(audited.map((entry) => [entry.id, entry]))
    this.places = groupBy(context.store.sessions, ({ id }) => basename(id))
    this.writingFaults = writingFaults(context.store)
    this.blocked = blockedFromOutside(context.store, (id) => this.audited.has(id))
    this.mendsListing = audited.some(({ details }) => details.breaksListing)
    this.doubtsEncoding = !context.isEncodingKnown && isEncodingInDoubt(context.store)
  }

  async resultFor(id: string): Promise<Result<RepairDetails>> {
    const { findings, details } = this.audited.get(id)!
    await this.settle(basename(id))
    const { sourceVersion, conversation, breaksListing } = details
    // What is no session has an outcome only if it stops DSH.
    const result =
      this.results.get(id) ?? repairResult(id, findings, findings.some(isError) ? { outcome: 'not-repairable' } : {})
    const isLeft = result.details.outcome === 'not-repairable' || result.details.outcome === 'held'
    return {
      ...result,
      findings: result.findings.map(withDecision),
      details: { ...result.details, sourceVersion, conversation, ...(isLeft && breaksListing && { breaksListing }) },
    }
  }

  private async settle(name: string): Promise<void> {
    if (this.begun.has(name)) return
    this.begun.add(name)
    const places = this.places.get(name) ?? []
    const faultsOf = (id: string) => this.audited.get(id)?.findings.filter(isFault) ?? []
    try {
      const isDue = places.some(({ id }) => faultsOf(id).length > 0)
      const plan = isDue ? await this.repair(places) : await this.tidy(places)
      for (const { id } of places) this.results.set(id, plan ? this.plannedResult(id, plan) : this.soundResult(id))
    } catch (error) {
      this.context.signal?.throwIfAborted()
      for (const { id } of places) this.results.set(id, stoppedResult(id, error, faultsOf(id), {}))
    }
  }

  /** Nothing for a session whose only fault lay in a child. */
  private async repair(places: readonly StoredSession[]): Promise<Plan | undefined> {
    const { context } = this
    const isCurrent = ({ selected }: StoredSession) => selected.version === WRITTEN_VERSION
    // A new log gets the mode of the one that it replaces, so DSH must be able to write that.
    const obstacles = places.flatMap((place) => [
      ...this.writingFaults(place, true),
      ...(isCurrent(place)
        ? this.writingFaults(place, false).filter(({ file }) => file?.endsWith(place.selected.name))
        : []),
    ])
    if (obstacles.some(({ code }) => code === 'session-held')) throw new Held()
    if (places.some(({ id }) => this.audited.get(id)?.details.state === 'not-judged')) throw new Unrepairable([])
    const barriers = [...obstacles.filter(({ code }) => code === 'not-writable'), ...this.lookupFaults(places)]
    for (const place of places) barriers.push(...(await accessFaults(place)))
    if (barriers.length > 0) throw new Unrepairable(barriers)
    if (this.doubtsEncoding) throw new Unrepairable([repairFinding('encoding-unknown', {})], true)

    // Before the first write, while every log is where the survey found it.
    const families = (this.families ??= await Families.of(context))
    const childrenOf = (id: string) => families.childrenOf(id, (child) => this.settle(basename(child.id)))
    const work = async () => {
      const requireUnchanged = await watchGenerations(places)
      const plan = await planRepair(places, context, childrenOf)
      if (plan.corrections.length === 0) {
        if (families.hasRepairedChild(plan.header.id)) return undefined
        throw new Unrepairable([])
      }
      await requireStorable(plan, obstacles, context.store.root)
      await families.repairing(plan, async () => this.writes && writePlan(plan, context, requireUnchanged))
      return plan
    }
    const directories = places.map(({ directory }) => directory)
    return this.writes ? withLeases(directories, work) : work()
  }

  /** A run that was killed just after it had named the new log has left its stage. */
  private async tidy(places: readonly StoredSession[]): Promise<undefined> {
    for (const place of this.writes ? places : []) {
      const { id, directory, otherNames } = place
      const isUnfinished =
        this.audited.has(id) && recordsAmong(otherNames).length > 0 && otherNames.some(isMigrationStage)
      if (isUnfinished && (await accessFaults(place)).length === 0) await withLeases([directory], async () => {})
    }
  }

  private lookupFaults(places: readonly StoredSession[]): Finding[] {
    const message = this.context.store.lookupFaults?.get(basename(places[0]!.id))
    return message ? [storeFinding('lookup-fails', { message })] : []
  }

  private plannedResult(id: string, { corrections, remarks }: Plan): Result<RepairDetails> {
    const own = <Item extends { file?: string }>(items: Item[]) => items.filter((item) => isAbout(id, item))
    const outcome = this.writes ? 'repaired' : 'would-repair'
    const links = this.audited.get(id)?.findings.filter(({ code }) => code === 'linked-directory') ?? []
    return repairResult(id, [this.blocked ?? [], links, own(remarks)].flat(), {
      outcome,
      corrections: plannedCorrections(own(corrections)),
    })
  }

  private soundResult(id: string): Result<RepairDetails> {
    const findings = this.audited.get(id)?.findings ?? []
    const blocked =
      this.blocked ?? (this.mendsListing ? [] : findings.filter(({ code }) => code === 'blocked-by-store'))
    const warnings = findings.filter(({ severity }) => severity === 'warning')
    return repairResult(id, [blocked, warnings].flat(), { outcome: 'sound' })
  }
}

async function requireStorable(
  { source, header, newLog, setAside }: Plan,
  obstacles: readonly Finding[],
  root: string,
): Promise<void> {
  const { session } = source
  const replaces = [session.selected, ...session.otherGenerations].some(({ name }) => name === newLog)
  const faults = newLog && !replaces ? obstacles.filter(({ code }) => code === 'no-hard-links') : []
  if (newLog) faults.push(...(await accessFaults(session, [newLog])), ...(await cacheFaults(root, header.id)))
  for (const copy of setAside) faults.push(...(await accessFaults(copy.session, [copy.name])))
  if (faults.length > 0) throw new Unrepairable(faults)
}

// The corrections for the findings of one reading, applied to events as they stream by, with references kept right.

import { isCount, isObject, membersOf } from '../../../formats/kernel/json.ts'
import type { SessionEvent } from '../../../formats/kernel/model.ts'
import type { KeyPath, Origin } from '../../../formats/kernel/refusal.ts'
import type { Corrector, Disguise, Edit, EditStep, EventChange, Rewrite } from './edit.ts'
import type { Flaw } from './model.ts'
import type { Outline } from './outline.ts'
import { withNewReferences } from './references.ts'
import { type CorrectionName, correctionsFor } from './remedies.ts'
import { SoFar } from './so-far.ts'

export type Correctors = Readonly<Record<CorrectionName, Corrector>>

interface Cause {
  name: CorrectionName
  code: string
  keyPath: KeyPath
}

/** What was done to one event. */
export interface Deed
  extends Omit<Cause, 'keyPath'>, Pick<EventChange, 'dropped' | 'withdraws' | 'onceMigrated' | 'isUnlisted'> {
  origin: Origin
  moves?: true
  renumbers?: boolean
}

/** An event keeps its `origin` object through every round, and shares it with those that are added beside it. */
export type Emit = (event: SessionEvent, origin: Origin) => void

export class Round {
  readonly disguises = new Set<Disguise>()
  private readonly version: number
  private readonly steps = new Map<number, (EditStep & Cause)[]>()

  /** The flaws have the seqs of the outline. */
  constructor(flaws: readonly Flaw[], outline: Outline, correctors: Correctors) {
    this.version = outline.version
    for (const flaw of flaws) {
      const { seq, code, keyPath = [] } = flaw
      if (!isCount(seq)) continue
      for (const name of correctionsFor(flaw)) {
        for (const step of correctors[name](seq, outline)) {
          if ('put' in step) this.disguises.add(step)
          else this.add({ ...step, name: step.as ?? name, code, keyPath })
        }
      }
    }
  }

  /** The number of events that it looks at. */
  get size(): number {
    return this.steps.size
  }

  get isEmpty(): boolean {
    return this.steps.size + this.disguises.size === 0
  }

  /** The number of inherited events, once some have been moved past the end of that part. */
  newCut(cut: number): number {
    const leaves = ({ seq, moveAfter = 0 }: EditStep): boolean => seq < cut && moveAfter >= cut
    return cut - [...this.steps.values()].filter((steps) => steps.some(leaves)).length
  }

  /** Gives what takes the events of one reading. */
  start(emit: Emit, report: (deed: Deed) => void): Emit {
    const run = new Run(this.version, emit, report)
    return (event, origin) => run.accept(event, origin, this.steps.get(event.seq))
  }

  private add(step: EditStep & Cause): void {
    const steps = this.steps.get(step.seq)
    if (steps) steps.push(step)
    else this.steps.set(step.seq, [step])
  }
}

interface Watch extends Cause {
  edit: Edit
}

type Held = [event: SessionEvent, origin: Origin]

class Run {
  private readonly version: number
  private readonly emit: Emit
  private readonly report: (deed: Deed) => void
  private readonly soFar = new SoFar()
  /** Only those that differ. */
  private readonly newSeqs: number[] = []
  /** By the seq after which they go. */
  private readonly held = new Map<number, Held[]>()
  private readonly forReplacements = new Map<unknown, Watch[]>()
  private forRestOfStep: Watch[] = []
  /** How far an event now lies from its old place. */
  private shift = 0

  constructor(version: number, emit: Emit, report: (deed: Deed) => void) {
    this.version = version
    this.emit = emit
    this.report = report
  }

  accept(given: SessionEvent, origin: Origin, steps: readonly (EditStep & Cause)[] = []): void {
    const { type, seq, surfaceOp } = given
    if (type === 'step/start' || type === 'turn/start') this.forRestOfStep = []
    const inherited = (type === 'tool/result' && isObject(surfaceOp) && this.replaced(surfaceOp)) || []
    const [before, after]: SessionEvent[][] = [[], []]
    let event = given
    let moveAfter: number | undefined
    for (const step of [...this.forRestOfStep, ...inherited, ...steps] as (Partial<EditStep> & Cause)[]) {
      const { name, code, keyPath } = step
      const change = step.edit?.(event, { version: this.version, keyPath, origin, soFar: this.soFar })
      if (step.moveAfter !== undefined && moveAfter === undefined) {
        moveAfter = step.moveAfter
        this.report({ name, code, origin, moves: true, renumbers: true })
      }
      if (!change) continue
      event = change.event
      for (const added of change.before ?? []) {
        before!.push(added)
        this.soFar.accept(added, origin)
      }
      after!.push(...(change.after ?? []))
      this.note(change, { name, code, keyPath }, seq, origin)
    }
    for (const added of before!) this.put(added, seq + this.shift++, origin)
    if (moveAfter === undefined) this.place(event, seq + this.shift, origin)
    else this.hold([event, origin], moveAfter)
    for (const added of after!) this.put(added, seq + ++this.shift, origin)
    for (const [moved, from] of this.held.get(seq) ?? []) this.place(moved, seq + ++this.shift, from)
    this.held.delete(seq)
  }

  private replaced(surfaceOp: unknown): Watch[] | undefined {
    const { start, startSeq = start } = membersOf(surfaceOp)
    return this.forReplacements.get(startSeq)
  }

  private note(change: EventChange, cause: Cause, seq: number, origin: Origin): void {
    const { dropped, withdraws, onceMigrated, isUnlisted, forRestOfStep, forReplacements, before, after } = change
    const renumbers = Boolean(before ?? after)
    this.report({ name: cause.name, code: cause.code, origin, dropped, withdraws, onceMigrated, isUnlisted, renumbers })
    if (forRestOfStep) this.forRestOfStep.push({ ...cause, edit: forRestOfStep })
    if (!forReplacements) return
    const watches = this.forReplacements.get(seq) ?? []
    this.forReplacements.set(seq, [...watches, { ...cause, edit: passedOn(forReplacements) }])
  }

  private hold(entry: Held, until: number): void {
    this.shift--
    const waiting = this.held.get(until)
    if (waiting) waiting.push(entry)
    else this.held.set(until, [entry])
  }

  private place(event: SessionEvent, seq: number, origin: Origin): void {
    if (seq !== event.seq) this.newSeqs[event.seq] = seq
    this.soFar.accept(event, origin)
    this.put(event, seq, origin)
  }

  private put(event: SessionEvent, seq: number, origin: Origin): void {
    const { newSeqs } = this
    const mapped = newSeqs.length > 0 ? withNewReferences(event, this.version, (old) => newSeqs[old] ?? old) : event
    this.emit(seq === event.seq ? mapped : { ...mapped, seq }, origin)
  }
}

function passedOn(rewrite: Rewrite): Edit {
  return (event) => ({ event: rewrite(event), forReplacements: rewrite })
}

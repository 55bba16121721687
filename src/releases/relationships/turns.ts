// Turns and their steps: numbered from 1, never nested, and open around the events that belong to them.

import type { JsonObject } from '../../format/model.ts'
import type { Fault } from '../../format/refusal.ts'
import { describe, isCount } from '../../format/values.ts'
import { fault } from './faults.ts'
import type { Strictness } from './strictness.ts'

/** The turns of a log, or the steps of a turn. After a fault it is in doubt, and agrees with anything. */
class Sequence {
  open: number | null = null
  next = 1
  inDoubt = false

  get mayBeOpen(): boolean {
    return this.inDoubt || this.open !== null
  }

  get mayBeClosed(): boolean {
    return this.inDoubt || this.open === null
  }

  isOpen(stated: unknown): boolean {
    return this.inDoubt || (this.open !== null && stated === this.open)
  }

  /** Doubt ends with the first start that follows on from the one before. */
  start(stated: unknown): boolean {
    const expected = this.inDoubt ? stated === this.next : this.open === null && stated === this.next
    const accepted = expected || this.inDoubt
    this.open = isCount(stated) ? stated : this.next
    this.next = this.open + 1
    this.inDoubt = !expected
    return accepted
  }

  toString(): string {
    return this.open === null ? 'none' : String(this.open)
  }
}

export class Turns {
  readonly #strictness: Strictness
  #turn = new Sequence()
  #step = new Sequence()

  constructor(strictness: Strictness) {
    this.#strictness = strictness
  }

  startTurn({ turn }: JsonObject): Fault | undefined {
    const { open, next } = this.#turn
    this.#step = new Sequence()
    if (this.#turn.start(turn)) return undefined
    return open === null
      ? fault('turn-out-of-order', `turn ${describe(turn)} starts where turn ${next} is due`, ['data', 'turn'])
      : fault('turn-not-closed', `turn ${describe(turn)} starts while turn ${open} is open`)
  }

  endTurn({ turn }: JsonObject): Fault | undefined {
    const found = this.#namesTurn(turn) ?? this.#noStepIsOpen()
    if (this.#turn.open === null) this.#turn.next++
    this.#turn.open = this.#step.open = null
    return found
  }

  startStep({ turn, step }: JsonObject): Fault | undefined {
    const { next } = this.#step
    const found = this.#namesTurn(turn) ?? this.#noStepIsOpen()
    if (this.#step.start(step) || found) return found
    return fault('step-out-of-order', `step ${describe(step)} starts where step ${next} is due`, ['data', 'step'])
  }

  endStep(data: JsonObject): Fault | undefined {
    const found = this.inStep(data)
    this.#step.open = null
    return found
  }

  inTurn(): Fault | undefined {
    if (this.#turn.mayBeOpen) return undefined
    this.#turn.inDoubt = true
    return fault('outside-turn', 'no turn is open')
  }

  inStep({ turn, step }: JsonObject): Fault | undefined {
    if (this.#turn.isOpen(turn) && this.#step.isOpen(step)) return undefined
    if (this.#turn.mayBeOpen && this.#step.mayBeOpen) return this.#wrongStep(turn, step)
    this.#turn.inDoubt ||= this.#turn.open === null
    this.#step.inDoubt = true
    return fault('outside-step', `it names turn ${describe(turn)}, step ${describe(step)}, but no step is open`)
  }

  /** A retry may also be scheduled just after its step has ended. */
  inLatestStep({ turn, step }: JsonObject): Fault | undefined {
    const isLatest = this.#step.inDoubt || step === this.#step.next - 1
    return this.inTurn() ?? (this.#turn.isOpen(turn) && isLatest ? undefined : this.#wrongStep(turn, step))
  }

  /** Whether `turn` is the open turn, or null between turns. */
  isCurrent(turn: unknown): boolean {
    return this.#turn.inDoubt || turn === this.#turn.open
  }

  #namesTurn(turn: unknown): Fault | undefined {
    if (this.#turn.isOpen(turn) || (this.#strictness.matchesAbsence && this.isCurrent(turn))) return undefined
    const message = `it names turn ${describe(turn)}, but turn ${this.#turn.toString()} is open`
    return this.inTurn() ?? fault('wrong-turn', message, ['data', 'turn'])
  }

  #noStepIsOpen(): Fault | undefined {
    return this.#step.mayBeClosed ? undefined : fault('step-not-closed', `step ${this.#step.toString()} is still open`)
  }

  #wrongStep(turn: unknown, step: unknown): Fault {
    const [key, stated, due] = this.#turn.isOpen(turn) ? ['step', step, this.#step] : ['turn', turn, this.#turn]
    const message = `it names ${key} ${describe(stated)}, but ${key} ${due.next - 1} is the current one`
    return fault(key === 'turn' ? 'wrong-turn' : 'wrong-step', message, ['data', key])
  }
}

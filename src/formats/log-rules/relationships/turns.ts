// Turns and their steps: numbered from 1, never nested, and open around the events that belong to them.

import { isCount } from '../../kernel/json.ts'
import type { JsonObject } from '../../kernel/model.ts'
import type { Fault } from '../../kernel/refusal.ts'
import { identify } from '../../kernel/wording.ts'
import { relationshipFault as fault } from './codes.ts'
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
    const expected = this.mayBeClosed && stated === this.next
    const accepted = expected || this.inDoubt
    this.open = isCount(stated) ? stated : this.next
    this.next = this.open + 1
    this.inDoubt = !expected
    return accepted
  }
}

export class Turns {
  private readonly strictness: Strictness
  private turn = new Sequence()
  private step = new Sequence()

  constructor(strictness: Strictness) {
    this.strictness = strictness
  }

  startTurn({ turn }: JsonObject): Fault | undefined {
    const { open, next } = this.turn
    this.step = new Sequence()
    if (this.turn.start(turn)) return undefined
    return open === null
      ? fault('turn-out-of-order', `${identify('turn', turn, 'number')} starts where turn ${next} is due`, [
          'data',
          'turn',
        ])
      : fault('turns-overlap', `${identify('turn', turn, 'number')} starts while turn ${open} is open`)
  }

  endTurn({ turn }: JsonObject): Fault | undefined {
    const found = this.namesTurn(turn) ?? this.noStepIsOpen()
    // DSH counts the end of no turn as a turn.
    if (this.turn.open === null) this.turn.next++
    this.turn.open = this.step.open = null
    return found
  }

  startStep({ turn, step }: JsonObject): Fault | undefined {
    const { next } = this.step
    const found = this.namesTurn(turn) ?? this.noStepIsOpen()
    if (this.step.start(step) || found) return found
    return fault('step-out-of-order', `${identify('step', step, 'number')} starts where step ${next} is due`, [
      'data',
      'step',
    ])
  }

  endStep(data: JsonObject): Fault | undefined {
    const found = this.inStep(data)
    this.step.open = null
    return found
  }

  inTurn(): Fault | undefined {
    if (this.turn.mayBeOpen) return undefined
    this.turn.inDoubt = true
    return fault('outside-turn', 'the event needs an open turn, but there is none')
  }

  inStep({ turn, step }: JsonObject): Fault | undefined {
    if (this.turn.isOpen(turn) && this.step.isOpen(step)) return undefined
    if (this.turn.mayBeOpen && this.step.mayBeOpen) return this.wrongStep(turn, step)
    this.turn.inDoubt ||= this.turn.open === null
    this.step.inDoubt = true
    return fault('outside-step', 'the event needs an open step, but there is none')
  }

  /** A retry may also be scheduled just after its step has ended. */
  inLatestStep({ turn, step }: JsonObject): Fault | undefined {
    const isLatest = this.step.inDoubt || step === this.step.next - 1
    return this.inTurn() ?? (this.turn.isOpen(turn) && isLatest ? undefined : this.wrongStep(turn, step))
  }

  /** Whether `turn` is the open turn, or null between turns. */
  isCurrent(turn: unknown): boolean {
    return this.turn.inDoubt || turn === this.turn.open
  }

  private namesTurn(turn: unknown): Fault | undefined {
    if (this.turn.isOpen(turn) || (this.strictness.matchesAbsence && this.isCurrent(turn))) return undefined
    return this.inTurn() ?? misnamed('turn', turn, this.turn)
  }

  private noStepIsOpen(): Fault | undefined {
    return this.step.mayBeClosed ? undefined : fault('step-not-closed', `step ${this.step.open} is still open`)
  }

  private wrongStep(turn: unknown, step: unknown): Fault {
    return this.turn.isOpen(turn) ? misnamed('step', step, this.step) : misnamed('turn', turn, this.turn)
  }
}

function misnamed(key: 'turn' | 'step', stated: unknown, { next }: Sequence): Fault {
  const message = `the event names ${identify(key, stated, 'number')}, but lies in ${key} ${next - 1}`
  return fault(`wrong-${key}`, message, ['data', key])
}

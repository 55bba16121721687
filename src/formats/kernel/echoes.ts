// Tells an independent refusal from the echo of an earlier one, when every refusal of a log is being collected.
//
// A refused event still travels on, so that numbering holds. Later layers then trip over the same flaw, and rules that
// compare events trip over what it failed to establish. Where the two cannot be told apart, the later refusal is held
// back: it shows once the earlier one is mended, whereas an echo would send someone to edit a sound event.

import type { EchoFacts } from './codes.ts'
import type { Fault, KeyPath, Origin, Refusal } from './refusal.ts'
import { keepLowest, Stretches } from './stretches.ts'

type TypeTest = (eventType: string) => boolean
type PlaceTest = (keyPath: KeyPath) => boolean

/** What the formats tell the filter about their codes, events and members. */
export interface EchoRules {
  factsOf(code: string): EchoFacts
  startsTurn: TypeTest
  startsStep: TypeTest
  /** The rest of its turn depends on it. */
  shapesTurn: TypeTest
  /** Only the rest of its step depends on it. */
  shapesStep: TypeTest
  /** Later events are compared with it, so that they seem misplaced when it is. */
  opensPair: TypeTest
  /** An unknown type without one is damage rather than a plugin's. */
  hasNamespace: TypeTest
  /** Its rules depend on where the inherited part ends. */
  needsCut: TypeTest
  /** Events that are depended on beyond their turn, and by which. */
  dependencies: readonly { cause: TypeTest; dependent: TypeTest }[]
  /** Rules compare this member, or what it holds, between events. */
  isCompared: PlaceTest
  /** It decides which messages are visible. */
  movesMessages: PlaceTest
  /** It lies in a member that holds the seqs of other events. */
  isInReference: PlaceTest
  /** The same, for a member of the payload itself. */
  isInPayloadReference: PlaceTest
}

const DOUBT = 'doubt'

export class EchoFilter {
  private readonly rules: EchoRules
  /** Faults of the log as a whole, such as a missing marker, are laid to the header. */
  private readonly headerLine: number | undefined
  private readonly refusedAt = new Map<number | undefined, Refusal[]>()
  private readonly turns = new Stretches()
  private readonly steps = new Stretches()
  /** Kinds of dependent event, each with the line from which it is in doubt. */
  private readonly doubtedDependents = new Map<TypeTest, number>()
  private referencesDoubtedFrom = Infinity

  constructor(rules: EchoRules, headerLine: number | undefined) {
    this.rules = rules
    this.headerLine = headerLine
  }

  /** Call it for each stored row, in order. */
  observe({ eventType = '', line = 0 }: Origin): void {
    if (this.rules.startsTurn(eventType)) this.turns.start(line)
    if (this.rules.startsStep(eventType)) this.steps.start(line)
  }

  /** Also remembers the refusal, for the sake of later ones. */
  isEcho(refusal: Refusal, fault: Fault): boolean {
    const earlier = this.refusedAt.get(refusal.line) ?? []
    const echo =
      earlier.some((first) => this.repeats(first, refusal, fault)) ||
      (this.comparesEvents(fault) && this.isDoubted(refusal))
    earlier.push(refusal)
    this.refusedAt.set(refusal.line, earlier)
    if (!echo) this.castDoubt(refusal, fault)
    return echo
  }

  private castDoubt(refusal: Refusal, fault: Fault): void {
    const { rules } = this
    const { code, line = 0, eventType = '', keyPath = [] } = refusal
    const { doubtsCut, isHarmless } = rules.factsOf(code)
    const lost = this.losesEvents(refusal)
    this.steps.mark(code, line)
    if (doubtsCut) keepLowest(this.doubtedDependents, rules.needsCut, line)
    if (!lost && (isHarmless || !rules.isCompared(keyPath))) return
    if (lost || rules.movesMessages(keyPath)) this.referencesDoubtedFrom = Math.min(this.referencesDoubtedFrom, line)
    const isReliedOn = !fault.relational || rules.opensPair(eventType)
    const shapesTurn = lost || (isReliedOn && rules.shapesTurn(eventType))
    if (shapesTurn) this.turns.mark(DOUBT, line)
    if (shapesTurn || (isReliedOn && rules.shapesStep(eventType))) this.steps.mark(DOUBT, line)
    for (const { cause, dependent } of rules.dependencies) {
      if (lost || (!fault.relational && cause(eventType))) keepLowest(this.doubtedDependents, dependent, line)
    }
  }

  private isDoubted({ code, line = 0, eventType = '', keyPath = [] }: Refusal): boolean {
    if (line === this.headerLine) return this.doubtedDependents.has(this.rules.needsCut)
    const { withinStep, follows = [] } = this.rules.factsOf(code)
    return (
      (this.turns.follows(DOUBT, line) && !withinStep) ||
      [DOUBT, ...follows].some((mark) => this.steps.follows(mark, line)) ||
      (line > this.referencesDoubtedFrom && this.rules.isInReference(keyPath)) ||
      [...this.doubtedDependents].some(([dependent, from]) => line > from && dependent(eventType))
    )
  }

  private comparesEvents({ relational, keyPath = [] }: Fault): boolean {
    return relational ?? this.rules.isInPayloadReference(keyPath)
  }

  /** Whether any event may now be missing or misnumbered. */
  private losesEvents({ code, eventType = '' }: Refusal): boolean {
    const { row } = this.rules.factsOf(code)
    return row === 'unknown' ? !this.rules.hasNamespace(eventType) : row !== undefined
  }

  /** Whether a refusal of a row says again what an earlier one of that row did, or follows from it. */
  private repeats(first: Refusal, later: Refusal, fault: Fault): boolean {
    const { row, isHarmless } = this.rules.factsOf(first.code)
    if (row === 'misnumbered') return fault.relational === true || later.eventType === undefined
    if (row !== undefined) return true
    const isSameCode = first.code === later.code
    const isSamePlace = overlap(first.keyPath, later.keyPath)
    if (fault.relational) {
      // An edge that finds an event in the wrong place has not read its payload to tell.
      if (fault.unsupported) return isSameCode || (later.keyPath !== undefined && isSamePlace)
      return !isHarmless
    }
    if (first.stage === later.stage) {
      return (isSameCode || this.rules.factsOf(later.code).row === 'unreadable') && isSamePlace
    }
    // Later layers check the same payload once more, so only what they alone do not support is news.
    return !fault.unsupported || isSamePlace
  }
}

function overlap(one: KeyPath = [], other: KeyPath = []): boolean {
  return one.every((key, index) => index >= other.length || key === other[index])
}

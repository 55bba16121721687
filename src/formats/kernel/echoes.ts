// Tells an independent refusal from the echo of an earlier one, when every refusal of a log is being collected.
//
// A refused event still travels on, so that numbering holds. Later layers then trip over the same flaw, and rules that
// compare events trip over what it failed to establish. Where the two cannot be told apart, the later refusal is held
// back: it shows once the earlier one is mended, whereas an echo would send someone to edit a sound event.

import type { Fault, KeyPath, Origin, Refusal } from './refusal.ts'
import { keepLowest, Stretches } from './stretches.ts'

/** A stand-in travels on in place of such a row. */
const UNREADABLE = new Set(['invalid-row', 'invalid-packed-row', 'invalid-seq-list'])

const OUT_OF_SEQUENCE = new Set(['seq-gap', 'seq-rewind'])

/** Events that the rest of their turn depends on. */
const SHAPES_ITS_TURN = /^(turn|step|compact|compaction|request|system|agent)\//

/** Events that only the rest of their step depends on. */
const SHAPES_ITS_STEP = /^(tool|llm|assistant)\//

/** Codes of rules that start afresh with each step. */
const WITHIN_A_STEP = /^(tool-call-|tool-result-unstarted$|retry-(out-of-order|id-mismatch|unscheduled)$)/

/** Events that later ones are compared with, so that those seem misplaced when one of these is. */
const OPENS_A_PAIR = /^(turn\/start|step\/start|llm\/retry|tool\/result)$/

/** Codes that one cause gives to several events, up to the next start of a step: a later one, and those it follows. */
const FOLLOWS = new Map([
  ['prompt-outside-step', ['surface-before-first-step']],
  ['outside-step', ['surface-before-first-step', 'prompt-outside-step']],
  ['surface-span-missing', ['shadowed-span-mismatch']],
  ['surface-sources-incomplete', ['shadowed-span-mismatch']],
])

const DEPENDS_ON_CUT = /^session-log|^subagent\/catalog$/

/** Events that are depended on beyond their turn, and by which. */
const DEPENDENTS: readonly (readonly [cause: RegExp, dependent: RegExp])[] = [
  [/\/message$|^tool\/result$/, /^compact(ion)?\/(summary|prune)$|^session\/title|^image\/offload$/],
  [/^request\/header$/, /^llm\/retry$|^developer\/message$/],
  [/^command\/run$/, /^command\/done$/],
  [/^system\/message$/, /^system\/message$/],
  [/^session\/end-seed$/, DEPENDS_ON_CUT],
]

/** Members that hold the seqs of other events. */
const REFERENCE = /^(sourceEventSeqs?|surfaceOp|shadowedRange|shadowedSeqs|messageSeqs|throughSeq|headerSeq|targets)$/

/** Members, and the containers of members, that rules compare between events. */
const COMPARED =
  /^(data|message|source|content|chunk|header|config|turn|step|kind|type|id|name|arguments|provider|plugin|policyKey|retry|target|inserted|inherited|error|code|surfaceOp|op|start|end|startSeq|endSeq)$|Id$/

const DOUBT = 'doubt'

export class EchoFilter {
  /** Faults of the log as a whole, such as a missing marker, are laid to the header. */
  private readonly headerLine: number | undefined
  private readonly refusedAt = new Map<number | undefined, Refusal[]>()
  private readonly turns = new Stretches()
  private readonly steps = new Stretches()
  /** Kinds of dependent event, each with the line from which it is in doubt. */
  private readonly doubtedDependents = new Map<RegExp, number>()
  private referencesDoubtedFrom = Infinity

  constructor(headerLine: number | undefined) {
    this.headerLine = headerLine
  }

  /** Call it for each stored row, in order. */
  observe({ eventType, line = 0 }: Origin): void {
    if (eventType === 'turn/start') this.turns.start(line)
    if (eventType === 'turn/start' || eventType === 'step/start') this.steps.start(line)
  }

  /** Also remembers the refusal, for the sake of later ones. */
  isEcho(refusal: Refusal, fault: Fault): boolean {
    const earlier = this.refusedAt.get(refusal.line) ?? []
    const echo =
      earlier.some((first) => repeats(first, refusal, fault)) || (comparesEvents(fault) && this.isDoubted(refusal))
    earlier.push(refusal)
    this.refusedAt.set(refusal.line, earlier)
    if (!echo) this.castDoubt(refusal, fault)
    return echo
  }

  private castDoubt(refusal: Refusal, fault: Fault): void {
    const { code, line = 0, eventType = '', keyPath = [] } = refusal
    const lost = losesEvents(refusal)
    const key = keyPath.findLast((part) => typeof part === 'string') ?? 'data'
    this.steps.mark(code, line)
    if (code === 'missing-seed-marker') keepLowest(this.doubtedDependents, DEPENDS_ON_CUT, line)
    if (!lost && (code === 'unexpected-member' || !COMPARED.test(key))) return
    const movesSurface = lost || keyPath[0] === 'surfaceOp'
    if (movesSurface) this.referencesDoubtedFrom = Math.min(this.referencesDoubtedFrom, line)
    const isReliedOn = !fault.relational || OPENS_A_PAIR.test(eventType)
    const shapesTurn = lost || (isReliedOn && SHAPES_ITS_TURN.test(eventType))
    if (shapesTurn) this.turns.mark(DOUBT, line)
    if (shapesTurn || (isReliedOn && SHAPES_ITS_STEP.test(eventType))) this.steps.mark(DOUBT, line)
    for (const [cause, dependent] of DEPENDENTS) {
      if (lost || (!fault.relational && cause.test(eventType))) keepLowest(this.doubtedDependents, dependent, line)
    }
  }

  private isDoubted({ code, line = 0, eventType = '', keyPath = [] }: Refusal): boolean {
    if (line === this.headerLine) return this.doubtedDependents.has(DEPENDS_ON_CUT)
    return (
      (this.turns.follows(DOUBT, line) && !WITHIN_A_STEP.test(code)) ||
      [DOUBT, ...(FOLLOWS.get(code) ?? [])].some((mark) => this.steps.follows(mark, line)) ||
      (line > this.referencesDoubtedFrom && keyPath.some((key) => REFERENCE.test(String(key)))) ||
      [...this.doubtedDependents].some(([dependent, from]) => line > from && dependent.test(eventType))
    )
  }
}

function comparesEvents({ relational, keyPath = [] }: Fault): boolean {
  return relational ?? (keyPath[0] === 'data' && REFERENCE.test(String(keyPath[1])))
}

/** Whether any event may now be missing or misnumbered. A type with no namespace is damage rather than a plugin's. */
function losesEvents({ code, eventType = '' }: Refusal): boolean {
  return (
    UNREADABLE.has(code) || OUT_OF_SEQUENCE.has(code) || (code === 'unknown-event-type' && !/[/:.]/.test(eventType))
  )
}

/** Whether a refusal of a row says again what an earlier one of that row did, or follows from it. */
function repeats(first: Refusal, later: Refusal, fault: Fault): boolean {
  if (OUT_OF_SEQUENCE.has(first.code)) return fault.relational === true || later.eventType === undefined
  if (UNREADABLE.has(first.code) || first.code === 'unknown-event-type') return true
  const isSameCode = first.code === later.code
  const isSamePlace = overlap(first.keyPath, later.keyPath)
  if (fault.relational) {
    // An edge that finds an event in the wrong place has not read its payload to tell.
    if (fault.unsupported) return isSameCode || (later.keyPath !== undefined && isSamePlace)
    return first.code !== 'unexpected-member'
  }
  if (first.stage === later.stage) return (isSameCode || UNREADABLE.has(later.code)) && isSamePlace
  // Later layers check the same payload once more, so only what they alone do not support is news.
  return !fault.unsupported || isSamePlace
}

function overlap(one: KeyPath = [], other: KeyPath = []): boolean {
  return one.every((key, index) => index >= other.length || key === other[index])
}

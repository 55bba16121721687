// Tells an independent refusal from the echo of an earlier one, when every refusal of a log is being collected.
//
// A refused event still travels on, so that numbering holds. Later layers then trip over the same flaw, and rules that
// compare events trip over what it failed to establish. Where the two cannot be told apart, the later refusal is held
// back: it shows once the earlier one is mended, whereas an echo would send someone to edit a sound event.

import type { Fault, KeyPath, Origin, Refusal } from './refusal.ts'

/** A stand-in travels on in place of such a row. */
const UNREADABLE = new Set(['invalid-row', 'invalid-packed-row', 'invalid-seq-list'])

/** After one of these, events may be missing or no longer have their stored numbers. */
const LOST_EVENTS = new Set([...UNREADABLE, 'seq-gap', 'seq-rewind'])

/** Events whose meaning the rest of their turn depends on. */
const SHAPES_ITS_TURN = /^(turn|step|tool|llm|compact(ion)?|request)\/|^(assistant|system)\/message$|^agent\/inbox/

/** Events that are depended on beyond their turn, and by which. */
const DEPENDENTS: readonly (readonly [cause: RegExp, dependent: RegExp])[] = [
  [/\/message$|^tool\/result$/, /^compact(ion)?\/(summary|prune)$|^session\/title|^image\/offload$/],
  [/^request\/header$/, /^llm\/retry|^developer\/message$/],
  [/^command\/run$/, /^command\/done$/],
  [/^compact/, /^compact/],
  [/^session\/end-seed$/, /^session-log|^subagent\/catalog$/],
]

/** Members that hold the seqs of other events. */
const REFERENCE = /^(sourceEventSeqs?|surfaceOp|shadowedRange|shadowedSeqs|messageSeqs|throughSeq|headerSeq|targets)$/

/** Members, and the containers of members, that rules compare between events. */
const COMPARED =
  /^(data|message|source|content|header|config|turn|step|kind|type|id|name|arguments|provider|plugin|policyKey|retry|target|inserted|inherited|error|code|surfaceOp|op|start|end|startSeq|endSeq)$|Id$/

export class EchoFilter {
  private readonly refusedAt = new Map<number | undefined, Refusal[]>()
  private readonly turnStarts: number[] = []
  /** Turns, by their place in `turnStarts`, with the line from which they cannot be trusted. */
  private readonly doubtedTurns = new Map<number, number>()
  private readonly doubtedDependents = new Map<RegExp, number>()
  private referencesDoubtedFrom = Infinity
  private surfaceDoubtedFrom = Infinity

  /** Call it for each stored row, in order. */
  observe({ eventType, line = 0 }: Origin): void {
    if (eventType === 'turn/start') this.turnStarts.push(line)
  }

  /** Also remembers the refusal, for the sake of later ones. */
  isEcho(refusal: Refusal, fault: Fault): boolean {
    const earlier = this.refusedAt.get(refusal.line) ?? []
    const echo =
      earlier.some((first) => repeats(first, refusal, fault)) || (fault.relational === true && this.isDoubted(refusal))
    this.refusedAt.set(refusal.line, earlier)
    earlier.push(refusal)
    if (!echo && (!fault.relational || refusal.keyPath?.[0] === 'surfaceOp')) this.castDoubt(refusal)
    return echo
  }

  private castDoubt({ code, line = 0, eventType = '', keyPath = [] }: Refusal): void {
    const lost = LOST_EVENTS.has(code)
    const key = keyPath.findLast((part) => typeof part === 'string') ?? 'data'
    if (!lost && (code === 'unexpected-member' || !COMPARED.test(key))) return
    if (lost) this.referencesDoubtedFrom = Math.min(this.referencesDoubtedFrom, line)
    if (keyPath[0] === 'surfaceOp') this.surfaceDoubtedFrom = Math.min(this.surfaceDoubtedFrom, line)
    if (lost || SHAPES_ITS_TURN.test(eventType)) keepLowest(this.doubtedTurns, this.turnOf(line + 1), line)
    for (const [cause, dependent] of DEPENDENTS) {
      if (lost || cause.test(eventType)) keepLowest(this.doubtedDependents, dependent, line)
    }
  }

  private isDoubted({ line = Infinity, eventType, keyPath = [] }: Refusal): boolean {
    // A fault of the log as a whole, such as a missing marker, has no event.
    if (eventType === undefined) return this.referencesDoubtedFrom < Infinity || this.doubtedDependents.size > 0
    const referencesFrom = Math.min(this.referencesDoubtedFrom, this.surfaceDoubtedFrom)
    return (
      line > (this.doubtedTurns.get(this.turnOf(line)) ?? Infinity) ||
      (line > referencesFrom && keyPath.some((key) => REFERENCE.test(String(key)))) ||
      [...this.doubtedDependents].some(([dependent, from]) => line > from && dependent.test(eventType))
    )
  }

  /** How many turns start before this line. A `turn/start` so counts with the turn before, whose end it relies on. */
  private turnOf(line: number): number {
    let [low, high] = [0, this.turnStarts.length]
    while (low < high) {
      const middle = (low + high) >>> 1
      if ((this.turnStarts[middle] as number) < line) low = middle + 1
      else high = middle
    }
    return low
  }
}

/** Whether a refusal of a row says again what an earlier one of that row did, or follows from it. */
function repeats(first: Refusal, later: Refusal, fault: Fault): boolean {
  if (UNREADABLE.has(first.code)) return true
  if (LOST_EVENTS.has(first.code) || later.eventType === undefined) return fault.relational === true
  const isSameCode = first.code === later.code
  const isSamePlace = overlap(first.keyPath, later.keyPath)
  if (fault.relational) {
    // An edge that finds an event in the wrong place has not read its payload to tell.
    if (fault.unsupported) return isSameCode || (later.keyPath !== undefined && isSamePlace)
    return first.code !== 'unexpected-member'
  }
  if (first.stage === later.stage) return isSameCode && isSamePlace
  // Later layers check the same payload once more, so only what they alone do not support is news.
  return !fault.unsupported || isSamePlace
}

function overlap(one: KeyPath = [], other: KeyPath = []): boolean {
  return one.every((key, index) => index >= other.length || key === other[index])
}

function keepLowest<Key>(lines: Map<Key, number>, key: Key, line: number): void {
  lines.set(key, Math.min(lines.get(key) ?? line, line))
}

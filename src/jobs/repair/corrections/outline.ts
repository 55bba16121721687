// The little that is kept of a whole log, from which a correction tells which events to change.

import { MESSAGE_TYPES } from '../../../conversation/pieces.ts'
import { isObject, membersOf } from '../../../formats/kernel/json.ts'
import type { SessionEvent } from '../../../formats/kernel/model.ts'
import { member } from '../../../formats/unchecked.ts'
import { referencesOf } from './references.ts'

export class Outline {
  readonly version: number
  /** By seq. Stream chunks have none. */
  readonly types = new Map<unknown, string>()
  /** The seqs of the messages that replace others. */
  readonly replacements = new Set<number>()
  /** Of those, the system and assistant messages that say nothing, but for one that replaces the head. */
  readonly tombstones = new Set<number>()
  /** The events before the first step, each with the seqs that it refers to. */
  readonly preamble = new Map<number, number[]>()
  /** The turn and step of each step/start that follows a system message, by its seq. */
  readonly steps = new Map<number, { turn: unknown; step: unknown }>()
  firstStep: number | undefined
  /** Whether a replacement hides messages from before the first step together with later ones. */
  spansFirstStep = false
  private readonly claimed = new Map<string, Set<number>>()
  private firstMessage: unknown
  private lastMessageType: string | undefined

  constructor(version: number) {
    this.version = version
  }

  accept(event: SessionEvent): void {
    const { type, seq, surfaceOp, data } = event
    if (type === 'assistant/chunk') return
    this.types.set(seq, type)
    if (type === 'step/start') {
      const { turn, step } = membersOf(data)
      if (this.lastMessageType === 'system/message') this.steps.set(seq, { turn, step })
      this.firstStep ??= seq
    }
    if (this.firstStep === undefined) this.preamble.set(seq, referencesOf(event, this.version))
    if (!MESSAGE_TYPES.has(type)) return
    this.firstMessage ??= seq
    this.lastMessageType = type
    if (!isObject(surfaceOp)) return
    this.replacements.add(seq)
    const isEmpty = member(member(membersOf(data).message, 'content'), 'length') === 0
    const { start, startSeq = start, endSeq } = surfaceOp
    this.spansFirstStep ||= this.preamble.has(startSeq as number) && !this.preamble.has(endSeq as number)
    if (startSeq === this.firstMessage) {
      const isHead = this.types.get(this.firstMessage) === 'system/message'
      this.firstMessage = seq
      if (isHead) return
    }
    if (isEmpty && type !== 'tool/result') this.tombstones.add(seq)
  }

  isMessage(seq: number): boolean {
    return MESSAGE_TYPES.has(this.types.get(seq)!)
  }

  /**
   * The seqs from `first` on, up to the next event whose type is `end`. None is given twice for one `end`, so that many
   * findings in one stretch cost no more than one.
   */
  stretch(first: number, end: RegExp): number[] {
    const claimed = this.claimed.get(end.source) ?? new Set()
    this.claimed.set(end.source, claimed)
    const seqs: number[] = []
    for (let seq = first; this.types.has(seq) && !claimed.has(seq) && !end.test(this.types.get(seq)!); seq++) {
      seqs.push(seq)
      claimed.add(seq)
    }
    return seqs
  }
}

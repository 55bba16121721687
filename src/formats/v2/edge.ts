// The edge from v1 to v2: folds stream chunks into the message that cites them, or into an attempt event.

import { formatFault } from '../codes.ts'
import { DELIVERY, deliveryFault } from '../delivery.ts'
import { announcedCut, releasedEdge, unknownTypeFault, withStringType } from '../edge.ts'
import { membersOf } from '../kernel/json.ts'
import type { EventRun, JsonObject, SessionEvent, SessionHeader } from '../kernel/model.ts'
import type { Context, Migration, Stage, StageInput } from '../kernel/parts.ts'
import type { Origin } from '../kernel/refusal.ts'
import { faultsIn, refuseAll } from '../payload-rules/rule.ts'
import type { Descriptors } from '../v0/descriptors.ts'
import { legacyGoalChange } from '../v0/messages.ts'
import { isChunkRun } from '../v0/packed-rows.ts'
import { type RuleOf, rulesOf } from '../v0/vocabulary.ts'
import { v1Payloads } from '../v1/vocabulary.ts'
import { Attempt } from './attempt.ts'
import { OpenTurn } from './open-turn.ts'
import { Renumbering } from './renumbering.ts'
import { chunkFaults } from './stream.ts'

const CLOSES_ATTEMPT = new Set(['step/end', 'turn/end', 'llm/retry', 'llm/retry-started'])

export function createV1ToV2(descriptors: Descriptors): Migration {
  const payloadRule = rulesOf(v1Payloads(descriptors))
  return releasedEdge({ fromVersion: 1, createStage: (input) => new V1ToV2Stage(input, payloadRule) })
}

class V1ToV2Stage implements Stage<Context> {
  private readonly header: SessionHeader
  private readonly cut: number
  private readonly payloadRule: RuleOf
  /** The edge before has checked the payloads of a log that was stored as v0. */
  private readonly checksPayloads: boolean
  private readonly output: Renumbering
  private readonly turn = new OpenTurn()
  private attempt: Attempt | undefined
  private lastTime: number
  private lastOrigin: Origin | undefined
  private hasRefusedCut = false

  constructor(input: StageInput, payloadRule: RuleOf) {
    this.header = input.sourceHeader
    this.cut = announcedCut(input)
    this.payloadRule = payloadRule
    this.checksPayloads = input.sourceKind === 'decoded'
    this.output = new Renumbering(this.header.isSeeded ? this.cut : undefined)
    this.lastTime = this.header.createdAt
  }

  transformEvent(event: SessionEvent, context: Context): void {
    this.lastTime = event.time
    this.lastOrigin = context.origin
    if (event.type === 'assistant/chunk') return this.foldChunk(event, context)
    const rule = this.payloadRule(event.type)
    if (!rule) {
      context.refuse(unknownTypeFault(event.type, 1))
      return this.emitInOrder(withStringType(event), context)
    }
    if (this.checksPayloads) refuseAll(faultsIn(rule, event.data, event.seq, ['data']), context)
    if (event.type === 'turn/start' && this.turn.isOpen) this.closeOpenTurn(event, context)
    if (event.type === DELIVERY && membersOf(event.data).sessionFormatVersion === 1) {
      const fault = deliveryFault(event, this.header, this.cut)
      if (fault) context.refuse(fault)
    }
    this.turn.observe(event)
    if (event.type === 'assistant/message') return this.foldMessage(event, context)
    const goalChange = event.type === 'user/message' ? legacyGoalChange(event.data) : undefined
    if (goalChange !== undefined) return this.splitGoalMessage(event, goalChange, context)
    if (CLOSES_ATTEMPT.has(event.type)) this.closeAttempt(context)
    this.emitInOrder(event, context)
  }

  transformRun(run: EventRun, context: Context): void {
    if (!isChunkRun(run)) {
      for (const event of run.expand()) this.transformEvent(event, context)
      return
    }
    this.lastTime = run.lastTime
    this.lastOrigin = context.origin
    const attempt = this.attemptFor(run.turn, run.step, run.firstSeq, context)
    // DSH looks only inside the run here, so it misses a cut between an attempt's earlier chunks and the run.
    this.checkCut(run.firstSeq, run.lastSeq, context)
    attempt.stream.addRecord(run.stream, run.lastTime)
    attempt.noteChunks(run.firstSeq, run.lastSeq, run.lastTime, context.origin)
  }

  finish(context: Context): number {
    this.closeAttempt(context)
    return this.output.finish(this.lastTime, context, this.lastOrigin ?? context.origin)
  }

  private foldChunk(event: SessionEvent, context: Context): void {
    const isRefused = refuseAll(chunkFaults(event), context)
    const { turn, step, chunk } = membersOf(event.data)
    const attempt = this.attemptFor(turn, step, event.seq, context)
    this.checkCut(attempt.firstSeq, event.seq, context)
    if (!isRefused) attempt.stream.addChunk(event.time, chunk as JsonObject)
    attempt.noteChunks(event.seq, event.seq, event.time, context.origin)
    attempt.hasFinished = membersOf(chunk).type === 'finish'
  }

  /** The attempt that a chunk of this turn and step continues or starts. */
  private attemptFor(turn: unknown, step: unknown, seq: number, context: Context): Attempt {
    this.turn.observeChunks()
    if (this.attempt && !this.attempt.hasFinished && this.attempt.isIn(turn, step)) {
      this.emitWaiting(this.attempt, context)
      return this.attempt
    }
    this.closeAttempt(context)
    return (this.attempt = new Attempt(turn, step, seq))
  }

  private foldMessage(event: SessionEvent, context: Context): void {
    const { sourceEventSeqs: cited, ...message } = event
    const data = membersOf(event.data)
    const claimed = this.claimAttempt(data, cited, context)
    if (claimed) {
      this.checkCut(claimed.firstSeq, event.seq, context)
      this.emitWaiting(claimed, context)
      this.attempt = undefined
    }
    this.closeAttempt(context)
    message.data = { ...data, stream: claimed?.stream.records ?? [] }
    this.output.emitStored(message, context, context.origin)
  }

  /** The pending attempt, if the message cites it. Citing nothing is fine only with an empty list or no attempt. */
  private claimAttempt(data: JsonObject, cited: number[] | undefined, context: Context): Attempt | undefined {
    const { attempt } = this
    if (attempt && !attempt.isIn(data.turn, data.step)) return undefined
    if (cited ? cited.length === 0 : !attempt) return undefined
    if (cited && attempt?.isCitedBy(cited)) return attempt
    const problem = cited
      ? 'is not the seqs of one complete attempt, in order'
      : 'is missing, although chunks precede the message'
    context.refuse(formatFault('chunks-not-cited', `sourceEventSeqs ${problem}`, ['sourceEventSeqs']))
    return undefined
  }

  private closeOpenTurn(start: SessionEvent, context: Context): void {
    const end = this.turn.impliedEnd(start)
    if (!end)
      return context.refuse(
        formatFault('turn-not-closed', 'a turn starts while the one before is still open', ['data', 'turn']),
      )
    this.closeAttempt(context)
    this.output.emitMade(end, context, context.origin)
  }

  /** Both halves go out at once, ahead of a pending attempt and whatever waits for it. */
  private splitGoalMessage(event: SessionEvent, change: unknown, context: Context): void {
    const { seq, time } = event
    const data = { ...membersOf(event.data), source: { kind: 'plugin', plugin: 'goal' } }
    this.output.emitMade({ type: 'goal/change', seq, time, data: change }, context, context.origin)
    this.output.emitStored({ ...event, data }, context, context.origin)
  }

  private emitInOrder(event: SessionEvent, context: Context): void {
    if (this.attempt) this.attempt.waiting.push({ event, origin: context.origin })
    else this.output.emitStored(event, context, context.origin)
  }

  private emitWaiting({ waiting }: Attempt, context: Context): void {
    if (waiting.length === 0) return
    for (const { event, origin } of waiting.splice(0)) this.output.emitStored(event, context, origin)
  }

  private closeAttempt(context: Context): void {
    const { attempt } = this
    if (!attempt) return
    this.attempt = undefined
    this.output.emitMade(attempt.toEvent(), context, attempt.lastOrigin)
    this.emitWaiting(attempt, context)
  }

  private checkCut(firstSeq: number, lastSeq: number, context: Context): void {
    if (firstSeq >= this.cut || lastSeq < this.cut || this.hasRefusedCut) return
    this.hasRefusedCut = true
    const message = `the header's seedLength, ${this.cut}, splits the attempt that has a chunk at seq ${firstSeq}`
    context.refuse(formatFault('cut-splits-attempt', message))
  }
}

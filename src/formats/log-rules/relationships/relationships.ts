// The relationship rules of every format: which of them each type of event meets.

import { isObject } from '../../kernel/json.ts'
import type { JsonObject, SessionEvent } from '../../kernel/model.ts'
import type { Fault } from '../../kernel/refusal.ts'
import { invalidMember } from '../../payload-rules/faults.ts'
import { member } from '../../unchecked.ts'
import type { Pass } from '../ledger.ts'
import { Commands } from './commands.ts'
import { checkShadowedSpan, Compactions } from './compactions.ts'
import type { Dialect } from './dialect.ts'
import { Dispatches } from './dispatches.ts'
import { firstOf } from './latch.ts'
import { Retries } from './retries.ts'
import { Surface } from './surface.ts'
import { SystemHead } from './system-head.ts'
import { Titles } from './titles.ts'
import { ToolAdditions } from './tool-additions.ts'
import { ToolCalls } from './tool-calls.ts'
import { Turns } from './turns.ts'

/** Nothing has to be closed at the end: a log may stop inside a turn, step, call or compaction. */
export class Relationships {
  private readonly dialect: Dialect
  private readonly pass: Pass
  private readonly surface = new Surface()
  private readonly additions = new ToolAdditions()
  private readonly head?: SystemHead
  private readonly turns: Turns
  private readonly calls: ToolCalls
  private readonly dispatches: Dispatches
  private readonly retries: Retries
  private readonly titles: Titles
  private readonly commands: Commands
  private readonly compactions: Compactions

  constructor(dialect: Dialect, pass: Pass) {
    const { strictness } = dialect
    this.dialect = dialect
    this.pass = pass
    if (dialect.guardsSystemHead) this.head = new SystemHead()
    this.turns = new Turns(strictness)
    this.calls = new ToolCalls(dialect)
    this.dispatches = new Dispatches(strictness)
    this.retries = new Retries(strictness)
    this.titles = new Titles(dialect, pass)
    this.commands = new Commands(strictness, pass)
    this.compactions = new Compactions(strictness, this.turns, pass)
  }

  /** Takes an event of a type that the format interprets. `data` holds the members of its payload. */
  accept(event: SessionEvent, data: JsonObject): void {
    const { stepTypes, surfaceTypes } = this.dialect
    if (stepTypes.has(event.type)) this.pass.note(this.turns.inStep(data))
    if (surfaceTypes.has(event.type)) this.pass.note(firstOf(this.head?.place(event), this.place(event)))
    this.pass.note(this.relate(event, data))
  }

  private relate(event: SessionEvent, data: JsonObject): Fault | undefined {
    const { turns, calls, retries, compactions } = this
    switch (event.type) {
      case 'turn/start':
        compactions.cross()
        this.leaveStep()
        return turns.startTurn(data)
      case 'turn/end':
        compactions.cross()
        return turns.endTurn(data)
      case 'step/start':
        this.leaveStep()
        return turns.startStep(data)
      case 'step/end':
        return firstOf(turns.endStep(data), calls.close())
      case 'assistant/message':
        return firstOf(turns.inStep(data), calls.announce(data))
      case 'tool/call':
        return firstOf(turns.inStep(data), calls.start(data))
      case 'tool/result':
        return event.surfaceOp === 'append' ? firstOf(turns.inStep(data), calls.settle(event, data)) : turns.inTurn()
      case 'user/message':
        this.titles.readMessage(event.seq, data)
        return this.checkSource(event, data.source, ['data', 'source'])
      case 'system/message':
        return this.checkSource(event, member(data.message, 'source'), ['data', 'message', 'source'])
      case 'developer/message':
        return this.additions.check(data)
      case 'request/header':
        this.additions.readHeader(event.seq, data)
        return firstOf(turns.inTurn(), retries.readHeader(data))
      case 'request/context':
        return turns.inTurn()
      case 'llm/retry':
        return firstOf(turns.inLatestStep(data), retries.schedule(data))
      case 'llm/retry-started':
        return retries.start(data)
      case 'session/title':
        return this.titles.checkTitle(event, data)
      case 'session/title-llm-request':
        return this.titles.checkRequest(event, data)
      case 'command/run':
        return this.commands.run(event, data)
      case 'command/done':
        return this.commands.finish(event, data)
      case 'compaction/start':
        return compactions.start(data)
      case 'compaction/summary':
        return firstOf(compactions.summarize(data), this.checkSpan(data))
      case 'compaction/prune':
        return this.checkSpan(data)
      case 'compaction/end':
        return compactions.end(data)
      case 'session/end-seed':
        compactions.abandon()
        return undefined
      case this.dialect.dispatchTypes[0]:
        return firstOf(turns.inTurn(), this.dispatches.start(data))
      case this.dialect.dispatchTypes[1]:
        return firstOf(turns.inTurn(), this.dispatches.settle(data))
      default:
        return undefined
    }
  }

  /** Calls that are still pending here belong to a step whose missing end is reported instead. */
  private leaveStep(): void {
    this.calls.close()
    this.retries.leaveStep()
    this.dispatches.latch.reset()
  }

  private place({ seq, surfaceOp, sourceEventSeqs }: SessionEvent): Fault | undefined {
    const { spanKeys, strictness } = this.dialect
    if (surfaceOp === 'append' || !isObject(surfaceOp)) {
      this.surface.append(seq)
      return surfaceOp === 'append' ? undefined : invalidMember(['surfaceOp'], '"append" or a replacement', surfaceOp)
    }
    const key = spanKeys.find((name) => !strictness.isPosition(surfaceOp[name]))
    const [start, end] = spanKeys
    const found = this.surface.replace(seq, undefined, surfaceOp[start], surfaceOp[end], sourceEventSeqs)
    return key ? invalidMember(['surfaceOp', key], 'the seq of an earlier event', surfaceOp[key]) : found
  }

  private checkSource({ type, surfaceOp }: SessionEvent, source: unknown, keyPath: string[]): Fault | undefined {
    if (!isObject(source)) return invalidMember(keyPath, 'an object', source)
    const { checkpointTypes, isFrom } = this.dialect
    const isCheckpoint = surfaceOp !== 'append' && checkpointTypes.has(type) && isFrom.compaction(source)
    return isCheckpoint ? this.compactions.checkpoint(source, keyPath) : undefined
  }

  private checkSpan(data: JsonObject): Fault | undefined {
    return firstOf(checkShadowedSpan(this.surface, data, this.dialect.strictness), this.head?.spare(data))
  }
}

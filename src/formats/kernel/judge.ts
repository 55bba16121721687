// Receives the refusals of one log from every layer: throws the first, or passes on each that is no echo of another.

import { EchoFilter, type EchoRules } from './echoes.ts'
import { faultOf, type Layer, toError, toRefusal } from './errors.ts'
import type { EventRun, EventSink, SessionEvent } from './model.ts'
import type { Context } from './parts.ts'
import type { Fault, Origin, Refusal } from './refusal.ts'

/** Beyond this the rows are let go, so that memory stays bounded. Less is then shown of a foreign error. */
const MOST_REMEMBERED_ROWS = 50_000

interface JudgeOptions {
  /** Without it, the first refusal is thrown. */
  onRefusal?: (refusal: Refusal) => void
  /** Without them, no refusal is held back as an echo. */
  echoRules?: EchoRules
  /** The header alone, at first. Give it where a foreign error may have to be told from what it quotes. */
  log?: unknown[]
}

export class Judge {
  /** The stored place of what is passing through the layers now. */
  origin: Origin
  /** False once a layer's throw was collected, after which the layers below it see only a part of the log. */
  sawWholeLog = true
  private readonly onRefusal: JudgeOptions['onRefusal']
  private readonly echoes: EchoFilter | undefined
  private escaping?: { error: unknown }
  private log: unknown[] | undefined

  constructor(origin: Origin, { onRefusal, echoRules, log }: JudgeOptions = {}) {
    this.origin = origin
    this.onRefusal = onRefusal
    this.echoes = onRefusal && echoRules && new EchoFilter(echoRules, origin.line)
    this.log = log
  }

  remember(row: unknown): void {
    if (this.log && this.log.push(row) > MOST_REMEMBERED_ROWS) this.log = undefined
  }

  enter(origin: Origin): void {
    this.origin = origin
    this.echoes?.observe(origin)
  }

  refuse(layer: Layer, fault: Fault, origin = this.origin, options?: ErrorOptions): void {
    const refusal = toRefusal(fault, layer, origin, this.log)
    if (!this.onRefusal) throw this.letEscape(toError(refusal, options))
    if (this.echoes?.isEcho(refusal, fault)) return
    try {
      this.onRefusal(refusal)
    } catch (error) {
      throw this.letEscape(error)
    }
  }

  /** Takes an error that came out of a layer as its refusal, unless it was only passing through. */
  blame(layer: Layer, error: unknown): void {
    if (this.escaping && this.escaping.error === error) throw error
    this.refuse(layer, faultOf(error), this.origin, { cause: error })
    this.sawWholeLog = false
  }

  /** Marks an error that the layers above must not take for their own. */
  letEscape(error: unknown): unknown {
    this.escaping = { error }
    return error
  }
}

/** The context of one layer: its refusals go to the judge, and its output to the next layer. */
export class LayerContext implements Context {
  private readonly judge: Judge
  private readonly layer: Layer
  private readonly next: EventSink

  constructor(judge: Judge, layer: Layer, next: EventSink) {
    this.judge = judge
    this.layer = layer
    this.next = next
  }

  get origin(): Origin {
    return this.judge.origin
  }

  refuse(fault: Fault, origin?: Origin): void {
    this.judge.refuse(this.layer, fault, origin)
  }

  emitEvent(event: SessionEvent, origin?: Origin): void {
    const inHand = this.judge.origin
    // Nearly always so, and a store to the long-lived judge is not free.
    if (origin === undefined || origin === inHand) return this.next.emitEvent(event)
    this.judge.origin = origin
    this.next.emitEvent(event)
    this.judge.origin = inHand
  }

  emitRun(run: EventRun, origin?: Origin): void {
    const inHand = this.judge.origin
    if (origin === undefined || origin === inHand) return this.next.emitRun(run)
    this.judge.origin = origin
    this.next.emitRun(run)
    this.judge.origin = inHand
  }
}

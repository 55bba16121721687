// Keeps the rows, clock and surface of a log while a story is written in one format.

import { encodeRows } from '../formats/encode.ts'
import type { JsonObject, SessionEvent } from '../formats/kernel/model.ts'
import type { Log } from '../formats/kernel/whole-log.ts'
import { replacing, userMessage } from './messages.ts'

export class StoryLog {
  readonly version: number
  /** Events, and in v0 and v1 packed rows. */
  readonly rows: JsonObject[] = []
  /** The visible messages in order, without the system head. */
  readonly surface: number[] = []
  readonly toolResults = new Set<number>()
  /** The session that is writing: a fork's parent until the cut. */
  sessionId: string
  nextSeq = 0
  turn = 0
  step = 0
  system = ''
  systemHead: number | undefined
  lastPrompt: { seq: number; text: string } | undefined
  private readonly createdAt: number
  private time: number
  private ids = 0

  constructor(version: number, sessionId: string, createdAt: number) {
    this.version = version
    this.sessionId = sessionId
    this.createdAt = createdAt
    this.time = createdAt
  }

  get position(): { turn: number; step: number } {
    return { turn: this.turn, step: this.step }
  }

  newId(kind: string): string {
    return `${kind}-${++this.ids}`
  }

  newUserMessage(content: JsonObject[], source?: JsonObject): JsonObject {
    return userMessage(this.newId('message'), content, source)
  }

  /** Moves the clock on by an uneven amount, and returns how far. */
  tick(): number {
    const gap = 1 + (this.time % 7) + (this.nextSeq % 3)
    this.time += gap
    return gap
  }

  now(): number {
    this.tick()
    return this.time
  }

  /** Returns the event's seq. */
  event(type: string, data: unknown, envelope: Partial<SessionEvent> = {}): number {
    this.rows.push({ type, seq: this.nextSeq, time: envelope.time ?? this.now(), data, ...envelope })
    if (type === 'tool/result') this.toolResults.add(this.nextSeq)
    return this.nextSeq++
  }

  packedRow(type: string, time0: number, data: JsonObject, eventCount: number): void {
    this.rows.push({ type, seq0: this.nextSeq, time0, data })
    this.nextSeq += eventCount
  }

  appendMessage(type: string, data: unknown, sourceEventSeqs?: number[]): number {
    const seq = this.event(type, data, { ...(sourceEventSeqs && { sourceEventSeqs }), surfaceOp: 'append' })
    this.surface.push(seq)
    return seq
  }

  /** As its format stores it. With a `cut`, it is a fork. */
  stored(cut?: number): Log {
    const lineage = {
      ...(cut !== undefined && { parentSession: 'parent' }),
      isSeeded: cut !== undefined,
      delegationDepth: 0,
    }
    const header = { version: this.version, id: this.sessionId, createdAt: this.createdAt, cwd: '/home/a', ...lineage }
    return encodeRows({ header, inheritedEventCount: cut ?? 0, events: this.rows as unknown as SessionEvent[] })
  }

  /** Puts a message in place of `span`, which must be consecutive on the surface. */
  replaceMessages(type: string, data: unknown, span: number[]): void {
    const start = this.surface.lastIndexOf(span[0]!)
    this.surface.splice(start, span.length, this.event(type, data, replacing(this.version, span)))
  }
}

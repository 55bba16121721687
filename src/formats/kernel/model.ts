// The logical values of a session, in DSH's own shapes.

export type JsonObject = Record<string, unknown>

export interface SessionHeader {
  version: number
  id: string
  createdAt: number
  cwd?: string
  parentSession?: string
  isSeeded: boolean
  origin?: string
  delegationDepth?: number
  agentPreset?: string
}

export interface SessionEvent {
  type: string
  seq: number
  time: number
  data: unknown
  ignorable?: true
  sourceEventSeqs?: number[]
  surfaceOp?: unknown
}

/** A whole restored log. `inheritedEventCount` is the number of leading events copied from a fork's parent. */
export interface Artifact {
  header: SessionHeader
  inheritedEventCount: number
  events: SessionEvent[]
}

/** Consecutive events that stay packed until something needs them apart. */
export interface EventRun {
  runType: string
  firstSeq: number
  eventCount: number
  expand(): Iterable<SessionEvent>
}

/** Both calls deliver downstream before they return. */
export interface EventSink {
  emitEvent(event: SessionEvent): void
  emitRun(run: EventRun): void
}

/** What the edge to v4 must know about one direct child of the session it migrates. */
export interface ChildFact {
  childId: string
  childCreatedAt: number
  descriptorCount: number
  descriptor: unknown
  sourcePath?: string
}

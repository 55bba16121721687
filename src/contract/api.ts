// DSH's SessionPersistence interface: what a provider implements and the suites judge.

import type { SessionEvent, SessionHeader } from '../formats/kernel/model.ts'

export type Access = 'read' | 'write'

export interface CallOptions {
  signal?: AbortSignal
}

/** What a fork begins with. A provider may copy the parent's part or share it. */
export interface ParentSource {
  sessionId: string
  /** How many of `events`, from the first on, are the parent's. */
  endSeq: number
  /** The fork's whole log. It is stored before `create` resolves, and the caller does not append it. */
  events: readonly SessionEvent[]
}

export interface CreateOptions extends CallOptions {
  inheritedEventCount?: number
  /** From DSH 0.2.3-alpha.2 on. */
  parentSource?: ParentSource
}

export interface SessionSnapshot {
  header: SessionHeader
  /** Opaque. Equal means unchanged, within one instance and one id. */
  revision: string
  eventCount?: number
  sizeBytes?: number
}

export interface ReadResult {
  eventState: 'detached' | 'shared-frozen'
  events: SessionEvent[]
}

export interface SessionHandle {
  readonly id: string
  readonly header: SessionHeader
  readonly access: Access
  readonly inheritedEventCount: number
  /** Providers that publish on any open may resolve to the bare array. */
  read(offset?: number, length?: number, options?: CallOptions): Promise<ReadResult | SessionEvent[]>
  append(events: readonly SessionEvent[], options?: CallOptions): Promise<void>
  flush(options?: CallOptions): Promise<void>
  close(): Promise<void>
  [Symbol.asyncDispose](): Promise<void>
}

/** A handle of today's API, such as our own provider gives. */
export interface CurrentHandle extends SessionHandle {
  read(offset?: number, length?: number, options?: CallOptions): Promise<ReadResult>
}

export interface SessionPersistence {
  create(header: SessionHeader, options?: CreateOptions): Promise<SessionHandle>
  open(id: string, access: Access, options?: CallOptions): Promise<SessionHandle>
  stat(id: string, options?: CallOptions): Promise<SessionSnapshot | undefined>
  list(options?: CallOptions): Promise<readonly SessionSnapshot[]>
  flush(): Promise<void>
}

/** When a historical log gets its successor. */
export type PublicationPolicy = 'on-write-open' | 'on-any-open'

/** The events of a `read`, whichever shape the provider returns. */
export function eventsOf(result: ReadResult | SessionEvent[]): SessionEvent[] {
  return Array.isArray(result) ? result : result.events
}

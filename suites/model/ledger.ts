// What is known of one session: bounds on what each instance may show, which the calls narrow as they settle.

import type { LiveSession } from '../../src/contract/adapter.ts'
import type { SessionHandle } from '../../src/contract/api.ts'
import type { SessionEvent, SessionHeader } from '../../src/formats/kernel/model.ts'
import type { Provider } from '../../src/harness/context.ts'

/** `maybe` where the rules allow both answers. */
export type Certainty = 'yes' | 'no' | 'maybe'

export interface Instance {
  name: string
  provider: Provider
  isDisposing: boolean
  /** By id, with how many events each has announced. */
  liveSessions: Map<string, { real: LiveSession; length: number }>
}

export interface ModelHandle {
  name: string
  real: SessionHandle
  instance: Instance
  /** `closing` lasts from the first call that closes it until that call settles. */
  state: 'open' | 'closing' | 'closed'
  /** How many events it must be able to read. */
  sees: number
}

export interface ModelWriter extends ModelHandle {
  /** Present when its events are announced instead of appended. */
  live?: { real: LiveSession; length: number }
  /** As when DSH resumes a session: one event is appended, and the rest are announced. */
  liveAfterOne?: ModelWriter['live']
  appending: number
  hasFlushed: boolean
  /** One of its writes may have failed, so the next may be refused, and what was not flushed may be lost. */
  isTroubled: boolean
  /** A failed background write stops the timer until a flush succeeds. */
  mayBePaused: boolean
  /** Its close succeeded, which vouches also for an append that settles after it. */
  hasEndedWell: boolean
  /** True for the rest of the task in which an event was announced: no timer can have stored it yet. */
  surelyHasBuffered: boolean
  /** True for the rest of the task in which a flush began that may have had nothing to store. */
  hasIdleFlush: boolean
}

export class ModelLedger {
  readonly id: string
  header: SessionHeader | undefined
  inheritedEventCount = 0
  /** Every event that was validly offered. Whatever is read must be a prefix of it. */
  log: SessionEvent[] = []
  /** DSH's session store stamps an announced event itself, so the times of these are not compared. */
  readonly announced = new WeakSet<SessionEvent>()
  /** Where the next append begins. It is behind the log after an append has failed. */
  next = 0
  /** How many events a resolved call has vouched for, on the writer's instance. */
  acknowledged = 0
  /** How many every fresh instance must read. Absent until the first flush or close. */
  durable: number | undefined
  writer: ModelWriter | undefined
  handles: ModelHandle[] = []
  /** Creates and write opens that are under way. */
  readonly claims = new Set<{ instance: Instance; creates: boolean }>()
  /** What each instance must read, because it wrote that much or was mounted after it was durable. */
  readonly known = new Map<Instance, number>()
  /** The latest that each instance gave while nothing was being written. */
  readonly revisions = new Map<Instance, { revision: string; length: number; era: number | undefined }>()
  /** A writer ended with events unaccounted for, and only a look at the storage can tell what is left. */
  isUnsettled = false
  /** A writer could not give up a lease that lasts, so a write open may be refused for now. */
  mayBeLeased = false
  /** Stored in an older format, and not yet opened for writing. */
  isHistorical = false
  /** It was given a torn tail, which may still be there. */
  isTorn = false

  constructor(id: string) {
    this.id = id
  }

  presenceIn(instance: Instance): Certainty {
    const { writer } = this
    if (this.durable !== undefined) return 'yes'
    if (this.isUnsettled || [...this.claims].some((claim) => claim.creates && claim.instance === instance))
      return 'maybe'
    if (!writer) return 'no'
    if (writer.instance !== instance) return this.log.length > 0 || writer.hasFlushed ? 'maybe' : 'no'
    return writer.state === 'open' || (this.acknowledged > 0 && !writer.isTroubled) ? 'yes' : 'maybe'
  }

  /** Whether anyone holds it for writing, apart from the one who asks. */
  ownershipBeside(own: object): Certainty {
    if (this.writer?.state === 'open') return 'yes'
    return this.writer || this.mayBeLeased || [...this.claims].some((claim) => claim !== own) ? 'maybe' : 'no'
  }

  /** Whether a call of its writer could still change what is stored. */
  get isQuiet(): boolean {
    const { writer } = this
    const isWriting = writer && (writer.state !== 'open' || writer.appending > 0 || writer.isTroubled)
    return !isWriting && !this.isUnsettled && this.claims.size === 0 && this.acknowledged === this.log.length
  }

  acknowledge(length: number, { instance }: ModelWriter): void {
    this.acknowledged = Math.max(this.acknowledged, length)
    this.known.set(instance, this.acknowledged)
  }

  secure(length: number, writer: ModelWriter): void {
    this.acknowledge(length, writer)
    this.durable = Math.max(this.durable ?? 0, length)
  }

  /** Takes what the storage holds as all there is. Handles from before may have read more, so they are given up. */
  restart(events: SessionEvent[] | undefined): void {
    this.log = events ?? []
    this.next = this.acknowledged = this.log.length
    this.durable = events?.length
    this.isUnsettled = false
    this.handles = []
    this.revisions.clear()
    for (const [instance, length] of this.known) this.known.set(instance, Math.min(length, this.log.length))
  }
}

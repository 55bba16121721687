// The proxy on loopback between one instance and its server. Each round trip through it is a step.

import { once } from 'node:events'
import { type AddressInfo, createServer, type Server } from 'node:net'
import { setImmediate as nextTurn } from 'node:timers/promises'
import type { ProxyAddress, ServerAddress } from '../../contract/adapter.ts'
import { type Interruption, Relay } from './relay.ts'
import type { Step } from './step.ts'
import type { Watched } from './watch.ts'

const LOOPBACK = '127.0.0.1'

export interface RoundTrip extends Step {
  /** Its place among the round trips of the watch, on all connections, from 0. */
  index: number
}

export interface LinkTrap {
  /** The `index` of the round trip. */
  at: number
  /** Shown beside the step in a report. */
  fault: string
  /** Defaults to `before`. */
  when?: Interruption['when']
  /** The connection is held until this settles, and then goes on unless it was cut. `settled` follows the action. */
  spring(this: void, connection: Pick<Relay, 'isOpen' | 'cut' | 'deliverLate'>, settled: Promise<unknown>): unknown
}

export class Link {
  /** Since it was opened. */
  roundTrips = 0
  private readonly listener: Server
  private readonly callInHand: () => string | undefined
  private readonly relays = new Set<Relay>()
  private onRequest: ((relay: Relay) => Interruption | undefined) | undefined
  /** While the server is out of reach: the cuts made so far. */
  private refusals: Promise<void>[] | undefined

  /** `callInHand` names the provider's call that a round trip is made for. */
  static async open(server: ServerAddress, callInHand: () => string | undefined): Promise<Link> {
    const link = new Link(server, callInHand)
    await once(link.listener.listen(0, LOOPBACK), 'listening')
    link.listener.unref()
    return link
  }

  private constructor(server: ServerAddress, callInHand: () => string | undefined) {
    this.callInHand = callInHand
    this.listener = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
      for (const relay of this.relays) if (relay.isGone) this.relays.delete(relay)
      this.relays.add(new Relay(client, server, (relay) => this.request(relay)))
    })
  }

  get address(): ProxyAddress {
    return { host: LOOPBACK, port: (this.listener.address() as AddressInfo).port }
  }

  get openConnections(): number {
    return [...this.relays].filter(({ isOpen }) => isOpen).length
  }

  /** Records the round trips that begin during `action`. Resolves however that settles, once the trap is done. */
  async watch<T>(action: () => Promise<T>, trap?: LinkTrap): Promise<Watched<T, RoundTrip>> {
    const steps: RoundTrip[] = []
    const connections: Relay[] = []
    let sprung: Promise<unknown> | undefined
    let isWatching = true
    this.onRequest = (relay) => {
      if (!connections.includes(relay)) connections.push(relay)
      const index = steps.length
      const path = `on connection ${connections.indexOf(relay) + 1}, ${this.callInHand() ?? 'between calls'}`
      const step: RoundTrip = { operation: 'round trip', path, index }
      steps.push(step)
      if (index !== trap?.at) return undefined
      const begin = (): void => {
        if (!isWatching) return relay.release()
        step.fault = trap.fault
        sprung = (async () => trap.spring(relay, settled))().finally(() => relay.release())
        // Its failure is thrown below.
        sprung.catch(() => {})
      }
      return { when: trap.when ?? 'before', begin }
    }

    const outcome = (async () => action())()
    const settled = Promise.allSettled([outcome])
    await settled
    // A request that was sent and not waited for belongs to the action too.
    await nextTurn().then(() => nextTurn())
    isWatching = false
    this.onRequest = undefined
    await sprung
    return { outcome, steps }
  }

  /** Resolves when the server has finished with every connection. The instance may connect again. */
  async cut(): Promise<void> {
    await Promise.all([...this.relays].map((relay) => relay.cut()))
  }

  /** Until `during` settles, every request is lost and its connection is cut. */
  async outage<T>(during: () => Promise<T>): Promise<T> {
    const refusals = (this.refusals = [] as Promise<void>[])
    try {
      return await during()
    } finally {
      this.refusals = undefined
      await Promise.all(refusals)
    }
  }

  /** Resolves when the server has finished with every connection, so that a leak cannot use up those of other checks. */
  async close(): Promise<void> {
    this.listener.close()
    await Promise.all([...this.relays].map((relay) => relay.abandon()))
  }

  private request(relay: Relay): Interruption | undefined {
    const { refusals } = this
    this.roundTrips++
    return refusals ? { when: 'before', begin: () => refusals.push(relay.cut()) } : this.onRequest?.(relay)
  }
}

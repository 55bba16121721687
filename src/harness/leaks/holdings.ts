// The connections and intervals that each instance has opened, so that what it leaks cannot fail unrelated checks.

import { AsyncLocalStorage } from 'node:async_hooks'
import { Socket } from 'node:net'
import { callerOf } from './place.ts'

/** The check that answers for every leak. */
export const LEAK_CHECK = 'leaks/dispose-leaves-nothing'

/** A pool that instances share is not filled by this many of them, with each connection unused ever after. */
const LEAKERS_TOLERATED = 8

const running = new AsyncLocalStorage<Holdings>()
/** Disposed instances that have left connections, with how much had been sent on each by then. */
const leakers = new Map<Holdings, Map<Socket, number>>()
let isFollowing = false

export class Holdings {
  /** Each with the place that opened it. */
  readonly connections = new Map<Socket, string>()
  private readonly intervals = new Set<NodeJS.Timeout>()
  private isDisposed = false
  private hasLeftConnections = false

  /** Those of the instance whose call, or whose timer or socket, is running now. */
  static get current(): Holdings | undefined {
    return running.getStore()
  }

  /** The instance is disposed of, and something of it is still at work. */
  get leaks(): boolean {
    return this.isDisposed && (this.hasLeftConnections || this.hasInterval)
  }

  /** Whatever `act` starts belongs to this instance. */
  during<T>(act: () => T): T {
    return running.run(this, act)
  }

  async dispose(act: () => unknown): Promise<void> {
    try {
      await this.during(act)
    } finally {
      const left = [...this.connections.keys()].filter(isOpen)
      this.isDisposed = true
      this.hasLeftConnections = left.length > 0
      if (left.length > 0) leakers.set(this, new Map(left.map((socket) => [socket, socket.bytesWritten])))
      Holdings.closeLeaked()
    }
  }

  private get hasInterval(): boolean {
    return [...this.intervals].some(isPending)
  }

  /** Keeps a leak from using up the server's connections. The driver hears nothing of it, and so throws nothing. */
  private static closeLeaked(): void {
    for (const [holdings, left] of leakers) {
      for (const [socket, sent] of left) {
        const isShared = socket.bytesWritten !== sent && !holdings.hasInterval
        if (isShared || !isOpen(socket)) left.delete(socket)
      }
      if (left.size === 0) leakers.delete(holdings)
    }
    if (leakers.size <= LEAKERS_TOLERATED) return
    const [oldest] = leakers.values()
    for (const socket of oldest!.keys())
      socket
        .removeAllListeners()
        .on('error', () => {})
        .destroy()
  }

  /** Wraps the calls that open connections and start intervals, for the life of this process. */
  static follow(): void {
    if (isFollowing) return
    isFollowing = true
    // oxlint-disable-next-line typescript/unbound-method
    Socket.prototype.connect = new Proxy(Socket.prototype.connect, {
      apply: function connecting(connect, socket: Socket, args) {
        Holdings.current?.connections.set(socket, callerOf(connecting))
        return Reflect.apply(connect, socket, args)
      },
    })
    globalThis.setInterval = new Proxy(setInterval, {
      // `callerOf` knows this frame by its name.
      apply: function followInterval(start, self, args) {
        const interval = Reflect.apply(start, self, args) as NodeJS.Timeout
        Holdings.current?.intervals.add(interval)
        return interval
      },
    })
  }
}

/** One whose end has been asked for is as good as closed. */
export function isOpen(socket: Socket): boolean {
  return !socket.destroyed && !socket.writableEnded
}

/** Node has no public way to ask this, nor whether a timer repeats. */
export function isPending(timer: NodeJS.Timeout): boolean {
  return !Reflect.get(timer, '_destroyed')
}

export function repeats(timer: NodeJS.Timeout): boolean {
  return Boolean(Reflect.get(timer, '_repeat'))
}

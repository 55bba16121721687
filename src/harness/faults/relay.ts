// One connection through the proxy. It knows no protocol: a request is what the client sends until the server answers.
//
// Bytes are passed on without promises, because checks of overlapping calls count the provider's waits by those.

import { connect, type Socket } from 'node:net'
import type { ServerAddress } from '../../contract/adapter.ts'

/** How long a server gets to answer a client that has gone, and again to close its side. */
const DRAIN_MS = 2000

/** Stops a round trip: before the server has the request, when it has half of it, or when it has begun to reply. */
export interface Interruption {
  when: 'before' | 'midway' | 'after'
  /** Called once the connection is held. It stays so until `release` or `cut`. */
  begin(this: void): void
}

export class Relay {
  private readonly client: Socket
  private readonly server: Socket
  private readonly onRequest: (relay: Relay) => Interruption | undefined
  /** What is to be passed on once the connection is released. */
  private held: (() => void)[] | undefined
  private onReply: (() => void) | undefined
  private awaitsReply = false
  private isLate = false
  private isAbandoned = false

  constructor(client: Socket, address: ServerAddress, onRequest: (relay: Relay) => Interruption | undefined) {
    this.client = client
    this.server = connect({ ...address, allowHalfOpen: true, noDelay: true })
    this.onRequest = onRequest
    // A socket that fails closes, which is passed on below.
    for (const socket of [client, this.server]) socket.unref().on('error', () => {})

    client.on('data', (chunk) => (this.isAbandoned ? client.destroy() : this.pass(() => this.request(chunk))))
    client.on('end', () => (this.isAbandoned ? client.destroy() : this.pass(() => this.endRequests())))
    client.on('close', () => this.pass(() => this.endRequests()))
    this.server.on('data', (chunk) => this.pass(() => this.reply(chunk)))
    this.server.on('end', () => this.pass(() => client.end()))
    this.server.on('error', () => this.pass(() => this.resetClient()))
  }

  /** Neither side has ended it. */
  get isOpen(): boolean {
    return this.client.readable && this.server.readable
  }

  get isGone(): boolean {
    return this.client.closed && this.server.closed
  }

  release(): void {
    const { held = [] } = this
    this.held = undefined
    for (const delivery of held) this.pass(delivery)
  }

  /** Drops what is held, and resets the client. Resolves when the server has finished with what it was given. */
  async cut(): Promise<void> {
    this.held = undefined
    this.onReply = undefined
    this.resetClient()
    await this.drain()
  }

  /** Resets the client at once, but gives the held request to the server only when `due` has resolved. */
  async deliverLate(due: Promise<unknown>): Promise<void> {
    this.isLate = true
    this.resetClient()
    await due
    this.release()
    await this.serverDoes('data')
    await this.cut()
  }

  /** Frees the server of it. A client that has leaked is not told, since it might throw during a later check. */
  async abandon(): Promise<void> {
    this.isAbandoned = true
    if (!this.client.readable) this.client.destroy()
    await this.drain()
  }

  private async drain(): Promise<void> {
    this.server.end()
    await this.serverDoes('close')
    this.server.destroy()
  }

  private pass(delivery: () => void): void {
    if (this.isAbandoned) return
    if (this.held) this.held.push(delivery)
    else delivery()
  }

  private request(chunk: Buffer): void {
    const interruption = this.awaitsReply ? undefined : this.onRequest(this)
    this.awaitsReply = true
    if (interruption?.when === 'after') this.onReply = interruption.begin
    if (!interruption || interruption.when === 'after') return send(this.server, chunk)
    const passing = interruption.when === 'midway' ? Math.floor(chunk.length / 2) : 0
    send(this.server, chunk.subarray(0, passing))
    this.held = [() => send(this.server, chunk.subarray(passing))]
    interruption.begin()
  }

  private reply(chunk: Buffer): void {
    const { onReply } = this
    this.awaitsReply = false
    if (!onReply) return send(this.client, chunk)
    this.onReply = undefined
    this.held = [() => send(this.client, chunk)]
    onReply()
  }

  /** Some servers close at the end of their input, and finish a request afterwards. A late one must not race with a check. */
  private endRequests(): void {
    if (!this.isLate) this.server.end()
  }

  /** Not an orderly end, which some protocols take for the end of a whole reply. */
  private resetClient(): void {
    if (this.client.writable) this.client.resetAndDestroy()
    else this.client.destroy()
  }

  private serverDoes(event: 'data' | 'close'): Promise<void> {
    if (this.server.closed) return Promise.resolve()
    return new Promise((resolve) => {
      const done = (): void => resolve(clearTimeout(limit))
      const limit = setTimeout(done, DRAIN_MS)
      this.server.once(event, done).once('close', done)
    })
  }
}

function send(socket: Socket, chunk: Buffer): void {
  if (socket.writable) socket.write(chunk)
}

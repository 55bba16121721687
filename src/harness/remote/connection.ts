// A child process that answers JSON-RPC, and is ended with an account of why if it dies, hangs or breaks the protocol.

import type { Socket } from 'node:net'
import { createJSONRPCErrorResponse, JSONRPCClient, type JSONRPCResponse } from 'json-rpc-2.0'
import { z } from 'zod'
import { shorten } from '../../base/shorten.ts'
import { isDebugging } from '../debugging.ts'
import { noteSystemError } from '../machine.ts'
import { decodeError, RemoteProcessError } from './errors.ts'
import { killTree } from './kill-tree.ts'
import { type PortCommand, launch } from './launch.ts'
import { onLines } from './lines.ts'

export interface RemoteOptions extends PortCommand {
  /** How long one request may stay unanswered. */
  timeoutMs?: number
}

const KEPT_STDERR_LENGTH = 4000
const METHOD_NOT_FOUND = -32601
const FOREVER_MS = 2 ** 31 - 1

const id = z.union([z.number(), z.string(), z.null()])
const message = z.union([
  z.object({ id: id.optional(), method: z.string() }),
  z.object({ id, error: z.object({ code: z.number(), message: z.string(), data: z.unknown().optional() }) }),
  z.object({ id, result: z.unknown(), error: z.null().optional() }).refine((value) => 'result' in value),
])
const batch = z.union([message.transform((one) => [one]), message.array().min(1)])

/** An idle connection does not keep this process alive, and the child does not outlive it. */
export class Connection {
  /** Settles once the process is gone and its output has been read. */
  private readonly exited: Promise<void>
  private readonly options: RemoteOptions
  private readonly child
  private readonly client = new JSONRPCClient((message) => this.send(message))
  /** The method of each unanswered request, by id. */
  private readonly awaited = new Map<number, string>()
  private lastId = 0
  private stderr = ''
  /** Why the process ended, or is being ended. */
  private problem?: string
  private failure?: RemoteProcessError

  constructor(options: RemoteOptions) {
    const child = launch(options)
    this.options = options
    this.child = child
    this.exited = new Promise<void>((resolve) => child.on('close', () => resolve())).then(() => this.reportEnd())
    child.on('error', (error) => {
      noteSystemError(error)
      this.end(`could not be started: ${error.message}`)
    })
    child.on('exit', (status, signal) => this.end(signal ? `was killed by ${signal}` : `exited with status ${status}`))
    // A write to a dead child fails with EPIPE; its exit says more.
    child.stdin.on('error', () => {})
    child.stdout.on('error', (error) => this.end(`printed too much: ${error.message}`))
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      if (isDebugging()) process.stderr.write(text)
      this.stderr = (this.stderr + text).slice(-KEPT_STDERR_LENGTH)
    })
    onLines(child.stdout, (line) => this.receive(line))
    for (const resource of this.resources()) resource.unref()
  }

  get pid(): number | undefined {
    return this.child.pid
  }

  /** False from the moment the process is known to be of no more use. */
  get usable(): boolean {
    return this.problem === undefined
  }

  /** Rejects with the provider's own error, or with a `RemoteProcessError`. `signal` only serves to decode an abort. */
  async request(method: string, params: object, signal?: AbortSignal): Promise<unknown> {
    if (!this.usable) return this.rejectOnceGone()
    // A port at a breakpoint must not be ended.
    const { timeoutMs = FOREVER_MS } = isDebugging() ? {} : this.options
    const id = ++this.lastId
    this.awaited.set(id, method)
    const timer = setTimeout(() => this.end(`gave no answer within ${timeoutMs / 1000} s`), timeoutMs)
    const { result, error } = await this.client.requestAdvanced({ jsonrpc: '2.0', id, method, params })
    clearTimeout(timer)
    if (this.awaited.has(id)) return this.rejectOnceGone()
    if (error?.code === METHOD_NOT_FOUND) return this.abandon(`has no method "${method}"`)
    if (error) throw decodeError(error.data, error.message, signal)
    return result
  }

  notify(method: string, params: object): void {
    this.client.notify(method, params)
  }

  /** Ends a process that broke the protocol, and rejects with the account of it. */
  abandon(problem: string): Promise<never> {
    this.end(problem)
    return this.rejectOnceGone()
  }

  /** SIGKILL, with no chance to clean up. Resolves once the process is gone. */
  kill(): Promise<void> {
    this.end('was killed')
    return this.exited
  }

  /** Ends its input, and resolves once the process has left by itself. */
  leave(): Promise<void> {
    for (const resource of this.resources()) resource.ref()
    this.child.stdin.end()
    return this.exited
  }

  private send(message: unknown): void {
    this.child.stdin.write(`${JSON.stringify(message)}\n`)
  }

  private receive(line: string): void {
    if (parseMessages(line)?.every((message) => this.accept(message))) return
    const excerpt = JSON.stringify(shorten(line, 200))
    this.end(`printed ${excerpt}, which is not the JSON-RPC response to an open request (logs go to standard error)`)
  }

  /** A port may send notifications and requests of its own. We have no method for either. */
  private accept(received: z.infer<typeof message>): boolean {
    const { id } = received
    if ('method' in received) {
      if (id !== undefined) this.send(createJSONRPCErrorResponse(id, METHOD_NOT_FOUND, 'Method not found'))
      return true
    }
    if (typeof id !== 'number' || !this.awaited.delete(id)) return false
    this.client.receive(received as JSONRPCResponse)
    return true
  }

  private end(problem: string): void {
    if (!this.usable) return
    this.problem = problem
    for (const resource of this.resources()) resource.ref()
    killTree(this.child)
  }

  private reportEnd(): void {
    const { command, args = [] } = this.options
    const awaited = [...new Set(this.awaited.values())].map((method) => `"${method}"`).join(', ')
    const stderr = this.stderr.trim()
    this.failure = new RemoteProcessError(
      `\`${[command, ...args].join(' ')}\` ${this.problem}.${awaited && ` Unanswered: ${awaited}.`} ` +
        (stderr ? `Its standard error:\n${stderr}` : 'Its standard error is empty.'),
    )
    this.client.rejectAllPendingRequests(this.failure.message)
  }

  private async rejectOnceGone(): Promise<never> {
    await this.exited
    throw this.failure
  }

  private resources() {
    return [this.child, ...(this.child.stdio as unknown as Socket[])]
  }
}

function parseMessages(line: string): z.infer<typeof batch> | undefined {
  try {
    return batch.parse(JSON.parse(line))
  } catch {
    // Not JSON, or not JSON-RPC: the caller quotes the line either way.
    return undefined
  }
}

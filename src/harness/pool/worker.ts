// The runner's end of one worker process, which it watches for hangs, crashes and uncaught errors.

import { type ChildProcess, fork } from 'node:child_process'
import { builtEntry } from '../../base/own-package.ts'
import { lackOf, ownTrouble } from '../../base/own-trouble.ts'
import type { Finding } from '../../report/model.ts'
import { checkFinding } from '../codes.ts'
import { started } from '../machine.ts'
import { killTree } from '../remote/kill-tree.ts'
import type { Answer, WorkerMethods, FromWorker, ToWorker } from './messages.ts'

const KEPT_OUTPUT_LENGTH = 2000
/** V8 has no other way to say so. Its exit status is that of any abort. */
const OUT_OF_HEAP = /^FATAL ERROR: .*out of memory/m
/** No check needs a heap nearly this large, so only a provider can fill one. */
const AMPLE_HEAP_BYTES = 2 ** 30
/** How long a worker has to name its pending calls, or to end when told. Only a blocked event loop takes longer. */
const GRACE_MS = 1000
const TICK_MS = 250
/** A method that has hung this often gets only a share of the timeout, or hundreds of checks would each wait it out. */
const HANGS_TOLERATED = 3
const SHORT_TIMEOUT_SHARE = 0.1

export type Reply<Value> =
  | Answer<Value>
  /** The worker is of no more use. `byEarlierCheck` means that what an earlier check left running ended it. */
  | { kind: 'broken'; finding: Finding; byEarlierCheck?: true }

export interface WorkerLimits {
  /** How long the worker may go without progress. */
  timeoutMs: number
  /** The check that the request runs. */
  id?: string
  /** How many earlier checks timed out in each method. The worker counts. */
  hangs?: Map<string, number>
}

interface Request extends WorkerLimits {
  /** Counted in ticks, not by the clock, so that time for which the run was suspended is not held against a provider. */
  quietMs: number
  timer: NodeJS.Timeout
  settle(reply: Reply<unknown>): void
}

export type AnyWorker = Pick<Worker, 'call' | 'stop' | 'killNow' | 'storages' | 'output' | 'usable'>

export class Worker {
  /** What the worker would leave behind if it died now. */
  storages: unknown[] = []
  /** The end of what it has printed since the latest request. */
  output = ''
  usable = true
  private readonly child: ChildProcess
  private readonly exited: Promise<void>
  private readonly onLateFailure: (id: string, finding: Finding) => void
  private request: Request | undefined
  private outOfHeap = false
  private heapLimit = 0

  /** `onLateFailure` hears of a fault in the work of a check that has already ended. */
  constructor(cwd: string, onLateFailure: (id: string, finding: Finding) => void) {
    this.onLateFailure = onLateFailure
    const entry = builtEntry('src/harness/pool/worker.entry')
    // In a group of its own it does not hear Ctrl-C, and what a provider starts can be ended with it.
    const detached = process.platform !== 'win32'
    const child = fork(entry, {
      cwd,
      detached,
      execArgv: [],
      serialization: 'advanced',
      // The last is the worker's lifeline.
      stdio: ['ignore', 'pipe', 'pipe', 'ipc', detached ? 'pipe' : 'ignore'],
    })
    this.child = started(child)
    for (const stream of [child.stdout!, child.stderr!]) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        this.outOfHeap ||= OUT_OF_HEAP.test(this.output + text)
        this.output = (this.output + text).slice(-KEPT_OUTPUT_LENGTH)
      })
    }
    child.on('message', (message: FromWorker) => this.receive(message))
    child.on('exit', () => this.killNow())
    // Sending to a worker that has just died fails, and its end says more.
    child.on('error', (error) => {
      if (child.pid === undefined) this.giveUp(ownTrouble(error) ?? lackOf('memory', error.message))
    })
    this.exited = new Promise((resolve) => {
      child.on('close', (status, signal) => {
        if (this.outOfHeap) this.onOutOfHeap()
        const how = signal ? `was killed by ${signal}` : `exited with status ${status}`
        this.break(checkFinding('process-ended', { message: `The provider's process ${how}.` }))
        resolve()
      })
    })
  }

  call<Method extends keyof WorkerMethods>(
    method: Method,
    args: Parameters<WorkerMethods[Method]>,
    limits: WorkerLimits,
  ): Promise<Reply<ReturnType<WorkerMethods[Method]>>> {
    this.output = ''
    return new Promise((settle) => {
      const timer = setInterval(() => this.tick(), TICK_MS)
      this.request = { ...limits, quietMs: 0, timer, settle: settle as Request['settle'] }
      this.send({ type: 'request', method, args })
    })
  }

  /** Resolves once the worker and all that it started are gone. A worker that is not idle gets SIGTERM. */
  async stop(): Promise<void> {
    if (this.usable && !this.request) this.send({ type: 'exit' })
    else this.child.kill('SIGTERM')
    this.usable = false
    const timer = setTimeout(() => {
      this.killNow()
      // A process that left the group may still hold the pipes open.
      for (const stream of this.child.stdio) stream?.destroy()
    }, GRACE_MS)
    await this.exited
    clearTimeout(timer)
  }

  killNow(): void {
    this.usable = false
    killTree(this.child)
  }

  private send(message: ToWorker): void {
    this.child.send(message)
  }

  private receive(message: FromWorker): void {
    switch (message.type) {
      case 'answer':
        return this.settle(message.answer)
      case 'heap-limit':
        this.heapLimit = message.bytes
        return
      case 'progress':
        if (this.request) this.request.quietMs = 0
        return
      case 'storages':
        this.storages = message.storages
        return
      case 'pending':
        return this.onPending(message.calls)
      case 'uncaught':
        return this.onUncaught(message.id, message.finding)
    }
  }

  private onUncaught(id: string | undefined, finding: Finding): void {
    if (id === undefined || id === this.request?.id) return this.break(finding)
    this.onLateFailure(id, finding)
    if (finding.code === 'uncaught-error') return
    this.usable = false
    this.settle({ kind: 'broken', finding, byEarlierCheck: true })
  }

  private onOutOfHeap(): void {
    if (this.heapLimit < AMPLE_HEAP_BYTES) {
      return this.giveUp(lackOf('memory', `Node ran out of heap in ${this.request?.id ?? 'the adapter'}`))
    }
    // What V8 printed is a dump of its own state.
    this.output = ''
    this.break(checkFinding('resource-leak', { message: 'The provider keeps taking memory, until the heap is full.' }))
  }

  private tick(): void {
    const request = this.request!
    const { timeoutMs, hangs } = request
    const askAtMs = hangs?.size ? timeoutMs * SHORT_TIMEOUT_SHARE : timeoutMs
    request.quietMs += TICK_MS
    if (request.quietMs >= timeoutMs + GRACE_MS) this.timeOut(timeoutMs, undefined, 'an event loop that is blocked')
    else if (request.quietMs >= askAtMs) this.send({ type: 'ask-pending' })
  }

  private onPending(calls: readonly string[]): void {
    if (!this.request) return
    const { quietMs, timeoutMs, hangs } = this.request
    const hangsIn = (method: string) => hangs?.get(method) ?? 0
    const methods = [...new Set(calls.map((call) => call.split('(')[0]!))]
    const keepsHanging = methods.some((method) => hangsIn(method) >= HANGS_TOLERATED)
    const limitMs = keepsHanging ? Math.ceil(timeoutMs * SHORT_TIMEOUT_SHARE) : timeoutMs
    if (quietMs < limitMs) return
    for (const method of methods) hangs?.set(method, hangsIn(method) + 1)
    this.timeOut(limitMs, calls.join(', ') || undefined, 'still waiting')
  }

  private timeOut(limitMs: number, after: string | undefined, observed: string): void {
    const message = `Nothing settled for ${limitMs / 1000} s.`
    const hint = 'If the provider is slow rather than stuck, raise --timeout.'
    const cause = after ? `${after.split('(')[0]} does not settle` : observed
    this.break(checkFinding('timeout', { message, after, observed, hint, cause }))
  }

  private giveUp({ message }: Error): void {
    this.usable = false
    this.settle({ kind: 'threw', message })
  }

  private break(finding: Finding): void {
    this.usable = false
    this.settle({ kind: 'broken', finding })
  }

  private settle(reply: Reply<unknown>): void {
    clearInterval(this.request?.timer)
    this.request?.settle(reply)
    this.request = undefined
  }
}

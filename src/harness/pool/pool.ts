// Worker processes with the adapter loaded: started on demand, reused while sound, and never left running.

import { CannotRunError } from '../../base/job.ts'
import type { AdapterSource } from '../source.ts'
import type { AnyWorker, Reply } from './worker.ts'

/** Loading may compile TypeScript or start a port, so it is not held to a short timeout meant for calls. */
const LOAD_TIMEOUT_MS = 60_000

interface PoolOptions {
  source: AdapterSource
  timeoutMs: number
  start(this: void): AnyWorker
}

export class Pool {
  private readonly options: PoolOptions
  private readonly workers = new Set<AnyWorker>()
  private readonly idle: AnyWorker[] = []
  /** Storages of workers that died in mid-check. */
  private readonly orphans: unknown[] = []

  constructor(options: PoolOptions) {
    this.options = options
  }

  /** The worker is the caller's until `release`. Throws `CannotRunError` when the adapter does not load. */
  async acquire(): Promise<AnyWorker> {
    for (let idle = this.idle.pop(); idle; idle = this.idle.pop()) {
      if (idle.usable) return idle
      // Not waited for, or the run could be closed before the next worker starts, which nothing would then stop.
      void this.stop(idle)
    }
    const { source, timeoutMs, start } = this.options
    const worker = start()
    this.workers.add(worker)
    const loaded = await worker.call('load', [source], { timeoutMs: Math.max(timeoutMs, LOAD_TIMEOUT_MS) })
    if (loaded.kind === 'threw') throw new CannotRunError(loaded.message)
    answerOf(loaded, 'The adapter does not load', worker)
    return worker
  }

  async release(worker: AnyWorker): Promise<void> {
    if (worker.usable) this.idle.push(worker)
    else await this.stop(worker)
  }

  /** The next request then gets a new process, in which no provider holds anything. */
  async stopIdle(): Promise<void> {
    await Promise.all(this.idle.splice(0).map((worker) => this.stop(worker)))
  }

  /** Stops every worker but `spared`, and gives the storages that none of them got to destroy. */
  async drain(spared?: AnyWorker): Promise<unknown[]> {
    this.idle.length = 0
    await Promise.all([...this.workers].filter((worker) => worker !== spared).map((worker) => this.stop(worker)))
    return this.orphans.splice(0)
  }

  /** For a process that is about to exit and cannot wait. */
  killNow(): void {
    for (const worker of this.workers) worker.killNow()
  }

  private async stop(worker: AnyWorker): Promise<void> {
    await worker.stop()
    if (this.workers.delete(worker)) this.orphans.push(...worker.storages)
  }
}

/** For a request without which the run cannot go on. */
export function answerOf<Value>(reply: Reply<Value>, what: string, { output }: AnyWorker): Value {
  if (reply.kind === 'answered') return reply.value
  if (reply.kind === 'threw') throw new CannotRunError(`${what}: ${reply.message}`)
  const { message, observed = '' } = reply.finding
  const printed = output.trim() && `\nIt printed:\n${output.trim()}`
  throw new CannotRunError(
    `${what}: ${message}${reply.finding.code === 'timeout' ? '' : ` ${observed}`.trimEnd()}${printed}`,
  )
}

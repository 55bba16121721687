// The worker threads of one job.

import { availableParallelism } from 'node:os'
import { Worker } from 'node:worker_threads'
import { CannotRunError } from '../job.ts'
import type { Assignment, Outcomes, WorkerMessage } from './claims.ts'
import { stopThread } from './grace.ts'
import { DEFAULT_TIMEOUT_MS, WatchCell } from './watch.ts'

/** So many items outlast a worker's start however small they are. */
const MANY_ITEMS = 1000

interface PoolWorker {
  worker: Worker
  cell: WatchCell
}

/** Whoever makes one calls `stop`. */
export class Threads {
  private readonly entry: string
  private readonly mostWorkers: number
  private readonly timeoutMs: number
  private readonly workers: PoolWorker[] = []
  private brief?: (member: PoolWorker) => void

  /** `entry` is a built file that calls `serveItems`. `jobs` counts this thread too. */
  constructor(entry: string, jobs = availableParallelism(), timeoutMs = DEFAULT_TIMEOUT_MS) {
    this.timeoutMs = timeoutMs
    this.entry = entry
    this.mostWorkers = jobs - 1
  }

  /** Starts the first worker for a job of about this size, so that it is ready by the time that the items are. */
  expect(items: number): void {
    if (items >= MANY_ITEMS && this.workers.length === 0) this.grow(1)
  }

  /**
   * Gives the work to every worker, now and later. `fail` hears of one that ends or hangs in the middle of it. One that
   * could not start leaves its share to the others.
   */
  assign<Outcome>(
    assignment: Assignment<unknown, unknown>,
    collect: (outcomes: Outcomes<Outcome>) => void,
    fail: (error: Error) => void,
  ): void {
    this.brief = ({ worker, cell }) => {
      let isWorking = false
      const unwatch = cell.watch(this.timeoutMs, (message) => isWorking && fail(new CannotRunError(message)))
      let cause: Error | undefined
      worker.on('message', (message: WorkerMessage<Outcome>) => {
        if (typeof message === 'string') isWorking = message === 'started'
        else collect(message)
      })
      worker.on('error', (error) => (cause = error))
      // Only by now have all of its messages arrived.
      worker.on('exit', (status) => {
        unwatch()
        if (!isWorking) return
        const reason = cause === undefined ? `exit status ${status}` : String(cause)
        fail(new CannotRunError(`A worker thread stopped (${reason}). Try again with --jobs 1.`, { cause }))
      })
      worker.postMessage(assignment)
    }
    this.workers.forEach(this.brief)
  }

  /** Doubles the threads, as far as there are free items for them. */
  grow(freeItems: number): void {
    const { length } = this.workers
    const wanted = Math.min(length + 1, this.mostWorkers - length, freeItems)
    for (let started = 0; started < wanted; started++) this.start()
  }

  async stop(): Promise<void> {
    await Promise.all(this.workers.map(({ worker }) => stopThread(worker)))
  }

  private start(): void {
    const cell = new WatchCell()
    // An error before it is briefed loses no work, but with no listener it would end the process.
    const worker = cell.lendTo(() => new Worker(this.entry)).on('error', () => {})
    this.workers.push({ worker, cell })
    this.brief?.({ worker, cell })
  }
}

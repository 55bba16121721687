// One adapter under judgement: its plan, its run-wide setup, and checks run on demand in a pool of processes.

import { rmSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { resolve } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import pLimit, { type LimitFunction } from 'p-limit'
import { CannotRunError, DEFAULT_SEED, type JobOptions } from '../base/job.ts'
import { withGrace } from '../base/threads/grace.ts'
import { DEFAULT_TIMEOUT_MS } from '../base/threads/watch.ts'
import type { RunDetails } from '../report/details/run.ts'
import type { Details, Finding, Result } from '../report/model.ts'
import { checkFinding } from './codes.ts'
import type { RunSettings } from './execution/execution.ts'
import { makeScratchRoot, probeMachine } from './machine.ts'
import { type CheckOutline, detailsOf, skippedCheck } from './plan.ts'
import { alone } from './pool/alone.ts'
import { type GuestCheck, ISOLATION, type RunPlan } from './pool/messages.ts'
import { answerOf, Pool } from './pool/pool.ts'
import type { Worker } from './pool/worker.ts'
import { type AdapterName, type AdapterSource, resolveSource } from './source.ts'

/** How long an interrupted run waits for `setup` to end, since `teardown` needs what that returns. */
const SETUP_GRACE_MS = 5000

export interface RunnerOptions extends Pick<JobOptions, 'cwd' | 'jobs' | 'seed'> {
  adapter?: AdapterName
  /** Widens every bound. */
  exhaustive?: boolean
  /** How long a check may go without any call to the provider settling. Defaults to 30 s. */
  timeoutMs?: number
}

/** Call `close` however the rest ends. It may be called at any moment, and ends the checks in progress. */
export class Runner {
  /** Faults that surfaced after their check had ended, such as a throw from a timer. */
  private readonly lateFailures = new Map<string, Finding>()
  private readonly hangs = new Map<string, number>()
  private readonly pool: Pool
  private readonly limit: LimitFunction
  private readonly timeoutMs: number
  private readonly settings: RunSettings
  private planned: Promise<RunPlan> | undefined
  private settingUp: Promise<void> | undefined
  private started: Promise<void> | undefined
  private closed: Promise<Result<RunDetails>[]> | undefined
  /** The worker that ran `setup`. It runs no check, so that what it started survives them all. */
  private setupWorker: { worker: Worker; timeoutMs: number } | undefined

  static async open(options: RunnerOptions): Promise<Runner> {
    const cwd = resolve(options.cwd ?? '.')
    return new Runner(await resolveSource(options.adapter ?? 'reference', cwd), cwd, options)
  }

  private constructor(source: AdapterSource, cwd: string, options: RunnerOptions) {
    const { jobs = availableParallelism(), seed = DEFAULT_SEED, exhaustive = false } = options
    this.timeoutMs = options.timeoutMs ?? DEFAULT_TIMEOUT_MS
    this.limit = pLimit(jobs)
    const onLateFailure = (id: string, finding: Finding) => void this.lateFailures.set(id, finding)
    this.pool = new Pool({ source, cwd, timeoutMs: this.timeoutMs, onLateFailure })
    this.settings = { seed, exhaustive, shared: undefined, scratchRoot: makeScratchRoot() }
    process.once('exit', this.cleanUp)
  }

  plan(): Promise<RunPlan> {
    return (this.planned ??= this.withWorker(async (worker) => {
      const reply = await worker.call('plan', [], { timeoutMs: Math.max(this.timeoutMs, DEFAULT_TIMEOUT_MS) })
      return answerOf(reply, 'The adapter does not load', worker)
    }))
  }

  /** Takes an entry of the plan, or one made for `guest`. Rejects with `CannotRunError` when the adapter cannot be used at all. */
  async run(check: CheckOutline, guest?: GuestCheck): Promise<Result<RunDetails>> {
    if (check.skip) return skippedCheck(check, check.skip)
    await (this.started ??= this.start())
    const attempt = () => this.attempt(check, guest)
    return check.needs?.includes('alone') ? alone(this.limit, attempt) : this.limit(attempt)
  }

  /** The same result, or a failed one if a fault of its check has surfaced since. Final only after `close`. */
  amended<Own extends Details>(result: Result<Own>): Result<Own> {
    const late = this.lateFailures.get(result.id)
    if (!late) return result
    const { why, declared: _, hooks: _hooks, ...details } = result.details
    return { ...result, status: 'failed', findings: [...(why ? [] : result.findings), late], details: details as Own }
  }

  /** Gives a failed result if cleaning up failed, which takes nothing from the verdicts. */
  close(): Promise<Result<RunDetails>[]> {
    return (this.closed ??= withGrace(() => this.finish()))
  }

  private async start(): Promise<void> {
    const { hasSetup, setupTimeoutMs } = await this.plan()
    if (hasSetup) {
      const worker = await this.acquire()
      await (this.settingUp = this.setUp(worker, setupTimeoutMs))
    }
    await this.withWorker(async (worker) => {
      const limits = { timeoutMs: this.timeoutMs, id: ISOLATION, hangs: this.hangs }
      const reply = await worker.call('checkIsolation', [this.settings], limits)
      if (reply.kind === 'threw') throw new CannotRunError(reply.message)
      // A provider that hangs or crashes is the checks' business, but an adapter that does would stall them all.
      const call = reply.kind === 'broken' ? reply.finding.after : undefined
      if (call === 'createStorage' || call === 'mount') answerOf(reply, `The adapter's ${call} failed`, worker)
    })
  }

  private async setUp(worker: Worker, timeoutMs: number): Promise<void> {
    const reply = await worker.call('setup', [], { timeoutMs })
    this.settings.shared = answerOf(reply, "The adapter's setup failed", worker)
    this.setupWorker = { worker, timeoutMs }
  }

  private async attempt(check: CheckOutline, guest: GuestCheck | undefined): Promise<Result<RunDetails>> {
    const result = await this.withWorker(async (worker) => {
      const { id, title } = check
      const reply = await worker.call('runCheck', [id, this.settings, guest], {
        timeoutMs: this.timeoutMs,
        id,
        hangs: this.hangs,
      })
      if (reply.kind === 'threw') throw new CannotRunError(reply.message)
      if (reply.kind === 'answered') return withOutput(reply.value, worker)
      await worker.stop()
      probeMachine(this.settings.scratchRoot)
      if (reply.byEarlierCheck) return undefined
      return withOutput({ id, title, status: 'failed', findings: [reply.finding], details: detailsOf(check) }, worker)
    })
    return result ?? this.attempt(check, guest)
  }

  private async withWorker<T>(use: (worker: Worker) => Promise<T>): Promise<T> {
    const worker = await this.acquire()
    try {
      return await use(worker)
    } finally {
      await this.pool.release(worker)
    }
  }

  private acquire(): Promise<Worker> {
    if (this.closed) throw new CannotRunError('The run was stopped.')
    return this.pool.acquire()
  }

  private async finish(): Promise<Result<RunDetails>[]> {
    try {
      await Promise.race([Promise.allSettled([this.settingUp]), setTimeout(SETUP_GRACE_MS, undefined, { ref: false })])
      await this.tearDown(await this.pool.drain(this.setupWorker?.worker))
      return []
    } catch (error) {
      const finding = checkFinding('cleanup-failed', { message: (error as Error).message })
      return [{ id: 'adapter/teardown', status: 'failed', findings: [finding], details: { rules: [] } }]
    } finally {
      await this.pool.drain()
      process.off('exit', this.cleanUp)
      this.cleanUp()
    }
  }

  private async tearDown(orphans: unknown[]): Promise<void> {
    const setup = this.setupWorker
    const usableWorker = async () => (setup?.worker.usable ? setup.worker : this.pool.acquire())
    if (orphans.length > 0)
      await (await usableWorker()).call('destroyStorages', [orphans], { timeoutMs: this.timeoutMs })
    if (!setup) return
    const worker = await usableWorker()
    const reply = await worker.call('teardown', [this.settings.shared], { timeoutMs: setup.timeoutMs })
    answerOf(reply, "The adapter's teardown failed", worker)
  }

  private readonly cleanUp = (): void => {
    this.pool.killNow()
    rmSync(this.settings.scratchRoot, { recursive: true, force: true, maxRetries: 5 })
  }
}

/** What a provider prints is kept out of the report, unless it may explain a failure. */
function withOutput(result: Result<RunDetails>, { output }: Worker): Result<RunDetails> {
  if (result.status !== 'failed' || output.trim() === '') return result
  const printed = checkFinding('provider-output', { message: `It printed:\n${output.trim()}` })
  return { ...result, findings: [...result.findings, printed] }
}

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
import { beginDebugging, trace } from './debugging.ts'
import type { RunSettings } from './execution/execution.ts'
import type { ImportAdapter } from './load.ts'
import { makeScratchRoot, probeMachine } from './machine.ts'
import { type CheckOutline, detailsOf, skippedCheck } from './plan.ts'
import { alone } from './pool/alone.ts'
import { LocalWorker } from './pool/local.ts'
import { type GuestCheck, PREFLIGHT, type RunPlan } from './pool/messages.ts'
import { answerOf, Pool } from './pool/pool.ts'
import { type AnyWorker, Worker } from './pool/worker.ts'
import { Health } from './preflight/health.ts'
import { type AdapterName, type AdapterSource, resolveSource } from './source.ts'

/** How long an interrupted run waits for `setup` to end, since `teardown` needs what that returns. */
const SETUP_GRACE_MS = 5000

export interface RunnerOptions extends Pick<JobOptions, 'cwd' | 'jobs' | 'seed'> {
  adapter?: AdapterName
  /** Widens every bound. */
  exhaustive?: boolean
  /** How long a check may go without any call to the provider settling. Defaults to 30 s. */
  timeoutMs?: number
  /** Runs the checks in this process, one at a time and with no timeout. Traces their calls, and keeps their storage. */
  debug?: boolean
}

/** What a test runner adds. */
export interface RunnerHost {
  importAdapter?: ImportAdapter
  /** Runs each check once more in this process, for a coverage tool to see. That run has no part in the verdict. */
  repeatsHere?: boolean
}

/** Call `close` however the rest ends. It may be called at any moment, and ends the checks in progress. */
export class Runner {
  /** Faults that surfaced after their check had ended, such as a throw from a timer. */
  private readonly lateFailures = new Map<string, Finding>()
  private readonly hangs = new Map<string, number>()
  private readonly pool: Pool
  private readonly health: Health
  private readonly echoes: Pool | undefined
  private readonly endDebugging: (() => void) | undefined
  private readonly limit: LimitFunction
  private readonly timeoutMs: number
  private readonly settings: RunSettings
  private keepsScratch = false
  private planned: Promise<RunPlan> | undefined
  private settingUp: Promise<void> | undefined
  private started: Promise<void> | undefined
  private closed: Promise<Result<RunDetails>[]> | undefined
  /** The worker that ran `setup`. It runs no check, so that what it started survives them all. */
  private setupWorker: { worker: AnyWorker; timeoutMs: number } | undefined

  static async open(options: RunnerOptions, host: RunnerHost = {}): Promise<Runner> {
    const cwd = resolve(options.cwd ?? '.')
    return new Runner(await resolveSource(options.adapter ?? 'reference', cwd), cwd, options, host)
  }

  private constructor(source: AdapterSource, cwd: string, options: RunnerOptions, host: RunnerHost) {
    const { jobs = availableParallelism(), seed = DEFAULT_SEED, exhaustive = false, debug } = options
    const timeoutMs = (this.timeoutMs = options.timeoutMs ?? DEFAULT_TIMEOUT_MS)
    this.limit = pLimit(debug ? 1 : jobs)
    const onLateFailure = (id: string, finding: Finding) => void this.lateFailures.set(id, finding)
    const startHere = () => new LocalWorker(cwd, host.importAdapter)
    this.pool = new Pool({ source, timeoutMs, start: debug ? startHere : () => new Worker(cwd, onLateFailure) })
    if (host.repeatsHere && !debug) this.echoes = new Pool({ source, timeoutMs, start: startHere })
    this.settings = { seed, exhaustive, shared: undefined, scratchRoot: makeScratchRoot() }
    const limits = { timeoutMs, id: PREFLIGHT, hangs: this.hangs }
    this.health = new Health(
      (method) => this.withWorker(async (worker) => [await worker.call(method, [this.settings], limits), worker]),
      () => this.pool.stopIdle(),
    )
    if (debug) this.endDebugging = beginDebugging()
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
    const attempt = () => this.health.watch(() => this.attempt(check, guest))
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
    const { hasSetup, hasServer, setupTimeoutMs } = await this.plan()
    if (hasSetup) {
      const worker = await this.acquire()
      await (this.settingUp = this.setUp(worker, setupTimeoutMs))
    }
    this.settings.plainFaults = await this.health.preflight(hasServer)
  }

  private async setUp(worker: AnyWorker, timeoutMs: number): Promise<void> {
    const reply = await worker.call('setup', [], { timeoutMs })
    this.settings.shared = answerOf(reply, "The adapter's setup failed", worker)
    this.setupWorker = { worker, timeoutMs }
  }

  private async attempt(check: CheckOutline, guest: GuestCheck | undefined): Promise<Result<RunDetails>> {
    const result = await this.withWorker(async (worker) => {
      const { id, title } = check
      const debug = this.endDebugging !== undefined
      if (debug) trace(`Check ${id}`)
      this.keepsScratch ||= debug
      const reply = await worker.call('runCheck', [id, { ...this.settings, debug }, guest], {
        timeoutMs: this.timeoutMs,
        id,
        hangs: this.hangs,
      })
      if (reply.kind === 'threw') throw new CannotRunError(reply.message)
      if (reply.kind === 'answered') {
        await this.repeatHere(id)
        return withOutput(reply.value, worker)
      }
      await worker.stop()
      probeMachine(this.settings.scratchRoot)
      if (reply.byEarlierCheck) return undefined
      return withOutput({ id, title, status: 'failed', findings: [reply.finding], details: detailsOf(check) }, worker)
    })
    return result ?? this.attempt(check, guest)
  }

  /** Only for a check that has just ended in a process of its own, so that it is not likely to hang or end this one. */
  private async repeatHere(id: string): Promise<void> {
    if (!this.echoes) return
    const worker = await this.echoes.acquire()
    await worker.call('runCheck', [id, this.settings], { timeoutMs: this.timeoutMs })
    await this.echoes.release(worker)
  }

  private async withWorker<T>(use: (worker: AnyWorker) => Promise<T>): Promise<T> {
    const worker = await this.acquire()
    try {
      return await use(worker)
    } finally {
      await this.pool.release(worker)
    }
  }

  private acquire(): Promise<AnyWorker> {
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
    this.echoes?.killNow()
    this.endDebugging?.()
    const { scratchRoot } = this.settings
    if (this.keepsScratch) trace(`The checks' folders are kept in ${scratchRoot}`)
    else rmSync(scratchRoot, { recursive: true, force: true, maxRetries: 5 })
  }
}

/** What a provider prints is kept out of the report, unless it may explain a failure. */
function withOutput(result: Result<RunDetails>, { output }: AnyWorker): Result<RunDetails> {
  if (result.status !== 'failed' || output.trim() === '') return result
  const printed = checkFinding('provider-output', { message: `It printed:\n${output.trim()}` })
  return { ...result, findings: [...result.findings, printed] }
}

// What a worker does for the runner.

import type { AsyncLocalStorage } from 'node:async_hooks'
import { pathToFileURL } from 'node:url'
import type { RunDetails } from '../../report/details/run.ts'
import type { Result } from '../../report/model.ts'
import { withBlame } from '../execution/blame.ts'
import type { PlainFault } from '../execution/diagnosis.ts'
import { Execution, type Host, type RunSettings } from '../execution/execution.ts'
import { judge } from '../execution/result.ts'
import { type ImportAdapter, loadAdapter } from '../load.ts'
import { planChecks, type PlannedCheck, policyOf } from '../plan.ts'
import { requireJson } from '../preflight/isolation.ts'
import { preflight, recheck } from '../preflight/preflight.ts'
import type { AdapterSource } from '../source.ts'
import { type Answer, type GuestCheck, PREFLIGHT, type RunPlan, type WorkerMethods } from './messages.ts'

const DEFAULT_SETUP_TIMEOUT_MS = 120_000

export class CheckWorker {
  private readonly currentCheck: AsyncLocalStorage<string>
  private readonly listeners: Pick<Host, 'onProgress' | 'onStorages'>
  private readonly importAdapter: ImportAdapter | undefined
  private host!: Host
  private checks!: PlannedCheck[]
  private execution: Execution | undefined
  /** From the start of `setup`. A teardown is due once it gives its value. */
  private shared: Promise<unknown> | undefined
  private tornDown: Promise<void> | undefined

  constructor(
    currentCheck: AsyncLocalStorage<string>,
    onProgress: Host['onProgress'],
    onStorages: Host['onStorages'],
    importAdapter?: ImportAdapter,
  ) {
    this.importAdapter = importAdapter
    this.currentCheck = currentCheck
    this.listeners = { onProgress, onStorages }
  }

  get scratchRoot(): string | undefined {
    return this.execution?.settings.scratchRoot
  }

  /** How long `abandon` may take. */
  get abandonMs(): number {
    return this.shared ? this.plan().setupTimeoutMs : 0
  }

  get pendingCalls(): string[] {
    return this.execution?.calls.pending ?? []
  }

  async answer<Method extends keyof WorkerMethods>(
    method: Method,
    args: unknown[],
  ): Promise<Answer<ReturnType<WorkerMethods[Method]>>> {
    try {
      return { kind: 'answered', value: await Reflect.apply(this[method], this, args) }
    } catch (error) {
      return { kind: 'threw', message: error instanceof Error ? error.message : String(error) }
    }
  }

  async load(source: AdapterSource): Promise<void> {
    const [adapter, { checks }] = await Promise.all([
      loadAdapter(source, process.cwd(), this.importAdapter).then(withBlame),
      import('../../../suites/index.ts'),
    ])
    this.host = { adapter, source, ...this.listeners }
    this.checks = planChecks(checks, adapter)
  }

  plan(): RunPlan {
    const { adapter } = this.host
    const { name, formatVersion, setupTimeoutMs = DEFAULT_SETUP_TIMEOUT_MS } = adapter
    return {
      subject: { name, description: adapter.description, formatVersion, publishes: policyOf(adapter) },
      checks: this.checks.map(({ id, title, rules, needs, topic, skip }) => ({ id, title, rules, needs, topic, skip })),
      hasSetup: adapter.setup !== undefined || adapter.teardown !== undefined,
      hasServer: adapter.server !== undefined,
      setupTimeoutMs,
    }
  }

  async setup(): Promise<unknown> {
    const shared = await (this.shared = Promise.resolve(this.host.adapter.setup?.()))
    requireJson(shared, 'setup')
    return shared
  }

  async teardown(shared: unknown): Promise<void> {
    await (this.tornDown ??= (async () => this.host.adapter.teardown?.(shared))())
  }

  /** Undoes this worker's `setup`, for a runner that is gone and cannot ask. */
  async abandon(): Promise<void> {
    if (this.shared) await this.teardown(await this.shared)
  }

  async preflight(settings: RunSettings): Promise<PlainFault[]> {
    this.execution = new Execution(this.host, settings)
    return this.currentCheck.run(PREFLIGHT, preflight, this.execution, await import('../../../suites/index.ts'))
  }

  recheck(settings: RunSettings): Promise<void> {
    this.execution = new Execution(this.host, settings)
    return this.currentCheck.run(PREFLIGHT, recheck, this.execution)
  }

  async runCheck(id: string, settings: RunSettings, guest?: GuestCheck): Promise<Result<RunDetails>> {
    const check = guest ? await loadGuest(id, guest) : this.checks.find((planned) => planned.id === id)
    if (!check) throw new Error(`The adapter has no check ${id} in this process. It must load the same in every one.`)
    this.execution = new Execution(this.host, settings, check.compression)
    return this.currentCheck.run(id, judge, check, this.execution)
  }

  async destroyStorages(storages: unknown[]): Promise<void> {
    await Promise.allSettled(storages.map(async (storage) => this.host.adapter.destroyStorage?.(storage)))
  }
}

async function loadGuest(id: string, { module, argument, compression }: GuestCheck): Promise<PlannedCheck> {
  const { default: run } = await import(pathToFileURL(module).href)
  return {
    id,
    title: 'A call that should succeed failed.',
    rules: [],
    needs: [],
    compression,
    run: (context) => run(context, argument),
  }
}

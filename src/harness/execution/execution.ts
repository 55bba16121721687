// One check in progress: the context that it is given, what it has found so far, and the cleaning up after it.

import { mkdirSync, mkdtempSync, rmSync } from 'node:fs'
import { join, resolve } from 'node:path'
import type { Adapter, Compression } from '../../contract/adapter.ts'
import type { SessionHandle } from '../../contract/api.ts'
import { asCatalogModule } from '../../formats/kernel/any-catalog.ts'
import type { CatalogModule } from '../../formats/kernel/catalog-api.ts'
import { nearestTarget, NEWEST_VERSION } from '../../formats/targets.ts'
import type { RunDetails, TrialKind } from '../../report/details/run.ts'
import type { Finding } from '../../report/model.ts'
import { skip } from '../../report/skip.ts'
import { checkFinding } from '../codes.ts'
import type { CheckContext, Provider } from '../context.ts'
import { trace } from '../debugging.ts'
import { omitSyncsBelow } from '../faults/interpose.ts'
import { Link } from '../faults/link.ts'
import type { Step } from '../faults/step.ts'
import { Watch } from '../faults/watch.ts'
import { Holdings } from '../leaks/holdings.ts'
import { mountAdapter } from '../load.ts'
import { asOutage, noteProviderError, probeMachine } from '../machine.ts'
import { policyOf } from '../plan.ts'
import { type AdapterSource, originOf } from '../source.ts'
import { CallTracker, type Track, trackedService } from './calls.ts'
import type { PlainFault } from './diagnosis.ts'
import { ProviderProcesses } from './processes.ts'

/** What is the same for every check of a run. */
export interface RunSettings {
  seed: number
  exhaustive: boolean
  /** What the adapter's `setup` returned. */
  shared: unknown
  /** Holds every scratch directory, and is removed when the run ends. */
  scratchRoot: string
  /** What the preflight found. */
  plainFaults?: readonly PlainFault[]
  /** Every call is traced, and every storage is kept. */
  debug?: boolean
}

export interface Host {
  adapter: Adapter
  source: AdapterSource
  /** A call settled or a state was tried. */
  onProgress(this: void): void
  /** The storages that would be left behind if this process died now. */
  onStorages(storages: unknown[]): void
}

const STORAGE = 'storage'

type Cleanup = () => unknown

export class Execution {
  readonly settings: RunSettings
  readonly calls: CallTracker
  readonly findings: Finding[] = []
  readonly details: Pick<RunDetails, 'tried' | 'states' | 'cuts'> = {}
  /** The latest watch on storage that is still in use, or that a failure came out of. */
  watched: { root: string; steps: readonly Step[] } | undefined
  /** Why the latest storage that was left behind could not be destroyed. */
  undestroyed: unknown
  /** From then on, an error that the provider gives may be one of ours. */
  private injected = false
  private readonly host: Host
  private readonly compression: Compression | undefined
  private readonly processes: ProviderProcesses
  private readonly storages = new Set<{ storage: unknown }>()

  constructor(host: Host, settings: RunSettings, compression?: Compression) {
    this.host = host
    this.settings = settings
    this.compression = compression ?? host.adapter.files?.compressions[0]
    Holdings.follow()
    omitSyncsBelow(settings.scratchRoot)
    this.calls = new CallTracker(host.onProgress, (error) => this.noteError(error), settings.debug)
    this.processes = new ProviderProcesses(host.source, this.calls)
  }

  async run<T>(body: (context: CheckContext) => Promise<T>): Promise<T> {
    try {
      return await this.withStorage(body)
    } catch (error) {
      this.noteError(error)
      probeMachine(this.settings.scratchRoot)
      throw error
    } finally {
      await this.processes.killAll()
    }
  }

  private async withStorage<T>(body: (context: CheckContext) => Promise<T>): Promise<T> {
    const directory = mkdtempSync(join(this.settings.scratchRoot, 'check-'))
    const scratchDir = join(directory, STORAGE)
    mkdirSync(scratchDir)
    const options = { scratchDir, compression: this.compression, shared: this.settings.shared }
    const held = { storage: await this.calls.track('createStorage', () => this.host.adapter.createStorage(options)) }
    this.storages.add(held)
    this.reportStorages()

    const deferred: Cleanup[] = []
    const disposals: Cleanup[] = []
    try {
      const value = await body(this.context(held.storage, directory, deferred, disposals))
      this.watched = undefined
      return value
    } catch (error) {
      // Before the cleaning up makes room again.
      probeMachine(this.settings.scratchRoot)
      throw error
    } finally {
      for (const cleanup of [...disposals, ...deferred].reverse()) {
        // After an injected fault a provider may well fail to close. The checks about closing call it themselves.
        await this.calls.quietly('cleaning up', cleanup).catch(() => {})
      }
      await this.destroy(held, directory)
    }
  }

  private noteError(error: unknown): void {
    noteProviderError(error, this.settings.scratchRoot, this.injected)
  }

  private async destroy(held: { storage: unknown }, directory: string): Promise<void> {
    if (this.settings.debug) return trace(`Kept the storage ${JSON.stringify(held.storage)}`)
    try {
      await this.calls
        .quietly('destroyStorage', () => this.host.adapter.destroyStorage?.(held.storage))
        .catch((error: unknown) => Promise.reject((this.undestroyed = error)))
      rmSync(directory, { recursive: true, force: true, maxRetries: 3 })
    } catch (error) {
      this.remark(
        checkFinding('cleanup-failed', { severity: 'warning', message: `Storage was left behind: ${String(error)}` }),
      )
    }
    this.storages.delete(held)
    this.reportStorages()
  }

  private context(storage: unknown, directory: string, deferred: Cleanup[], disposals: Cleanup[]): CheckContext {
    const { adapter, source } = this.host
    const root = adapter.files ? resolve(adapter.files.root(storage)) : ''
    const defer = (cleanup: Cleanup) => void deferred.push(cleanup)
    const scratchDir = join(directory, 'scratch')
    return {
      adapter,
      resolveFrom: originOf(source, process.cwd()),
      formatVersion: adapter.formatVersion,
      publishes: policyOf(adapter),
      catalog: () => catalogOf(adapter),
      seed: this.settings.seed,
      exhaustive: this.settings.exhaustive,
      storage,
      root,
      compression: this.compression ?? 'none',
      storageDir: join(directory, STORAGE),
      get scratchDir() {
        mkdirSync(scratchDir, { recursive: true })
        return scratchDir
      },
      mount: (options) => this.mount(storage, disposals, options?.direct),
      spawn: async () => {
        const { link, reached } = await this.route(storage, disposals)
        // A member that is undefined means the same when it is left out.
        const sent: unknown = JSON.parse(JSON.stringify(reached ?? null))
        const spawned = await this.processes.mount({ storage: sent, root: root || join(directory, STORAGE), defer })
        return { ...spawned, link }
      },
      trace: (options) => {
        this.injected ||= options?.injection !== undefined
        return this.processes.trace(adapter, { storage, directory, defer }, options)
      },
      withFreshStorage: (body) => this.withStorage(body),
      defer,
      watch: async (action, ...traps) => {
        this.injected ||= traps.some(({ fault }) => fault)
        const watch = new Watch(root || directory, traps)
        this.watched = { root, steps: watch.steps }
        const watched = await watch.during(action)
        return watch.blindSpot ? skip('not-observable', watch.blindSpot) : watched
      },
      showSteps: (steps) => {
        this.injected = true
        this.watched = { root: root || join(directory, STORAGE), steps }
      },
      outage: (action) => {
        this.injected = true
        return asOutage(action)
      },
      // When DSH itself departs from what we know of it, the departure is news.
      note: (message) =>
        this.remark(
          checkFinding('differs-from-dsh', { message, ...(source.kind === 'dsh' && { severity: 'warning' }) }),
        ),
      warn: (message, hint) => this.remark(checkFinding('risks-data', { message, hint })),
      tried: (trial = 'cases') => this.tried(trial),
      cut: (offset, outcome, failed) => this.cut(offset, outcome, failed),
    }
  }

  private async mount(storage: unknown, disposals: Cleanup[], direct = false): Promise<Provider> {
    const holdings = new Holdings()
    const track: Track = (call, act) => this.calls.track(call, () => holdings.during(act))
    const { link, reached } = await this.route(storage, disposals, direct)
    const instance = await track('mount', () => mountAdapter(this.host.adapter, reached))
    const unclosed = new Set<SessionHandle>()
    let disposal: Promise<void> | undefined
    const end = () => holdings.dispose(() => instance.dispose())
    const dispose = () => (disposal ??= track('dispose()', end))
    const retire = () =>
      this.calls.quietly('close() or dispose()', async () => {
        await Promise.allSettled([...unclosed].map(async (handle) => holdings.during(() => handle.close())))
        unclosed.clear()
        await Promise.allSettled([(disposal ??= end())])
      })
    disposals.push(retire)
    return { ...trackedService(instance.persistence, track, unclosed), instance, link, holdings, dispose, retire }
  }

  /** The storage as one instance is to reach it: through a proxy of its own, if the adapter names a server. */
  private async route(
    storage: unknown,
    disposals: Cleanup[],
    direct = false,
  ): Promise<{ link?: Link; reached: unknown }> {
    const { server } = this.host.adapter
    if (!server || direct) return { reached: storage }
    const link = await Link.open(server.address(storage), () => this.calls.pending.at(-1))
    disposals.push(() => void link.close())
    return { link, reached: server.via(storage, link.address) }
  }

  private remark(finding: Finding): void {
    if (!this.findings.some(({ message }) => message === finding.message)) this.findings.push(finding)
  }

  private tried(trial: TrialKind): void {
    const tried = (this.details.tried ??= {})
    tried[trial] = (tried[trial] ?? 0) + 1
    this.details.states = (this.details.states ?? 0) + 1
    this.host.onProgress()
  }

  private cut(offset: number, outcome: string, failed = false): void {
    this.tried('cuts')
    const cuts = (this.details.cuts ??= [])
    const last = cuts.at(-1)
    if (last?.to === offset - 1 && last.outcome === outcome && (last.failed ?? false) === failed) last.to = offset
    else cuts.push({ from: offset, to: offset, outcome, ...(failed && { failed }) })
  }

  private reportStorages(): void {
    if (this.host.adapter.destroyStorage && !this.settings.debug)
      this.host.onStorages([...this.storages].map(({ storage }) => storage))
  }
}

async function catalogOf({ catalog, formatVersion }: Adapter): Promise<CatalogModule> {
  if (catalog) return asCatalogModule(catalog)
  if (formatVersion <= NEWEST_VERSION)
    return (await import('../../formats/reference.ts')).referenceCatalog(nearestTarget(formatVersion))
  return skip('needs-hook', `Format v${formatVersion} is not one of ours, and the adapter has no \`catalog\`.`, [
    'catalog',
  ])
}

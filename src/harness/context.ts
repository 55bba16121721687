// What a running check is given. The runner owns everything in it and cleans it up, however the check ends.

import type { Adapter, Compression, LiveSession, Mounted } from '../contract/adapter.ts'
import type { PublicationPolicy, SessionPersistence } from '../contract/api.ts'
import type { CatalogModule } from '../formats/kernel/catalog-api.ts'
import type { TrialKind } from '../report/details/run.ts'
import type { StepAddress } from './faults/address.ts'
import type { Link } from './faults/link.ts'
import type { Step } from './faults/step.ts'
import type { TraceOptions } from './faults/trace/strace.ts'
import type { Tracee } from './faults/trace/tracee.ts'
import type { Trap } from './faults/traps.ts'
import type { Watched } from './faults/watch.ts'
import type { Holdings } from './leaks/holdings.ts'

/** A mounted provider. Calls pass straight through, but a synchronous throw arrives as a rejection. */
export interface Provider extends SessionPersistence {
  /** What the adapter's `mount` returned, for its hooks. */
  readonly instance: Mounted
  /** Its own proxy, if the adapter has `server`. */
  readonly link: Link | undefined
  readonly holdings: Holdings
  /** Calls the adapter's `dispose`, at most once, without closing any handle first. */
  dispose(this: void): Promise<void>
  /** Closes every open handle and disposes, ignoring failures, as the runner does after the check. */
  retire(this: void): Promise<void>
}

export interface CheckContext {
  readonly adapter: Adapter
  /** Where the adapter was loaded from, to resolve the provider's own packages. Absent when it has none. */
  readonly resolveFrom: string | undefined
  readonly formatVersion: number
  readonly publishes: PublicationPolicy
  /** The adapter's catalog, or else our reference at `formatVersion`. Throws a skip when there is neither. */
  readonly catalog: () => Promise<CatalogModule>
  readonly seed: number
  /** Widen every bound. */
  readonly exhaustive: boolean

  /** What the adapter's `createStorage` returned. */
  readonly storage: unknown
  /** The root of DSH's layout, which may not exist yet. Empty unless the adapter has `files`. */
  readonly root: string
  /** `none` unless the adapter has `files`. */
  readonly compression: Compression
  /** The `scratchDir` that the adapter was given for `storage`. */
  readonly storageDir: string
  /** An empty directory for the check's own files, apart from the storage. */
  readonly scratchDir: string

  /** A new instance on `storage`. With `direct`, it reaches its server without a proxy. */
  readonly mount: (options?: { direct?: boolean }) => Promise<Provider>
  /** A new instance on `storage` in a process of its own. */
  readonly spawn: () => Promise<ProviderProcess>
  /** The same under strace, which must work here. It may die at any time, and its calls then reject. */
  readonly trace: (options?: TraceOptions) => Promise<TracedProcess>
  /** Runs `body` on another, empty storage, which is disposed of as soon as `body` settles. */
  readonly withFreshStorage: <T>(body: (context: CheckContext) => Promise<T>) => Promise<T>
  /** Runs `cleanup` before the storage's instances are disposed of; the last one registered runs first. */
  readonly defer: (cleanup: () => unknown) => void

  /**
   * Runs `action` while recording the `node:fs` calls that touch `root`, with the traps set. It resolves however
   * `action` settles. If a trap that is not `optional` never fires, or no step is seen at all, the check
   * ends as not observable.
   */
  readonly watch: <T>(action: () => Promise<T>, ...traps: Trap[]) => Promise<Watched<T>>
  /** For steps that were seen by other means than `watch`: a failure on this storage lists them. */
  readonly showSteps: (steps: readonly Step[]) => void

  /** Runs `action`, in which the adapter makes its storage fail. No error in it is taken for this machine's trouble. */
  readonly outage: <T>(action: () => Promise<T>) => Promise<T>

  /** Reports a departure from DSH that no rule forbids. */
  readonly note: (message: string) => void
  /** Reports what no rule forbids, but a user could lose data by. */
  readonly warn: (message: string, hint?: string) => void
  /** Counts one more trial, by default among the `cases`, and restarts the timeout. */
  readonly tried: (trial?: TrialKind) => void
  /** As `tried`, and records what cutting the log at this byte led to. Call it in ascending order. */
  readonly cut: (offset: number, outcome: string, failed?: boolean) => void
}

export interface TracedProcess extends SessionPersistence, Pick<ProviderProcess, 'live' | 'kill'> {
  tracee: Tracee
  dispose(): Promise<void>
}

export interface ProviderProcess extends SessionPersistence {
  /** Its own proxy, if the adapter has `server`. */
  readonly link?: Link
  /** A live session in that process. The adapter must have `live`. */
  live(id: string): Promise<LiveSession>
  /** Disposes of the instance, and resolves once the process has left by itself. */
  end(): Promise<void>
  /** On POSIX, its own process group and those of the ports that it has started. */
  processGroups(): Promise<number[]>
  /** Sends SIGKILL and resolves once the process is gone. */
  kill(): Promise<void>
  /** Has the process send itself SIGKILL at that step. The call in progress then rejects. */
  dieAt(address: StepAddress, when: Trap['when']): Promise<void>
}

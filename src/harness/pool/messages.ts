// What the runner and its workers say to each other. A worker handles one request at a time.

import type { Compression } from '../../contract/adapter.ts'
import type { RunDetails } from '../../report/details/run.ts'
import type { Finding, Result, Subject } from '../../report/model.ts'
import type { PlainFault } from '../execution/diagnosis.ts'
import type { RunSettings } from '../execution/execution.ts'
import type { CheckOutline } from '../plan.ts'
import type { AdapterSource } from '../source.ts'

/** Stands for a check's id while the adapter itself is tried. */
export const PREFLIGHT = 'preflight'

export interface RunPlan {
  subject: Subject
  checks: CheckOutline[]
  hasSetup: boolean
  hasServer: boolean
  setupTimeoutMs: number
}

/** A check that is in no suite. The module's default export runs it, given the context and `argument`. */
export interface GuestCheck {
  module: string
  argument: unknown
  compression?: Compression
}

export interface WorkerMethods {
  load(source: AdapterSource): void
  plan(): RunPlan
  setup(): unknown
  teardown(shared: unknown): void
  preflight(settings: RunSettings): PlainFault[]
  recheck(settings: RunSettings): void
  runCheck(id: string, settings: RunSettings, guest?: GuestCheck): Result<RunDetails>
  destroyStorages(storages: unknown[]): void
}

export type ToWorker =
  | { type: 'request'; method: keyof WorkerMethods; args: unknown[] }
  /** Asks for the `pending` calls of a check that has gone quiet. */
  | { type: 'ask-pending' }
  /** Asks the worker to end once the timers that a provider left behind have had a moment to fire. */
  | { type: 'exit' }

export type Answer<Value> = { kind: 'answered'; value: Value } | { kind: 'threw'; message: string }

export type FromWorker =
  | { type: 'answer'; answer: Answer<unknown> }
  | { type: 'heap-limit'; bytes: number }
  | { type: 'progress' }
  | { type: 'storages'; storages: unknown[] }
  | { type: 'pending'; calls: string[] }
  /** An exception that nothing caught, or a call to `process.exit`. `id` is the check whose work it came from. */
  | { type: 'uncaught'; id?: string; finding: Finding }

// A job that calls a user's code runs in a job thread. The caller's thread then stays free to hear signals, and can
// stop code that loops. A job that calls only our code runs where it is, and pays nothing.

import { builtEntry } from '../../base/own-package.ts'
import { type CatalogLookup, chooseCatalog } from '../catalog-choice.ts'

export interface SupervisedOptions {
  /** How long a user's code may make no progress. Defaults to 30 s. */
  timeoutMs?: number
  signal?: AbortSignal
}

/** Reading so much takes many times as long as starting a thread. */
export const LONG_JOB_BYTES = 32 * 2 ** 20

let isJobThread = false

export function becomeJobThread(): void {
  isJobThread = true
}

/**
 * Runs `job` in a job thread, which finds it as the default export of the `*.entry.ts` file `entry`. Options and
 * result must be plain data, apart from `signal` and callbacks that give nothing. A hang rejects with `CannotRunError`.
 */
export async function supervised<Options extends SupervisedOptions, Value>(
  entry: string,
  job: (options: Options) => Promise<Value>,
  options: Options,
): Promise<Value> {
  if (mustStay(options)) return job(options)
  const { callInThread } = await import('./host.ts')
  return callInThread(builtEntry(entry), options) as Promise<Value>
}

/** A catalog that is given as an object exists in the caller's thread only. */
function mustStay(options: SupervisedOptions): boolean {
  return isJobThread || typeof Object(options).catalog === 'object'
}

/** Whether a job that reads files of these sizes should start again, `supervised`. Only a thread's heap can be set. */
export function wantsSmallHeap(sizes: readonly number[], options: SupervisedOptions): boolean {
  return !mustStay(options) && sizes.reduce((sum, size) => sum + size, 0) >= LONG_JOB_BYTES
}

/** Like `supervised`, for a job that calls nothing of the user's but the catalog. With ours, it runs in this thread. */
export async function supervisedIfForeign<
  Options extends SupervisedOptions & Omit<CatalogLookup, 'catalog'> & { catalog?: string | object },
  Value,
>(entry: string, job: (options: Options) => Promise<Value>, options: Options): Promise<Value> {
  const { catalog, target, config, cwd } = options
  if (isJobThread || target !== undefined) return job(options)
  const named = catalog ?? config?.catalog
  const isOurs = named === undefined ? (await chooseCatalog({ cwd })).kind === 'reference' : named === 'reference'
  return isOurs ? job({ ...options, catalog: 'reference' }) : supervised(entry, job, options)
}

// A job that calls a user's code runs in a job thread. The caller's thread then stays free to hear signals, and can
// stop code that loops. A job that calls only our code runs where it is, and pays nothing.

import { builtEntry } from '../../base/own-package.ts'
import { type CatalogLookup, chooseCatalog } from '../catalog-choice.ts'

export interface SupervisedOptions {
  /** How long a user's code may make no progress. Defaults to 30 s. */
  timeoutMs?: number
  signal?: AbortSignal
}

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
  // A catalog that is given as an object exists in the caller's thread only.
  if (isJobThread || typeof Object(options).catalog === 'object') return job(options)
  const { callInThread } = await import('./host.ts')
  return callInThread(builtEntry(entry), options) as Promise<Value>
}

/** The same, for a job that calls nothing of the user's but the catalog. With ours, it runs in this thread. */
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

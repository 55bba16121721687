// What every job takes, and how one says that it could not run.

export const DEFAULT_SEED = 1

export interface JobOptions {
  /** Relative paths and the user's packages are resolved from here. Defaults to the working directory. */
  cwd?: string
  /** Result ids, their leading segments, or globs over them. */
  only?: readonly string[]
  /** `index` counts from 1. A share with nothing in it is an error, unless `mayBeEmpty`. */
  shard?: { index: number; count: number; mayBeEmpty?: boolean }
  jobs?: number
  seed?: number
  signal?: AbortSignal
  onProgress?: (progress: JobProgress) => void
}

export interface JobProgress {
  done: number
  total: number
  id: string
  /** Names a pass that has a count of its own, before or after the job's main work. */
  pass?: string
  /** `run` says whether that check failed, before any baseline is applied. */
  failed?: boolean
  /** The cause of a failure that is not expected, in one line. */
  problem?: string
}

/** Nothing was judged: bad usage, a module that does not load, nothing found. The message is all that a user sees. */
export class CannotRunError extends Error {
  override name = 'CannotRunError'
}

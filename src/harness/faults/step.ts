// One step that a provider takes to its storage, and those of `node:fs` in the same terms whichever form it called.

import { basename, isAbsolute } from 'node:path'
import { slashPath } from '../../base/paths.ts'
import type { Finding } from '../../report/model.ts'
import { repeatablePath } from './repeatable.ts'

/** A call to `node:fs`, a system call, or a round trip to a server. */
export interface Step {
  operation: string
  /** What it acts on: an absolute path, or else words such as `on connection 1`. */
  path: string
  /** What was injected at this step. */
  fault?: string
}

/**
 * `read` and `write` cover every call that moves data; writing a file by path shows as `open`, `write`, `close`.
 * `sync` covers `fdatasync` and follows each write to a file opened with `O_SYNC`. `stat` covers `lstat`, `access` and
 * `realpath`; `list` covers `readdir` and `opendir`; `remove` covers `unlink`, `rm` and `rmdir`; `touch` covers changes
 * of mode, owner and times.
 */
export type Operation =
  | 'open'
  | 'read'
  | 'write'
  | 'sync'
  | 'truncate'
  | 'close'
  | 'stat'
  | 'list'
  | 'mkdir'
  | 'link'
  | 'symlink'
  | 'rename'
  | 'copy'
  | 'remove'
  | 'touch'

export interface IoStep extends Step {
  operation: Operation
  /** Absolute. For a descriptor, the path it was opened by; for `link`, `rename` and `copy`, the new name. */
  path: string
  /** The old name, for `link`, `rename` and `copy`. */
  from?: string
  descriptor?: number
  /** Read-only storage would refuse it. */
  mutates: boolean
  /** It may bring `path` into being. */
  creates: boolean
  /** The call blocks, so a trap cannot make it wait. */
  synchronous: boolean
  /** A write that reports how much it stored, and so may store less than it was given. */
  mayBeShort?: boolean
  /** The code of the error that it ended with. */
  error?: string
}

/** Chooses steps. A string `path` is compared whole; a pattern is tried on the last segment. */
export type StepPattern =
  | { operation?: Operation | readonly Operation[]; path?: string | RegExp }
  | ((step: IoStep) => boolean)

export function matches(pattern: StepPattern, step: IoStep): boolean {
  if (typeof pattern === 'function') return pattern(step)
  const { operation = step.operation, path = step.path } = pattern
  if (![operation].flat().includes(step.operation)) return false
  return typeof path === 'string' ? path === step.path : path.test(basename(step.path))
}

/** The step that gives a file this name, by whatever means. */
export function creating(path: string): StepPattern {
  return (step) => step.creates && step.path === path
}

/** As a report shows them: relative to the root, so that they read the same on any machine. */
export function reportedSteps(root: string, steps: readonly Step[]): NonNullable<Finding['steps']> {
  return steps.map(({ operation, path, fault }) => ({
    operation,
    path: isAbsolute(path) ? repeatablePath(slashPath(root, path)) || '.' : path,
    ...(fault && { fault }),
  }))
}

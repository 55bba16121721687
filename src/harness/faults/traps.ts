// Traps: what to do when the provider reaches a chosen I/O step.

import { constants } from 'node:os'
import { systemError } from '../../logs/bytes/errors.ts'
import { asInjected } from '../machine.ts'
import { matches, type IoStep, type StepPattern } from './step.ts'

export interface Trap {
  /** Shown beside the step in a report, such as `abort` or `ENOSPC`. A trap that only looks has none. */
  fault?: string
  at: StepPattern
  /** `midway` first lets half of a write through. */
  when: 'before' | 'midway' | 'after'
  /**
   * What it throws becomes the error of the provider's call. The call waits for a promise that it returns; since a
   * synchronous call cannot, the check then ends as not observable. No I/O is recorded or trapped until it settles.
   */
  spring(step: IoStep): unknown
  /** Fires at every matching step, not only the first. */
  always?: boolean
  /** The check goes on even if it never fires. */
  optional?: boolean
}

type Errno = keyof typeof constants.errno

export function before(at: StepPattern, fault: string, spring: Trap['spring']): Trap {
  return { fault, at, when: 'before', spring }
}

/** Fires once the step has succeeded, before the provider learns of it. */
export function after(at: StepPattern, fault: string, spring: Trap['spring']): Trap {
  return { fault, at, when: 'after', spring }
}

/** Makes the step fail as the system would: without effect, except that a failed `close` frees its descriptor. */
export function failing(at: StepPattern, code: Errno): Trap {
  return before(at, code, ({ operation, path }) => {
    const fields = { errno: -constants.errno[code], syscall: operation, path }
    throw asInjected(Object.assign(systemError(code, `injected fault, ${operation} '${path}'`), fields))
  })
}

/** Makes a write store half of its data and then fail, as on a disk that fills up. */
export function failingMidway(at: StepPattern): Trap {
  return { ...failing(at, 'ENOSPC'), fault: 'ENOSPC after half of the data', when: 'midway' }
}

/** Makes a write store half of its data and report that count, which is no error. */
export function shortWrite(at: StepPattern): Trap {
  const shortened = (step: IoStep) => matches(at, step) && step.mayBeShort === true
  return { fault: 'short write', at: shortened, when: 'midway', spring() {} }
}

/** Refuses every step that would change the storage. */
export function readOnly(): Trap {
  return { ...failing((step) => step.mutates, 'EROFS'), always: true, optional: true }
}

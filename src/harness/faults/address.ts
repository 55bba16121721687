// Names a step so that a rerun, on other storage or in another process, can find it again.

import { slashPath } from '../../base/paths.ts'
import type { Operation, IoStep } from './step.ts'

export interface StepAddress {
  operation: Operation
  /** From the root, with `*` for each name that is not in `lasting`. */
  path: string
  /** Tells apart repeats of this operation on this path, from 1. Other steps may come and go around them. */
  occurrence: number
  /** The names that mean the same in every run, unlike those of temporary files. */
  lasting: readonly string[]
}

/** Gives the address of each step that it is shown, in turn. */
export function addresser(root: string, lasting: readonly string[]): (step: IoStep) => StepAddress {
  const seen = new Map<string, number>()
  const mask = (name: string) => (name === '' || name === '..' || lasting.includes(name) ? name : '*')
  return ({ operation, path: absolute }) => {
    const path = slashPath(root, absolute).split('/').map(mask).join('/') || '.'
    const occurrence = (seen.get(`${operation} ${path}`) ?? 0) + 1
    seen.set(`${operation} ${path}`, occurrence)
    return { operation, path, occurrence, lasting }
  }
}

/** A pattern for one watch only, since it counts the steps that it sees. */
export function stepAt(root: string, wanted: StepAddress): (step: IoStep) => boolean {
  const addressOf = addresser(root, wanted.lasting)
  return (step) => {
    const { operation, path, occurrence } = addressOf(step)
    return operation === wanted.operation && path === wanted.path && occurrence === wanted.occurrence
  }
}

export function describeAddress({ operation, path, occurrence }: StepAddress): string {
  return `${operation} ${path}${occurrence > 1 ? ` (repeat ${occurrence - 1})` : ''}`
}

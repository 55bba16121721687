import type { Starter } from '../starter.ts'

/** What differs between an edge that stands alone and one inside a checkout. */
export interface EdgePlacement extends Omit<Starter, 'config'> {
  /** From the working directory. The paths of `files` start here. */
  folder: string
  config?: Starter['config']
}

// Sets the checks on the mutants, in a pool of processes.

import { createRequire } from 'node:module'
import { availableParallelism } from 'node:os'
import { pathToFileURL } from 'node:url'
import pLimit from 'p-limit'
import { Tinypool } from 'tinypool'
import type { Mutant } from '../mutant.ts'
import type { Catch, Pursuit } from './pursue.ts'

export interface Quarry extends Pick<Mutant, 'name' | 'rule'> {
  catches: Catch[]
}

export interface HuntOptions {
  /** Once a check has caught a mutant, run it again only for mutants that no other check catches. */
  thrifty?: boolean
  onQuarry?: (quarry: Quarry) => void
}

/** A mutant that hangs a check proves nothing, so it ends the hunt. */
const PURSUIT_TIMEOUT_MS = 240_000

export async function hunt(mutants: readonly Mutant[], { thrifty, onQuarry }: HuntOptions = {}): Promise<Quarry[]> {
  const filename = pathToFileURL(
    createRequire(import.meta.url).resolve('#built/adapters/mutants/hunt/hunter.entry'),
  ).href
  const jobs = availableParallelism()
  const pool = new Tinypool({ filename, runtime: 'child_process', minThreads: jobs, maxThreads: jobs })
  const proven = new Set<string>()

  const pursue = async ({ name, rule }: Mutant): Promise<Quarry> => {
    const pursuit: Pursuit = { name, rule, lastResort: thrifty ? [...proven] : [] }
    const catches = (await pool
      .run(pursuit, { signal: AbortSignal.timeout(PURSUIT_TIMEOUT_MS) })
      .catch((cause: unknown) => {
        throw new Error(`The checks gave no verdict on the mutant ${name}.`, { cause })
      })) as Catch[]
    for (const { checkId } of catches) proven.add(checkId)
    onQuarry?.({ name, rule, catches })
    return { name, rule, catches }
  }
  try {
    const limit = pLimit(jobs)
    return await Promise.all(mutants.map((mutant) => limit(pursue, mutant)))
  } finally {
    // Idle workers do not keep this process alive, so it could end in the middle of waiting for them.
    void pool.destroy()
  }
}

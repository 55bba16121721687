// Runs the checks against the mutants, in a pool of processes.

import { availableParallelism } from 'node:os'
import { pathToFileURL } from 'node:url'
import pLimit from 'p-limit'
import { Tinypool } from 'tinypool'
import { builtEntry } from '../../../src/base/own-package.ts'
import type { Mutant } from '../mutant.ts'
import type { Catch, MutantTask } from './catches.ts'

export interface MutantResult extends Pick<Mutant, 'name' | 'rule'> {
  catches: Catch[]
}

interface MutantRunOptions {
  /** Once a check has caught a mutant, run it again only for mutants that no other check catches. */
  quick?: boolean
  onResult?: (quarry: MutantResult) => void
}

/** A mutant that hangs a check proves nothing, so it ends the run. */
const MUTANT_TIMEOUT_MS = 240_000

export async function runMutants(
  mutants: readonly Mutant[],
  { quick, onResult }: MutantRunOptions = {},
): Promise<MutantResult[]> {
  const filename = pathToFileURL(builtEntry('adapters/mutants/runner/worker.entry')).href
  const jobs = availableParallelism()
  const pool = new Tinypool({ filename, runtime: 'child_process', minThreads: jobs, maxThreads: jobs })
  const proven = new Set<string>()

  const runOne = async ({ name, rule }: Mutant): Promise<MutantResult> => {
    const task: MutantTask = { name, rule, lastResort: quick ? [...proven] : [] }
    const catches = (await pool
      .run(task, { signal: AbortSignal.timeout(MUTANT_TIMEOUT_MS) })
      .catch((cause: unknown) => {
        throw new Error(`The checks gave no verdict on the mutant ${name}.`, { cause })
      })) as Catch[]
    for (const { checkId } of catches) proven.add(checkId)
    onResult?.({ name, rule, catches })
    return { name, rule, catches }
  }
  try {
    const limit = pLimit(jobs)
    return await Promise.all(mutants.map((mutant) => limit(runOne, mutant)))
  } finally {
    // Idle workers do not keep this process alive, so it could end in the middle of waiting for them.
    void pool.destroy()
  }
}

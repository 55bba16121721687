// The processes in which checks run against mutants.

import { availableParallelism } from 'node:os'
import { pathToFileURL } from 'node:url'
import pLimit from 'p-limit'
import { Tinypool } from 'tinypool'
import { builtEntry } from '../../../src/base/own-package.ts'
import type { Catch, Pairing } from './catches.ts'

export type TryPairing = (pairing: Pairing) => Promise<Catch | undefined>

/** A mutant that hangs a check proves nothing, so it ends the run. */
const TIMEOUT_MS = 240_000

export async function withMutantPool<T>(use: (tryPairing: TryPairing) => Promise<T>): Promise<T> {
  const filename = pathToFileURL(builtEntry('adapters/mutants/runner/worker.entry')).href
  const jobs = availableParallelism()
  const pool = new Tinypool({ filename, runtime: 'child_process', minThreads: jobs, maxThreads: jobs })
  const limit = pLimit(jobs)
  const run: TryPairing = (pairing) =>
    pool.run(pairing, { signal: AbortSignal.timeout(TIMEOUT_MS) }).catch((cause: unknown) => {
      throw new Error(`${pairing.checkId} gave no verdict on the mutant ${pairing.mutant}.`, { cause })
    })
  try {
    return await use((pairing) => limit(run, pairing))
  } finally {
    limit.clearQueue()
    // Idle workers do not keep this process alive, so it could end in the middle of waiting for them.
    void pool.destroy()
  }
}

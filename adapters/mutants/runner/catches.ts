// Runs one check against one mutant.

import { withDir } from 'tmp-promise'
import type { Compression } from '../../../src/contract/adapter.ts'
import { Execution } from '../../../src/harness/execution/execution.ts'
import { judge } from '../../../src/harness/execution/result.ts'
import { planChecks } from '../../../src/harness/plan.ts'
import { isError } from '../../../src/report/results.ts'
import { checks } from '../../../suites/index.ts'
import adapterNamed from '../adapter.entry.ts'
import { sourceOf } from './source.ts'

export interface Pairing {
  /** Without an encoding. */
  checkId: string
  mutant: string
  /** The encoding to try first, or the one in which the check caught the mutant. */
  compression?: Compression
}

export interface Catch extends Pairing {
  observed: string
}

/** A mutant that trips over a bug of its own has not shown that a check sees its mistake. */
const OWN_BUG = /^(unexpected-error|wrongly-refused) (TypeError|ReferenceError)/

/** In the first encoding in which the check fails. */
export async function findCatch({ checkId, mutant, compression: first }: Pairing): Promise<Catch | undefined> {
  const adapter = await adapterNamed(mutant)
  const host = { adapter, source: sourceOf(mutant), onProgress() {}, onStorages() {} }
  const named = checks.filter(({ id }) => id === checkId)
  const runs = planChecks(named, adapter)
    .filter(({ skip }) => !skip)
    .toSorted((a, b) => Number(b.compression === first) - Number(a.compression === first))
  return withDir(
    async ({ path: scratchRoot }) => {
      const settings = { seed: 0, exhaustive: false, shared: undefined, scratchRoot }
      for (const planned of runs) {
        const { compression } = planned
        const failure = (await judge(planned, new Execution(host, settings, compression))).findings.find(isError)
        if (!failure) continue
        const observed = failure.observed ?? failure.message
        return OWN_BUG.test(`${failure.code} ${observed}`) ? undefined : { checkId, mutant, compression, observed }
      }
      return undefined
    },
    { unsafeCleanup: true },
  )
}

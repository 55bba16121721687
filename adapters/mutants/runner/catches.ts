// Runs the checks that cite a mutant's rule against that mutant.

import { withDir } from 'tmp-promise'
import type { Adapter } from '../../../src/contract/adapter.ts'
import type { Check } from '../../../src/harness/check.ts'
import { Execution } from '../../../src/harness/execution/execution.ts'
import { judge } from '../../../src/harness/execution/result.ts'
import { planChecks } from '../../../src/harness/plan.ts'
import type { Finding } from '../../../src/report/model.ts'
import { checks } from '../../../suites/index.ts'
import adapterNamed from '../adapter.entry.ts'
import { sourceOf } from './source.ts'

export interface MutantTask {
  name: string
  rule: string
  /** Checks that are run only if no other catches the mutant, and only until one does. */
  lastResort: string[]
}

export interface Catch {
  /** Without an encoding. */
  checkId: string
  observed: string
}

/** A mutant that trips over a bug of its own has not shown that a check sees its mistake. */
const OWN_BUG = /^(unexpected-error|wrongly-refused) (TypeError|ReferenceError)/

export async function findCatches({ name, rule, lastResort }: MutantTask): Promise<Catch[]> {
  const adapter = await adapterNamed(name)
  const citing = checks.filter(({ rules }) => rules.includes(rule))
  const isLastResort = ({ id }: Check): boolean => lastResort.includes(id)
  const catches: Catch[] = []
  for (const check of [...citing.filter((check) => !isLastResort(check)), ...citing.filter(isLastResort)]) {
    if (catches.length > 0 && isLastResort(check)) break
    const failure = await failureOf(check, adapter, name)
    const observed = failure?.observed ?? failure?.message ?? ''
    if (failure && !OWN_BUG.test(`${failure.code} ${observed}`)) catches.push({ checkId: check.id, observed })
  }
  return catches
}

/** In the first encoding that gives one. */
function failureOf(check: Check, adapter: Adapter, name: string): Promise<Finding | undefined> {
  const host = { adapter, source: sourceOf(name), onProgress() {}, onStorages() {} }
  return withDir(
    async ({ path: scratchRoot }) => {
      const settings = { seed: 0, exhaustive: false, shared: undefined, scratchRoot }
      for (const planned of planChecks([check], adapter).filter(({ skip }) => !skip)) {
        const { status, findings } = await judge(planned, new Execution(host, settings, planned.compression))
        if (status === 'failed') return findings[0]
      }
      return undefined
    },
    { unsafeCleanup: true },
  )
}

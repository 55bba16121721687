// Runs the checks that cite a mutant's rule against that mutant.

import { withDir } from 'tmp-promise'
import { Execution } from '../../../src/harness/execution/execution.ts'
import { judge } from '../../../src/harness/execution/result.ts'
import { planChecks } from '../../../src/harness/plan.ts'
import type { Check } from '../../../src/harness/check.ts'
import type { Adapter } from '../../../src/persistence/adapter.ts'
import { checks } from '../../../suites/index.ts'
import adapterNamed from '../adapter.entry.ts'
import { sourceOf } from './source.ts'

export interface Pursuit {
  name: string
  rule: string
  /** Checks that are run only if no other catches the mutant, and only until one does. */
  lastResort: string[]
}

/** Returns the ids of the checks that the mutant fails. */
export async function pursue({ name, rule, lastResort }: Pursuit): Promise<string[]> {
  const adapter = await adapterNamed(name)
  const citing = checks.filter(({ rules }) => rules.includes(rule))
  const caughtBy: string[] = []
  for (const check of citing.filter(({ id }) => !lastResort.includes(id))) {
    if (await catches(check, adapter, name)) caughtBy.push(check.id)
  }
  for (const check of citing.filter(({ id }) => lastResort.includes(id))) {
    if (caughtBy.length === 0 && (await catches(check, adapter, name))) caughtBy.push(check.id)
  }
  return caughtBy
}

/** In any encoding. */
function catches(check: Check, adapter: Adapter, name: string): Promise<boolean> {
  const host = { adapter, source: sourceOf(name), onProgress() {}, onStorages() {} }
  return withDir(
    async ({ path: scratchRoot }) => {
      const settings = { seed: 0, exhaustive: false, shared: undefined, scratchRoot }
      for (const planned of planChecks([check], adapter).filter(({ skip }) => !skip)) {
        const { status } = await judge(planned, new Execution(host, settings, planned.compression))
        if (status === 'failed') return true
      }
      return false
    },
    { unsafeCleanup: true },
  )
}

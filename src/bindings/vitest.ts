// Registers the checks, or the gate's fixtures, as vitest tests.

import { resolve } from 'node:path'
import { afterAll, describe, type RunnerTask, test } from 'vitest'
import type { AdapterName } from '../harness/source.ts'
import {
  type FixtureTestOptions,
  fixtureTests,
  NO_TEST_RAN,
  type ProviderTestOptions,
  providerTests,
  type TestPlan,
} from './test-plan.ts'
import { type AdapterImport, inVitestProject } from './vitest-project.ts'

export { assertSession } from './assert-session.ts'

/** The harness keeps time itself. */
const NO_TIMEOUT = 0
/** Afterwards, a test that skipped itself looks like one that was filtered out. */
const filesThatRan = new WeakSet<RunnerTask>()

/** One test per check. `adapter` imports the module, or is its path from the working directory, or its URL. */
export function testProvider(adapter: AdapterName | AdapterImport, options: ProviderTestOptions = {}): void {
  register('session persistence', async () => {
    const { source, host } = await inVitestProject(adapter, resolve(options.cwd ?? '.'))
    return providerTests(source, options, host)
  })
}

/** One test per fixture. */
export function testFixtures(options: FixtureTestOptions = {}): void {
  register('session fixtures', () => fixtureTests(options))
}

function register(title: string, planning: () => Promise<TestPlan>): void {
  const { suite } = describe(title, { concurrent: true, timeout: NO_TIMEOUT }, async () => {
    const plan = await planning()
    afterAll(async () => {
      if (!filesThatRan.has(suite!.file) && !willRun(suite!.file)) throw new Error(NO_TEST_RAN)
      await plan.finish()
    }, NO_TIMEOUT)
    for (const each of plan.tests) {
      test(each.name, async (context) => {
        filesThatRan.add(context.task.file)
        const skipped = await each.run()
        if (skipped !== undefined) context.skip(skipped)
      })
    }
  })
  // Vitest skips a suite that a filter has left empty, hooks and all, and calls that a pass.
  Object.defineProperty(suite, 'mode', { get: () => 'run', set() {}, enumerable: true })
}

function willRun(task: RunnerTask): boolean {
  return task.type === 'suite' ? task.tasks.some(willRun) : task.mode !== 'skip' && task.mode !== 'todo'
}

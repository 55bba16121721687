// Registers the checks, or the gate's fixtures, as `node:test` tests.

import { after, describe, test } from 'node:test'
import type { AdapterName } from '../harness/source.ts'
import {
  type FixtureTestOptions,
  fixtureTests,
  NO_TEST_RAN,
  type ProviderTestOptions,
  providerTests,
  type TestPlan,
} from './test-plan.ts'

export { assertSession } from './assert-session.ts'

/** One test per check. `adapter` is the module's path, from the working directory, or its URL. */
export function testProvider(adapter: AdapterName, options: ProviderTestOptions = {}): void {
  register('session persistence', () => providerTests(adapter, options))
}

/** One test per fixture. */
export function testFixtures(options: FixtureTestOptions = {}): void {
  register('session fixtures', () => fixtureTests(options))
}

let anyRan = false

/** A suite, because a name pattern is tried on the tests of a suite, but never on those of a test that it skips. */
function register(title: string, planning: () => Promise<TestPlan>): void {
  if (!process.listeners('exit').includes(requireSomeTest)) process.on('exit', requireSomeTest)
  void describe(title, { concurrency: true }, async () => {
    const plan = await planning()
    after(plan.finish)
    for (const each of plan.tests) {
      void test(each.name, async (context) => {
        anyRan = true
        const skipped = await each.run()
        if (skipped !== undefined) context.skip(skipped)
      })
    }
  })
}

/** No hook of a suite runs once a pattern has left it empty. */
function requireSomeTest(): void {
  if (anyRan || process.exitCode) return
  console.error(NO_TEST_RAN)
  process.exitCode = 1
}

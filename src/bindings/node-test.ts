// Registers the checks, or the gate's fixtures, as `node:test` tests.

import { test } from 'node:test'
import type { AdapterName } from '../harness/source.ts'
import {
  type FixtureTestOptions,
  fixtureTests,
  type ProviderTestOptions,
  providerTests,
  type TestPlan,
} from './test-plan.ts'

/** One test per check. `adapter` is the module's path, from the working directory, or its URL. */
export function testProvider(adapter: AdapterName, options: ProviderTestOptions = {}): void {
  register('session persistence', () => providerTests(adapter, options))
}

/** One test per fixture. */
export function testFixtures(options: FixtureTestOptions = {}): void {
  register('session fixtures', () => fixtureTests(options))
}

function register(title: string, planning: () => Promise<TestPlan>): void {
  void test(title, { concurrency: true }, async (parent) => {
    const plan = await planning()
    const subtests = plan.tests.map((each) =>
      parent.test(each.name, async (context) => {
        const skipped = await each.run()
        if (skipped !== undefined) context.skip(skipped)
      }),
    )
    await Promise.all(subtests)
    await plan.finish()
  })
}

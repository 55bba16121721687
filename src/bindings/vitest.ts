// Registers the checks, or the gate's fixtures, as vitest tests.

import { afterAll, describe, test } from 'vitest'
import type { AdapterName } from '../harness/source.ts'
import {
  type FixtureTestOptions,
  fixtureTests,
  type ProviderTestOptions,
  providerTests,
  type TestPlan,
} from './test-plan.ts'

/** The harness keeps time itself. */
const NO_TIMEOUT = 0

/** One test per check. `adapter` is the module's path, from the working directory, or its URL. */
export function testProvider(adapter: AdapterName, options: ProviderTestOptions = {}): void {
  register('session persistence', () => providerTests(adapter, options))
}

/** One test per fixture. */
export function testFixtures(options: FixtureTestOptions = {}): void {
  register('session fixtures', () => fixtureTests(options))
}

function register(title: string, planning: () => Promise<TestPlan>): void {
  describe(title, { concurrent: true, timeout: NO_TIMEOUT }, async () => {
    const plan = await planning()
    afterAll(plan.finish, NO_TIMEOUT)
    for (const each of plan.tests) {
      test(each.name, async (context) => {
        const skipped = await each.run()
        if (skipped !== undefined) context.skip(skipped)
      })
    }
  })
}

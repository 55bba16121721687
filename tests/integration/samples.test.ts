import { expect, test } from 'vitest'
import { referenceCatalog } from '../../src/formats/reference.ts'
import { oldLog } from '../../suites/support/history.ts'
import { migrate } from '../../suites/support/released-logs.ts'
import { conversation, fork } from '../../suites/support/stories.ts'

test.each([1, 2, 3] as const)("DSH's own edges take the suites' old logs to the same v%i as ours", async (target) => {
  const published = await import(`../upstream/formats/catalog-v${target}.js`)

  for (let version = 0; version < target; version++) {
    for (const log of [oldLog(version, conversation), oldLog(version, fork)]) {
      expect(migrate(published, log)).toEqual(migrate(referenceCatalog(target), log))
    }
  }
})

import { expect, test } from 'vitest'
import { required } from '../support/environment.ts'
import { alarmsIn } from '../support/going-on.ts'

test("of DSH's own fixtures, only one that was relabelled as v3 cannot go on", async () => {
  const { opened, alarms } = await alarmsIn(required('DSH_UPSTREAM_CORPUS'), '**/session*.jsonl')
  expect(opened).toBeGreaterThan(100)
  expect(alarms).toEqual({ 'message-before-head': [expect.stringContaining('preview-follow-up-builder/session.v3')] })
})

import { join } from 'node:path'
import { expect, test } from 'vitest'
import { repository } from '../../support/cli.ts'
import { alarmsIn } from '../../support/going-on.ts'

test('every fixture goes on, but for those that hold such a fault to show that a format allows it', async () => {
  const { opened, alarms } = await alarmsIn(join(repository, 'corpus'), 'v*/*/session*.jsonl')
  expect(opened).toBeGreaterThan(30)
  expect({ ...alarms, 'cwd-missing': alarms['cwd-missing'].length }).toEqual({
    'content-not-sendable': ['v3/namespacing/session.v3.jsonl'],
    'cwd-missing': 10,
    'instruction-misplaced': ['v4/references/session.v4.jsonl'],
    'message-before-head': [
      'v3/interrupted-turns/session.v3.jsonl',
      'v3/namespacing/session.v3.jsonl',
      'v4/fork-results/session.v4.jsonl',
    ],
    'visible-result-without-call': ['v0/early-shapes/session.jsonl'],
  })
})

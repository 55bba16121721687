import { expect, test } from 'vitest'
import type { Result } from '../../../src/report/model.ts'
import { NotJudgedError, outcomeOf, requireJudged } from '../../../src/report/outcome.ts'
import { failed, passed, reportOf, skipped } from '../../support/reports.ts'

const skip = skipped('a', 'not-applicable')
const held = skipped('a', 'not-applicable', { outcome: 'held' })
const shard = { selection: { shard: { index: 1, count: 2, ids: ['a', 'b'] } } }
const parts = ['run', 'gate'].map((command) => ({ prefix: `${command}/`, command, subject: { name: 'acme' } }))
const excused: Result = { ...skipped('run/a', 'needs-hook'), status: 'expected' }

test.each([
  ['no results', reportOf('gate', [])],
  ['a narrowed run of skips', reportOf('run', [skip], { selection: { only: ['a'] } })],
  ['a refresh of pinned scenarios', reportOf('refresh', [skip])],
  ['an audit of strays', reportOf('audit', [passed('a', { state: 'not-judged' })])],
  ['a migration of strays', reportOf('migrate', [passed('a', { outcome: 'passed-over' })])],
  ['a held session, even in a shard', reportOf('migrate', [held, passed('b', { outcome: 'published' })], shard)],
  ['a job whose every skip the baseline accepts', reportOf('verify', [excused, passed('gate/a')], { parts })],
])('%s is no pass', (_, report) => {
  expect(outcomeOf(report)).toBe('not-judged')
  expect(() => requireJudged(report)).toThrow(NotJudgedError)
})

test.each([
  ['a list', reportOf('list', [skip]), 'passed'],
  ['a skip beside a pass', reportOf('run', [skip, passed('b')]), 'passed'],
  ['a failure beside a held session', reportOf('migrate', [held, failed('b')]), 'failed'],
  ['a shard of skips, which merge decides,', reportOf('run', [skip], shard), 'not-judged'],
])('%s is returned', (_, report, outcome) => {
  requireJudged(report)
  expect(outcomeOf(report)).toBe(outcome)
})

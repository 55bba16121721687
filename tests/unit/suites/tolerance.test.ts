// What the checks of limits and conversations allow, and how they tell one loss from another.

import { expect, test } from 'vitest'
import {
  appending,
  keyedBy,
  named,
  reading,
  reportingHeaders,
  storingValues,
} from '../../../adapters/mutants/parts/calls.ts'
import { alteredReference, type Mutation, type MutantBaseOptions } from '../../../adapters/mutants/reference.ts'
import { sourceOf } from '../../../adapters/mutants/runner/source.ts'
import { Execution } from '../../../src/harness/execution/execution.ts'
import { judge } from '../../../src/harness/execution/result.ts'
import { planChecks } from '../../../src/harness/plan.ts'
import { checks } from '../../../suites/index.ts'
import { UNSUPPORTED } from '../../../suites/support/expect.ts'
import { scratch } from '../../support/scratch.ts'

async function judged(id: string, mutation: Mutation, options: MutantBaseOptions = {}) {
  const adapter = alteredReference('altered', [mutation], { reveals: 'nothing', ...options })
  const host = { adapter, source: sourceOf('altered'), onProgress() {}, onStorages() {} }
  const settings = { seed: 0, exhaustive: false, shared: undefined, scratchRoot: scratch() }
  const [planned] = planChecks(
    checks.filter((check) => check.id === id),
    adapter,
  )
  const { status, findings } = await judge(planned, new Execution(host, settings))
  return { verdict: [status, ...findings.map(({ severity }) => severity)].join(' '), ...findings[0] }
}

const refusing = (isTooMuch) =>
  appending((events) => {
    if (isTooMuch(events)) throw new Error('too much')
    return events
  })

const notKnowing = (type) =>
  reading((events) => {
    if (events.some((event) => event.type === type)) throw named(UNSUPPORTED, `unknown type ${type}`)
    return events
  })

const dropping = (...keys) => storingValues((value, key) => (keys.includes(key) ? undefined : value))
const isWide = (events) => JSON.stringify(events).length > 50_000

test('a refusal past what the rules promise is a note', async () => {
  const { verdict, message } = await judged('limits/width', refusing(isWide))

  expect(verdict).toBe('passed note')
  expect(message).toContain('a list of 66,000 items (Error: too much)')
})

test('a log that is taken and then refused fails', async () => {
  const unreadable = reading((events) => (isWide(events) ? JSON.parse('{') : events))

  expect(await judged('limits/width', unreadable)).toMatchObject({ verdict: 'failed error', code: 'wrongly-refused' })
})

test('the time zone is as it was after the check of times', async () => {
  const { TZ } = process.env

  expect((await judged('limits/times', {})).verdict).toBe('passed')
  expect(process.env.TZ).toBe(TZ)
})

const asUtf8 = (text) => Buffer.from(text).toString()

test.each([
  ['handles/awkward-ids/not-utf-8', keyedBy(asUtf8)],
  [
    'snapshots/headers-agree/awkward-values',
    reportingHeaders((header) =>
      header.agentPreset ? { ...header, agentPreset: asUtf8(header.agentPreset) } : header,
    ),
  ],
])('%s only warns of a lost lone surrogate', async (id, mutation) => {
  expect((await judged(id, mutation)).verdict).toBe('passed warning')
})

test('an id that is cut at NUL still fails', async () => {
  const cut = keyedBy((id) => id.split('\0')[0])

  expect((await judged('handles/awkward-ids/not-utf-8', cut)).verdict).toBe('failed error')
})

test.each(['handles/pending-is-visible-to-its-instance', 'snapshots/headers-agree/long-values', 'limits/equal-events'])(
  '%s takes an absent delegationDepth for 0',
  async (id) => {
    const onlyInHandles = reportingHeaders(({ delegationDepth, ...rest }) => ({
      ...rest,
      ...(delegationDepth && { delegationDepth }),
    }))

    expect((await judged(id, { service: onlyInHandles.service })).verdict).toBe('passed')
  },
)

test('a loss fails the check of its own type, and not that of a type beside it', async () => {
  expect((await judged('conversations/event-type/tool/result', dropping('meta'))).observed).toContain(
    'tool/result events lack data.meta',
  )
  expect((await judged('conversations/event-type/tool/call', dropping('meta'))).verdict).toBe('passed')
})

test('a further loss in one type changes the digest that a baseline pins', async () => {
  const id = 'conversations/event-type/approval/asked'
  const [one, again, two] = [
    await judged(id, dropping('callId')),
    await judged(id, dropping('callId')),
    await judged(id, dropping('callId', 'reason')),
  ]

  expect(again.digest).toBe(one.digest)
  expect(two.digest).not.toBe(one.digest)
})

test.each([
  [3, 'workspace/changes', 'passed note'],
  [3, 'todo/write', 'failed error'],
  [4, 'workspace/changes', 'failed error'],
] as const)('a v%i provider that does not know %s: %s', async (formatVersion, type, verdict) => {
  expect((await judged(`conversations/event-type/${type}`, notKnowing(type), { formatVersion })).verdict).toBe(verdict)
})

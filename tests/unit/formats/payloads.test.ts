import { describe, expect, test } from 'vitest'
import { V0_EVENT_TYPES } from '../../../src/formats/v0/vocabulary.ts'
import { V2_EVENT_TYPES } from '../../../src/formats/v2/vocabulary.ts'
import { V3_EVENT_TYPES } from '../../../src/formats/v3/events.ts'
import { edited, pathsIn } from '../../support/edits.ts'
import { legacyGoal, payloadSamples } from '../../support/payload-samples.ts'
import {
  collect,
  edgesUpTo,
  event,
  headerOf,
  numbered,
  refusalFrom,
  restore,
  stepStart,
  text,
  toolResult,
  user,
} from '../../support/rows.ts'

const placed = (row) => numbered(stepStart(), user(), row)
const catalogs = [0, 1, 2, 3].map((target) => edgesUpTo(target))
const refusals = (row, from = 0, to = 3) => collect(catalogs[to], headerOf(from), placed(row))
const places = (...args: Parameters<typeof refusals>) =>
  refusals(...args).map(({ code, keyPath }) => `${code} ${keyPath.join('.')}`)

test('the vocabularies have the sizes that DSH released, and every v0 type has a sample', () => {
  expect([V0_EVENT_TYPES.size, V2_EVENT_TYPES.size, V3_EVENT_TYPES.size]).toEqual([51, 51, 58])
  expect(new Set(payloadSamples.map(({ type }) => type))).toEqual(V0_EVENT_TYPES)
})

describe.each([0, 1])('stored as v%i', (from) => {
  test('every sample migrates to v3', () => {
    expect(payloadSamples.flatMap((sample) => refusals(sample, from))).toEqual([])
  })

  test('-0 in place of any value is one refusal, at that line and key, unless DSH does not read the value', () => {
    const unread = new Set<string>()
    for (const sample of payloadSamples) {
      for (const path of pathsIn(sample.data, ['data'])) {
        const found = refusals(edited(sample, path, -0), from)
        if (found.length === 0) unread.add(`${sample.type} ${path.at(-1)}`)
        else
          expect(found, `${sample.type} ${path.join('.')}`).toMatchObject([
            { line: 4, seq: 2, eventType: sample.type, verdict: 'unsupported' },
          ])
      }
    }
    const unreadDelivery =
      from === 1 ? ['sessionId', 'throughSeq'].map((key) => `session-log-deepseek/delivery-accepted ${key}`) : []
    expect([...unread]).toEqual([
      ...unreadDelivery,
      'user/message replayState',
      'user/message sections',
      'user/message summary',
      'user/message round',
    ])
  })
})

const sample = (type, matches: (data) => unknown = () => true) =>
  payloadSamples.find((each) => each.type === type && matches(each.data))
const sourced = (kind, matches: (source) => unknown = () => true) =>
  sample('user/message', ({ source }) => source.kind === kind && matches(source))

test.each([
  [sample('llm/retry'), 'retry', 3, 'inconsistent-members data.retry'],
  [sample('llm/retry'), 'maxRetries', undefined, 'missing-member data.maxRetries'],
  [sample('llm/retry'), 'mode', 'always', 'unexpected-member data.maxRetries'],
  [sample('llm/retry'), 'delayMs', 2 ** 31, 'invalid-value data.delayMs'],
  [sample('llm/retry'), 'failure.status', 600, 'invalid-value data.failure.status'],
  [sample('command/done'), 'sourceEventSeq', 2, 'reference-not-earlier data.sourceEventSeq'],
  [sample('compaction/prune'), 'shadowedSeqs', [0, 1], 'inconsistent-members data.shadowedRange'],
  [sample('compaction/prune'), 'shadowedSeqs', [1, 1, 0], 'invalid-value data.shadowedSeqs.1'],
  [sample('compaction/prune'), 'shadowedSeqs', [], 'invalid-value data.shadowedSeqs'],
  [sample('compaction/summary'), 'rawOutput', undefined, 'inconsistent-members data.llmStreamCall'],
  [sample('goal/change'), 'goal.phase', 'blocked', 'missing-member data.goal.blockedReason'],
  [
    sample('request/header', (data) => data.header.tools),
    'header.config.maxTokens',
    undefined,
    'inconsistent-members data.header.adapterDefaults',
  ],
  [sample('schedule/change'), 'schedule.id', ' i', 'invalid-value data.schedule.id'],
  [
    sample('schedule/change'),
    'schedule.scheduledAt',
    '2023-02-29T00:00:00.000Z',
    'invalid-value data.schedule.scheduledAt',
  ],
  [
    sample('subagent/descriptor', (data) => data.agentModel),
    'agentModel',
    undefined,
    'inconsistent-members data.agentProvider',
  ],
  [
    sample('subagent/descriptor', (data) => data.toolFilter),
    'toolFilter',
    {},
    'inconsistent-members data.toolFilter.allow',
  ],
  [sample('subagent/model-selection-policy'), 'allowedModels.1.model', 'm', 'invalid-value data.allowedModels.1'],
  [sample('web/deepseek-search-llm-request'), 'body.tools', [], 'invalid-value data.body.tools'],
  [sample('tool/result'), 'message.source.callId', 'other', 'inconsistent-members data.message.content'],
  [sample('tool/result'), 'message.content.0.isError', false, 'error-on-successful-result data.error'],
  [sample('tool/result'), 'error.code', 'TOOL_NOT_STARTED', 'invalid-repair-id data.message.id'],
  [
    sourced('plugin', ({ form }) => form === 'notice'),
    'source.form',
    'recall',
    'unexpected-member data.source.summary',
  ],
  [sourced('plugin'), 'source.plugin', 'compact', 'missing-member data.source.compactionId'],
  [
    sourced('session-reference'),
    'source.references.0.omittedBytes',
    1,
    'inconsistent-members data.source.references.0.truncated',
  ],
  [
    sourced('session-reference'),
    'source.references.0.retainedMessages',
    3,
    'inconsistent-members data.source.references.0.omittedMessages',
  ],
  [sourced('session-reference'), 'source.references.1.inputIndex', 0, 'inconsistent-members data.source.references'],
  [legacyGoal(), 'source.revision', 2, 'inconsistent-members data.source.change'],
  [legacyGoal(), 'content.0.text', 'other', 'inconsistent-members data.content'],
  [user(), 'source.kind', 'demo-reminder', 'unknown-source-kind data.source.kind'],
  [
    toolResult({}, { content: [text('')] }),
    'message.content.0.content.0.type',
    'chart',
    'unknown-content-kind data.message.content.0.content.0.type',
  ],
])('%$: %j with %s as %j is %s', (row, path, value, expected) => {
  const keys = path.split('.').map((key) => (/^\d$/.test(key) ? Number(key) : key))

  expect(places(edited(row, ['data', ...keys], value))).toEqual([expected])
})

test('a generation number is refused by a format that predates it', () => {
  const captured = (version) =>
    edited(sourced('session-reference'), ['data', 'source', 'references', 0, 'capturedFormatVersion'], version)
  const refused = (version, from) => refusals(captured(version), from).length > 0

  expect([refused(1, 0), refused(1, 1), refused(2, 1), refused(2, 2)]).toEqual([true, false, true, false])
})

test('one refusal names all the extra members of an object, within reason', () => {
  const extras = (count) => Object.fromEntries(Array.from({ length: count }, (_, index) => [`k${index}`, 0]))
  const [few, many] = [2, 50].map((count) => refusals(event('plan/mode', { active: true, ...extras(count) })))

  expect(few).toMatchObject([{ message: 'data.k0 is not an allowed member (likewise "k1")', keyPath: ['data', 'k0'] }])
  expect(many).toMatchObject([{ message: expect.stringMatching(/"k10" and 39 more\)$/) }])
  expect(refusals(user({ content: Array.from({ length: 50 }, () => null) }))).toHaveLength(10)
})

test('no refusal quotes text', () => {
  const secret = 'my private words'
  const found = payloadSamples.flatMap((each) =>
    pathsIn(each.data, ['data']).flatMap((path) => refusals(edited(each, path, secret))),
  )

  expect(found.length).toBeGreaterThan(400)
  expect(JSON.stringify(found)).not.toContain(secret)
})

test('content nested to the limit of 1,000 levels is judged to the bottom', () => {
  let block: unknown = { type: 'chart' }
  for (let level = 0; level < 500; level++) block = { type: 'tool-result', toolCallId: 'c', content: [block] }

  expect(refusals(user({ content: [block] }))).toMatchObject([
    { code: 'unknown-content-kind', keyPath: { length: 1004 } },
  ])
})

describe('subagent descriptors', () => {
  const descriptor = (version, more) => event('subagent/descriptor', { version, provider: 'p', label: '', ...more })
  const early = [
    descriptor(1, { agentModel: '' }),
    descriptor(2, { mode: 'continuable' }),
    descriptor(2, { mode: 'one-shot' }),
  ]

  test.each([
    [0, 'v0-to-v1'],
    [1, 'v2-to-v3'],
  ])(
    'an early one stored as v%i is refused by %s, with the way out, and accepted by the latest releases',
    (from, stage) => {
      for (const row of early) {
        expect(refusals(row, from)).toMatchObject([
          { code: 'descriptor-version', stage, hint: expect.stringContaining('--target 0.2.2-rc.1') },
        ])
        expect(restore(edgesUpTo(3, 'latest'), headerOf(from), placed(row)).events.at(-1).data).toEqual(row.data)
      }
    },
  )

  test('the latest releases still check an early one, and refuse a version from the future', () => {
    const code = (row) => refusalFrom(() => restore(edgesUpTo(3, 'latest'), headerOf(0), placed(row)))?.code

    expect([code(descriptor(1, { mode: 'continuable' })), code(descriptor(4, {}))]).toEqual([
      'unexpected-member',
      'descriptor-version',
    ])
  })
})

import { describe, expect, test } from 'vitest'
import { CODES } from '../../../../../src/jobs/codes.ts'
import { decisionFor, REMEDIES, remedyFor } from '../../../../../src/jobs/repair/corrections/remedies.ts'
import {
  call,
  closing,
  opening,
  over,
  queue,
  queued,
  reply,
  result,
  said,
  started,
  system,
  toolUse,
} from '../../../../support/going-on.ts'
import { expectReplayable, expectSound, mend } from '../../../../support/repairable.ts'
import {
  append,
  assistant,
  chunk,
  event,
  headerOf,
  inStep,
  numbered,
  packed,
  request,
  stepStart,
  text,
  toolResult,
  turnEnd,
  turnStart,
  user,
} from '../../../../support/rows.ts'

const logOf = (rows, version = 4, more = {}) => ({
  header: headerOf(version, { cwd: '/srv', ...more }),
  rows: numbered(...rows),
})

async function mended(...args: Parameters<typeof logOf>) {
  const log = await mend(logOf(...args))
  expect([log.outcome, log.flaws, log.harm]).toEqual(['mended', undefined, undefined])
  const events = expectSound(log)
  return {
    ...log,
    events,
    types: events.map(({ type }) => type),
    dropped: log.corrections.flatMap(({ dropped }) => dropped),
  }
}

const title = (messageSeqs, kind = 'fallback') => event('session/title', { title: 'T', messageSeqs, source: { kind } })
const delivery = (throughSeq) =>
  event('session-log-deepseek/delivery-accepted', { sessionId: 's1', sessionFormatVersion: 4, throughSeq })
const prune = (seq) =>
  event('compaction/prune', { shadowedRange: { start: seq, end: seq }, shadowedSeqs: [seq], shadowedTokenCount: 1 })
const citing = (seq) => ({ ...append, sourceEventSeqs: [seq] })
const raw = (value) => ({ type: 'chunk', time: 1, chunk: value })
const early = [turnStart(), stepStart()]

describe('in an older log', () => {
  test("a plugin's event comes back ignorable, with its data, among folded chunks", async () => {
    const own = event('demo/note', { n: 1 }, { sourceEventSeqs: [2] })
    const { events, corrections } = await mended([...early, packed('a', 'b'), own, ...closing], 0)
    expect(events[4]).toEqual({ type: 'plugin:demo/note', seq: 4, time: 104, data: { n: 1 }, ignorable: true })
    expect(corrections).toEqual([
      {
        code: 'unknown-event-type',
        line: 5,
        seq: 4,
        eventType: 'demo/note',
        action: "mark the plugin's event as ignorable",
        dropped: [{ keyPath: ['sourceEventSeqs'], value: [2] }],
      },
    ])
  })

  test.each([
    [
      { kind: 'demo', n: 1 },
      { kind: 'demo', n: 1 },
    ],
    [
      { kind: 'user', n: 1 },
      { kind: 'user', n: 1 },
    ],
    [
      { kind: 'plugin', plugin: 'demo', form: 'recall', summary: 's' },
      { kind: 'plugin:demo', form: 'recall', summary: 's' },
    ],
    [
      { kind: 'plugin', plugin: 'demo', form: 'notice' },
      { kind: 'plugin:demo', form: 'notice' },
    ],
    [{ kind: 'plugin' }, { kind: 'plugin:unknown' }],
    [
      { kind: 'webhook', provider: 'p', n: 1 },
      { kind: 'plugin:webhook', provider: 'p', n: 1 },
    ],
    [undefined, { kind: 'plugin:unknown' }],
  ])('the source %j comes back as %j', async (source, expected) => {
    const wrapped = event('steering/message', { turn: 1, message: user({ id: 'w', source }).data }, append)
    const { events, dropped } = await mended([...early, user({ source }), wrapped, queue([queued('q', { source })])], 0)
    expect([events[3].data.source, events[4].data.source, events[5].data.inserted[0].source]).toEqual([
      expected,
      expected,
      expected,
    ])
    expect(dropped).toEqual([])
  })

  test('extra members stay in a message, and are dropped by name from anything else', async () => {
    const answer = toolResult({ cost: 1 }, { hint: 2, content: [{ ...text('ok'), cache: 3 }] })
    answer.data.message.label = 4
    const asks = assistant()
    asks.data.message.content = [call()]
    const mode = event('plan/mode', { active: true, a: 5, b: 6 })
    const { events, dropped } = await mended([...early, user({ extra: 0 }), asks, started(), answer, mode], 1)
    expect(events[3].data.extra).toBe(0)
    expect(events[6].data).toMatchObject({
      cost: 1,
      message: { 'plugin:result:hint': 2, 'plugin:message:label': 4, content: [{ text: 'ok', cache: 3 }] },
    })
    expect(events[7].data).toEqual({ active: true })
    expect(dropped).toEqual([
      { keyPath: ['data', 'a'], value: 5 },
      { keyPath: ['data', 'b'], value: 6 },
    ])
  })

  test('a message before the first step takes its title along, also out of the inherited part', async () => {
    const rows = [user(), title([0]), event('session/end-seed'), ...early, request({ system: 'Be brief' }), ...closing]
    const { events, types, isRenumbered } = await mended(rows, 0, { seedLength: 2, parentSession: 'p' })
    expect(types.slice(0, 6)).toEqual([
      'session/end-seed',
      'turn/start',
      'step/start',
      'system/message',
      'user/message',
      'session/title',
    ])
    expect([events[0].data, events[5].data.messageSeqs, isRenumbered]).toEqual([{ inherited: true }, [4], true])
    expect(events[6].data.message.content).toEqual([text('Be brief')])
  })

  test('an empty call id is replaced in the folded stream too', async () => {
    const block = call('')
    const asks = assistant({ sourceEventSeqs: [2, 3] })
    asks.data.message.content = [block]
    const stream = [
      chunk({ type: 'tool-call-delta', index: 0, id: '', name: 'read', argumentsDelta: '{}' }),
      chunk({ type: 'block-end', index: 0, block }),
    ]
    const { events } = await mended([...early, ...stream, asks, started('')], 0)
    expect(events[4].data.callId).toBe('repair-call-104-4-0')
    expect(JSON.stringify(events)).not.toMatch(/"id":""|stand-in/)
    expectReplayable(events)
  })
})

describe('the head', () => {
  test('is added to the first step, and every reference follows', async () => {
    const forked = result('forked-tool-result-c-4')
    Object.assign(forked.data, {
      error: { name: 'ToolNotStartedError', code: 'TOOL_NOT_STARTED' },
    }).message.isError = true
    const rows = [
      user(),
      ...early,
      reply('a', [call()]),
      forked,
      system('later'),
      title([0]),
      delivery(6),
      said('m', undefined, over(5)),
    ]
    const { events, types } = await mended(rows)
    expect(types.slice(0, 5)).toEqual([
      'turn/start',
      'step/start',
      'system/message',
      'user/message',
      'assistant/message',
    ])
    expect(events[2].data.message).toEqual({
      id: 'repair-head-102-2-0',
      role: 'system',
      content: [],
      source: { kind: 'system-prompt' },
    })
    expect(events.slice(5)).toMatchObject([
      { data: { message: { id: 'forked-tool-result-c-5' } } },
      { data: { message: { id: 'later' } } },
      { data: { messageSeqs: [3] } },
      { data: { throughSeq: 7 } },
      over(6),
    ])
  })

  test("is DSH's own system message, where the step begins with one", async () => {
    const { events } = await mended([said('m'), ...opening])
    expect(events.slice(2).map(({ data }) => (data.message ?? data).id)).toEqual(['head', 'm', 'u'])
  })

  test('is a new one, where a compaction has hidden that system message', async () => {
    const summary = said('summary', undefined, { ...over(0, 4), sourceEventSeqs: [0, 3, 4] })
    const { events } = await mended([said('m'), ...opening, summary])
    expect(events.slice(2).map(({ data }) => (data.message ?? data).id)).toEqual([
      'repair-head-102-2-0',
      'm',
      'head',
      'u',
      'summary',
    ])
    expect(events[6]).toMatchObject(over(3, 5))
  })

  test.each([0, 3, 4])(
    'is left to DSH in a v%i log with no step, whose messages then wait in order',
    async (version) => {
      const { events, isRenumbered } = await mended([user({ id: 'a' }), user({ id: 'b' })], version)
      expect(events.map(({ data }) => data)).toEqual(
        ['a', 'b'].map((id, start) => ({ target: 'next-step', start, inserted: [user({ id }).data] })),
      )
      expect(isRenumbered).toBe(false)
    },
  )
})

test('a new id passes to each result that replaces its holder, and is the same in a fork', async () => {
  const rows = [
    ...opening,
    reply('a', [call()]),
    started(),
    result('a'),
    result('a', [], over(6)),
    result('a', [], over(7)),
  ]
  const { events } = await mended(rows)
  expect(events.slice(6).map(({ data }) => data.message.id)).toEqual(Array(3).fill('repair-message-106-6-0'))
  const fork = await mended([...rows, event('session/end-seed', { inherited: true })], 4, {
    id: 'fork',
    isSeeded: true,
    parentSession: 's1',
  })
  expect(fork.events.slice(0, -1)).toEqual(events)
})

test('a result without an id and its replacement get the same one', async () => {
  const { events } = await mended([...opening, reply('a', [call()]), started(), result(''), result('', [], over(6))])
  expect(events.slice(6).map(({ data }) => data.message.id)).toEqual(Array(2).fill('repair-message-106-6-0'))
})

test('a queued message gets an id, and the first holder keeps a repeated one', async () => {
  const { events } = await mended([queue([queued('m'), queued('m'), queued(undefined)])])
  expect(events[0].data.inserted.map(({ id }) => id)).toEqual(['m', 'repair-message-100-0-1', 'repair-message-100-0-2'])
})

test('repeated call ids are paired by order and by citation', async () => {
  const stream = [0, 1].map((index) => raw({ type: 'block-end', index, block: call() }))
  const calls = [reply('a', [call(), call()], { stream }), started(), started()]
  const { events } = await mended([
    ...opening,
    ...calls,
    result('r', undefined, citing(6)),
    result('s', undefined, citing(5)),
  ])
  const id = 'repair-call-104-4-1'
  expect(events.slice(5).map(({ data }) => data.callId ?? data.message.toolCallId)).toEqual(['c', id, id, 'c'])
  expectReplayable(events)
})

test('a call with no id and other arguments than its block has both corrected', async () => {
  const starts = event('tool/call', { ...started('').data, arguments: '{"x":1}' })
  const { events, dropped } = await mended([...opening, reply('a', [call('')]), starts])
  expect(events[5].data).toMatchObject({ callId: 'repair-call-104-4-0', arguments: '{}' })
  expect(dropped).toEqual([{ keyPath: ['data', 'arguments'], value: '{"x":1}' }])
})

test('closers say that a call has no known outcome, or never started', async () => {
  const { events, corrections } = await mended([...opening, reply('a', [call(), call('d')]), started(), turnStart(2)])
  expect(events.slice(6)).toMatchObject([
    { time: 105, sourceEventSeqs: [5], data: { error: { code: 'TOOL_OUTCOME_UNKNOWN' }, message: { isError: true } } },
    { data: { error: { code: 'TOOL_NOT_STARTED' }, message: { toolCallId: 'd' } } },
    { type: 'step/end' },
    { type: 'turn/end', data: { turn: 1, reason: { kind: 'interrupted' } } },
    { type: 'turn/start' },
  ])
  expect(corrections).toMatchObject([{ code: 'turns-overlap', line: 8, seq: 6 }])
})

test('half a character is replaced in the message, its stream and its call, and a split pair is not', async () => {
  const input = String.raw`{"q":"\ud83d \ud83d\ude00 \\ud83d"}`
  const stream = [
    { type: 'text-chunks', time0: 1, index: 0, dt: [1], texts: ['\ud83d', '\ude00\ud83d'] },
    raw({ type: 'tool-call-delta', index: 1, id: 'c', name: 'read', argumentsDelta: input }),
  ]
  const starts = event('tool/call', { ...started().data, arguments: input })
  const { events, dropped } = await mended([
    ...opening,
    reply('a', [text('😀\ud83d'), call('c', { arguments: input })], { stream }),
    starts,
  ])
  const whole = String.raw`{"q":"\ufffd \ud83d\ude00 \\ud83d"}`
  expect(events[4].data.message.content).toEqual([text('😀\ufffd'), call('c', { arguments: whole })])
  expect([events[4].data.stream[0].texts, events[5].data.arguments]).toEqual([['\ud83d', '\ude00\ufffd'], whole])
  expect(dropped[0]).toEqual({ keyPath: ['data', 'message', 'content', 0, 'text'], value: [[2, '\ud83d']] })
  expectReplayable(events)
})

test.each([
  ['some wrong citations', title([0, 3, 3]), { messageSeqs: [3] }, [0, 3, 3]],
  ['only wrong ones', title([2]), { messageSeqs: [3] }, [2]],
  ['citations in a typed title', title([3], 'user'), { messageSeqs: [] }, [3]],
  ['a removal of too much', queue([queued('m')], { removedCount: 2 }), { removedCount: 0, inserted: [{ id: 'm' }] }, 2],
  [
    "a plugin's label on a reply",
    reply('a', undefined, {
      message: { ...reply('a').data.message, source: { kind: 'x', provider: 'p', model: 'm' } },
    }),
    { message: { source: { kind: 'model' } } },
    { kind: 'x', provider: 'p', model: 'm' },
  ],
])('%s are dropped, and kept for the record', async (_, row, data, value) => {
  const { events, dropped } = await mended([...opening, row])
  expect(events[4].data).toMatchObject(data)
  expect(dropped.map((each) => each.value)).toEqual([value])
})

test('a tombstone becomes an empty user message, and an emptied head moves into the next step', async () => {
  const hides = reply('t', [], {}, over(3))
  const { events } = await mended([
    ...opening,
    ...closing,
    hides,
    turnStart(2),
    turnEnd(2),
    system('h', [], {}, over(2)),
    turnStart(3),
    stepStart(3),
  ])
  expect(events[6]).toMatchObject({ type: 'user/message', ...over(3) })
  expect(events[6].data).toEqual({ id: 't', role: 'user', content: [], source: { kind: 'plugin:repair' } })
  expect(events.at(-1)).toMatchObject({ type: 'system/message', data: { turn: 3, step: 1 }, ...over(2) })
})

const retry = (retryId, number) => [
  event('llm/retry', { ...inStep, retryId, provider: 'p', policyKey: 'k', retry: number }),
  event('llm/retry-started', { ...inStep, retryId, retry: number }),
]

test('only the retries that break their chain are retired', async () => {
  const { types } = await mended([
    ...opening,
    request(),
    ...retry('a', 1),
    ...retry('b', 1),
    ...retry('a', 2),
    ...retry('a', 2),
  ])
  expect(types.slice(5).map((type) => type.startsWith('plugin:repair/llm/retry'))).toEqual([
    false,
    false,
    true,
    true,
    false,
    false,
    true,
    true,
  ])
})

test.each([
  ["a later DSH's event", [event('job/registered')], 'unknown-event-type'],
  ["a plugin's event on the surface", [event('demo/say', {}, append)], 'unknown-event-type'],
  [
    'a reply with no model',
    [reply('a', undefined, { message: { ...reply('a').data.message, source: { kind: 'x' } } })],
    'missing-member',
  ],
  [
    'a result of either of two calls',
    [reply('a', [call(), call()]), started(), started(), result('r'), ...closing],
    'tool-call-repeated',
  ],
  [
    'calls in another order than their blocks',
    [reply('a', [call('c', { name: 'write' }), call()]), started()],
    'tool-call-repeated',
  ],
  [
    'a call with the arguments of a later block',
    [reply('a', [call('c', { arguments: '{"n":2}' }), call()]), started()],
    'tool-call-repeated',
  ],
  ['a call of another tool', [reply('a', [call('c', { name: 'write' })]), started()], 'tool-call-mismatch'],
  [
    'a system message with a message before the next step',
    [...closing, system('s'), said('m'), turnStart(2), stepStart(2)],
    'outside-step',
  ],
  [
    'a prune that is built upon',
    [...toolUse, ...closing, prune(6), result('r', [], over(6)), said('m', undefined, over(10))],
    'surface-span-missing',
  ],
  ['a nested array of more than blocks', [said('m', [[text('a'), 'b']])], 'content-not-sendable'],
  ['a splice that was stored twice', [queue([queued('m')]), queue([queued('m')])], 'inbox-id-repeated'],
  ['a missing row', [said('m'), { ...said('n'), seq: 9 }], 'seq-gap'],
])('%s has no correction', async (_, rows, code) => {
  const { outcome, flaws } = await mend(logOf([...opening, ...rows]))
  expect([outcome, flaws[0].code]).toEqual(['not-repairable', code])
})

test.each([
  ['a private block', [said('m', [{ type: 'chart' }])], /text block/],
  ['a hidden call', [...toolUse, said('m', undefined, over(4))], /widened/],
  ['another role', [user({ id: 'm', role: 'assistant' })], /said to speak/],
])('%s needs a decision, at its stored place, whatever else is corrected', async (_, rows, hint) => {
  const log = logOf([turnStart(), stepStart(), user(), event('demo/note'), ...rows])
  const { outcome, flaws } = await mend(log)
  expect([outcome, flaws.length, flaws[0].line, flaws[0].seq]).toEqual([
    'needs-decision',
    1,
    log.rows.length + 1,
    log.rows.length - 1,
  ])
  expect([remedyFor(flaws[0]), decisionFor(flaws[0])]).toEqual(['ask', expect.stringMatching(hint)])
})

test('with another adapter, a private block does not keep a log from its repair', async () => {
  const log = await mend(logOf([...opening, said('m', [{ type: 'chart' }]), event('demo/note')]), {
    modelAdapter: 'other',
  })
  expect([log.corrections.length, log.remaining.map(({ code }) => code)]).toEqual([1, ['content-not-sendable']])
})

test('every code that has a remedy is declared', () => {
  const declared = Object.values(CODES).flatMap((table) => Object.keys(table))
  expect(Object.keys(REMEDIES).filter((code) => !declared.includes(code))).toEqual([])
})

const times = (count, rowsFor) => Array.from({ length: count }, (_, index) => rowsFor(index)).flat()

test.each([
  ['retries in one step', [request(), ...times(200, (n) => retry(`r${n}`, 1))]],
  ['turns that never end', times(200, (n) => turnStart(n + 2))],
  ['steps that never end', times(200, (n) => stepStart(1, n + 2))],
  [
    'prunes in a row',
    [
      ...toolUse,
      ...closing,
      ...times(200, (n) => [prune(n ? 8 + 2 * n : 6), result('r', [], over(n ? 8 + 2 * n : 6))]),
    ],
  ],
  [
    'tombstones in a row',
    [...closing, ...times(200, (n) => [said(`m${n}`), system(`t${n}`, [], {}, over(6 + 2 * n))])],
  ],
  [
    'checkpoints in one turn',
    times(200, (n) => user({ id: `k${n}`, source: { kind: 'compact-checkpoint', compactionId: 'k' } }, over(3 + n))),
  ],
  [
    'calls with other arguments',
    times(200, (n) => [reply(`a${n}`, [call('c', { arguments: '{ }' })]), started(), result(`r${n}`)]),
  ],
  [
    'repeated call ids in one step',
    times(200, (n) => [reply(`a${n}`, [call(), call()]), started(), result(`r${n}`), started(), result(`s${n}`)]),
  ],
])('hundreds of %s take few readings, although the rules report only the first', async (_, rows) => {
  const { corrections, readings } = await mended([...opening, ...rows])
  expect(corrections.length).toBeGreaterThanOrEqual(199)
  expect(readings).toBeLessThanOrEqual(6)
})

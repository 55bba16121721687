import { describe, expect, test } from 'vitest'
import { snapshotJson } from '../../../src/formats/kernel/json.ts'
import { StreamAccumulator } from '../../../src/formats/v2/stream.ts'
import { legacyGoal } from '../../support/payload-samples.ts'
import {
  assistant,
  chunk,
  collect,
  delta,
  edgesUpTo,
  event,
  headerOf,
  inStep,
  message,
  note,
  numbered,
  packed,
  restore,
  stepEnd,
  stepStart,
  turnEnd,
  turnStart,
  user,
} from '../../support/rows.ts'

// Rows are frozen, so any change to one fails the test.
const migrate = (rows, header = {}) => restore(edgesUpTo(2), headerOf(1, header), snapshotJson(numbered(...rows)))
const outline = (rows, header = {}) =>
  migrate(rows, header)
    .events.map(({ type, time, data }) => `${type}@${time}${data.inherited ? '!' : ''}`)
    .join(' ')
const refusals = (rows, header = {}) =>
  collect(edgesUpTo(2), headerOf(1, header), numbered(...rows)).map(({ code, line }) => `${code} ${line}`)
const streamOf = (...rows) => migrate(rows).events[0].data.stream
const finish = () => chunk({ type: 'finish' })
const citing = (...sourceEventSeqs) => assistant({ sourceEventSeqs })

test('chunks fold into the message that cites them, or else into an attempt', () => {
  const { events } = migrate([
    stepStart(),
    delta('x'),
    finish(),
    delta('a'),
    note(),
    packed('b', 'c'),
    citing(3, [5, 6]),
    stepEnd(),
  ])

  expect(events.map(({ seq, type, time }) => `${seq} ${type}@${time}`)).toEqual([
    '0 step/start@100',
    '1 assistant/attempt@102',
    '2 plan/mode@104',
    '3 assistant/message@107',
    '4 step/end@108',
  ])
  expect(events[1].data).toEqual({
    ...inStep,
    stream: [
      { type: 'text-chunks', time0: 101, index: 0, dt: [], texts: ['x'] },
      { type: 'chunk', time: 102, chunk: { type: 'finish' } },
    ],
  })
  expect(events[3].data.stream).toEqual([
    { type: 'text-chunks', time0: 103, index: 0, dt: [2, 1], texts: ['a', 'b', 'c'] },
  ])
  expect(events[3]).not.toHaveProperty('sourceEventSeqs')
})

test.each([
  [
    'an event after the last chunk follows the attempt',
    [delta('a'), note(), stepEnd()],
    'assistant/attempt@100 plan/mode@101 step/end@102',
  ],
  [
    'it goes ahead of a message that claims the attempt',
    [delta('a'), note(), citing(0)],
    'plan/mode@101 assistant/message@102',
  ],
  [
    'a chunk of another step starts another attempt',
    [delta('a'), chunk({ type: 'usage' }, { turn: 1, step: 2 })],
    'assistant/attempt@100 assistant/attempt@101',
  ],
  [
    'a message that cites nothing leaves the attempt',
    [delta('a'), citing()],
    'assistant/attempt@100 assistant/message@101',
  ],
  [
    'so does a message of another step',
    [delta('a'), assistant({ sourceEventSeqs: [0] }, { step: 2 })],
    'assistant/attempt@100 assistant/message@101',
  ],
  [
    'a goal message is split, ahead of the attempt',
    [delta('a'), legacyGoal()],
    'goal/change@101 user/message@101 assistant/attempt@100',
  ],
])('%s', (_, rows, expected) => {
  expect(outline(rows)).toBe(expected)
})

test('a goal message gives up its change and becomes a plugin message', () => {
  const [change, rest] = migrate([legacyGoal('clear')]).events

  expect([change.data, rest.data.source]).toEqual([
    legacyGoal('clear').data.source.change,
    { kind: 'plugin', plugin: 'goal' },
  ])
})

describe('streams', () => {
  const call = (more = {}) => chunk({ type: 'tool-call-delta', index: 0, id: 'c', argumentsDelta: 'a', ...more })
  const packedCall = (more = {}) =>
    event('tool-call-chunks', { ...inStep, index: 0, id: 'c', dt: [1], args: ['b', 'c'], ...more })
  const shape = (...rows) => streamOf(...rows).map((record) => (record.texts ?? record.args)?.join('') ?? 'raw')

  test.each([
    ['a packed row joins deltas on both sides', [call(), packedCall(), call()], ['abca']],
    ['packed rows join', [packedCall({ name: '' }), packedCall({ name: '' })], ['bcbc']],
    [
      'another index or kind does not',
      [delta('a'), delta('b', { index: 1 }), delta('c', { index: 1, type: 'reasoning-delta' })],
      ['a', 'b', 'c'],
    ],
    ['nor another id or name', [call({ name: 'n' }), call(), call({ id: 'd' })], ['a', 'a', 'a']],
    [
      'nor a gap that is no safe integer',
      [
        { ...delta('a'), time: -(2 ** 52) },
        { ...delta('b'), time: 2 ** 52 },
      ],
      ['a', 'b'],
    ],
    ['a call with an empty id or name stays raw', [call({ id: '' }), call({ name: '' }), call()], ['raw', 'raw', 'a']],
  ])('%s', (_, rows, expected) => {
    expect(shape(...rows)).toEqual(expected)
  })

  test("a record has DSH's key order, and none of a delta's other members", () => {
    expect(JSON.stringify(streamOf(call({ name: 'n', extra: 1 })))).toBe(
      '[{"type":"tool-call-chunks","time0":100,"index":0,"dt":[],"id":"c","name":"n","args":["a"]}]',
    )
  })

  test.each([
    [chunk({ type: 'other' }), 'invalid-value'],
    [delta(1), 'invalid-value'],
    [delta('a', { extra: -0 }), 'invalid-value'],
    [{ ...delta('a'), time: 0.5 }, 'invalid-value'],
    [{ ...delta('a'), stray: 1 }, 'unexpected-member'],
    [event('assistant/attempt'), 'unknown-event-type'],
  ])('refuses %j', (row, code) => {
    expect(refusals([delta('a'), row, stepEnd()])).toEqual([`${code} 3`])
  })
})

test.each([
  ['nothing, after chunks', [delta('a'), assistant()]],
  ['a part of the attempt', [packed('a', 'b'), citing(0)]],
  ['more than the attempt', [note(), citing(0)]],
  ['the attempt and more', [delta('a'), note(), citing(0, 1)]],
])('a message that cites %s is refused', (_, rows) => {
  expect(refusals(rows)).toEqual([`chunks-not-cited ${rows.length + 1}`])
})

describe('references', () => {
  const shadowed = (seq) => ({ shadowedRange: { start: seq, end: seq }, shadowedSeqs: [seq], shadowedTokenCount: 0 })
  const referring = (seq) => [
    event('command/done', { commandId: 'c', kind: 'success', sourceEventSeq: seq }),
    event('compaction/prune', shadowed(seq)),
    event('session/title', { title: 't', messageSeqs: [seq], source: { kind: 'fallback' } }),
    user({}, { surfaceOp: { op: 'replace', start: seq, end: seq } }),
    event('plan/mode', { active: true }, { sourceEventSeqs: [seq] }),
    event('command/done', { commandId: 'c', kind: 'success' }),
  ]
  const strip = ({ seq: _seq, time: _time, ...rest }) => rest

  test('follow their events to the new numbers', () => {
    const { events } = migrate([packed('a', 'b', 'c'), stepEnd(), user(), ...referring(4)])

    expect(events.slice(3).map(strip)).toEqual(referring(2))
  })

  test('are not looked for in a misspelled append', () => {
    expect(() => migrate([user({}, { surfaceOp: 'Append' })])).toThrow('surfaceOp must be "append", but is "Append"')
  })

  test('to a chunk are refused at their own line, although they wait for the attempt', () => {
    for (const row of referring(0).slice(0, -1))
      expect(refusals([delta('a'), row, note(), stepEnd()])).toEqual(['dangling-reference 3'])
  })
})

describe('a turn that was never closed', () => {
  const splice = (more = {}) =>
    event('agent/inbox/spliced', { target: 'next-turn', start: 0, inserted: [message()], ...more })

  test('is closed when the next follows straight on its input', () => {
    const { events } = migrate([turnStart(), stepStart(), stepEnd(), splice(), turnStart(2), turnEnd(2), turnStart(3)])

    expect(events[4]).toEqual({
      type: 'turn/end',
      seq: 4,
      time: 104,
      data: { turn: 1, reason: { kind: 'interrupted' } },
    })
    expect(events).toHaveLength(8)
  })

  test.each([
    ['a step is open', [stepStart(), splice(), turnStart(2)]],
    ['a number is skipped', [splice(), turnStart(3)]],
    ['a chunk comes between', [splice(), packed('a'), turnStart(2)]],
    ['nothing was inserted', [splice({ inserted: [] }), turnStart(2)]],
    ['the input was for a step', [splice({ target: 'next-step' }), turnStart(2)]],
  ])('is refused when %s', (_, rows) => {
    expect(refusals([turnStart(), ...rows])).toEqual([`turn-not-closed ${rows.length + 2}`])
  })
})

describe('the inherited cut', () => {
  const seed = () => event('session/end-seed')

  test.each([
    [
      'is marked before the first own event',
      [packed('a', 'b'), stepEnd(), note()],
      3,
      'assistant/attempt@101 step/end@102 session/end-seed@103! plan/mode@103',
      2,
    ],
    [
      'reuses an end-seed that stands on it',
      [seed(), seed(), seed()],
      1,
      'session/end-seed@100 session/end-seed@101! session/end-seed@102',
      1,
    ],
    ['is marked at the end of a fork with no event of its own', [note()], 1, 'plan/mode@100 session/end-seed@100!', 1],
    ['is marked in an empty fork', [], 0, 'session/end-seed@50!', 0],
    [
      'goes unnoticed just before a packed row, as in DSH',
      [delta('a'), packed('b')],
      1,
      'session/end-seed@101! assistant/attempt@101',
      0,
    ],
  ])('%s', (_, rows, seedLength, expected, cut) => {
    expect([outline(rows, { seedLength }), migrate(rows, { seedLength }).inheritedEventCount]).toEqual([expected, cut])
  })

  test.each([
    ['between chunks', [delta('a'), delta('b'), delta('c'), citing([0, 2])], 3],
    ['inside a packed row', [packed('a', 'b')], 2],
    ['between an attempt and its message', [delta('a'), citing(0)], 3],
  ])('is refused once %s', (_, rows, line) => {
    expect(refusals(rows, { seedLength: 1 })).toEqual([`cut-splits-attempt ${line}`])
  })
})

test('a gap between two deltas may be longer than 32 bits hold', () => {
  const stream = new StreamAccumulator()
  for (const time of [0, 2 ** 40, 1, 2]) stream.addChunk(time, { type: 'text-delta', index: 0, text: 'a' })

  expect(stream.records).toMatchObject([{ time0: 0, dt: [2 ** 40, 1 - 2 ** 40, 1] }])
})

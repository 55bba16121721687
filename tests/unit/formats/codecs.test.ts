import { describe, expect, test } from 'vitest'
import { encodeRows } from '../../../src/formats/encode.ts'
import {
  append,
  assistant,
  collect,
  edgesUpTo,
  event,
  headerOf,
  inStep,
  message,
  note,
  numbered,
  packed,
  RECOVERABLE,
  refusalFrom,
  request,
  restore,
  scan,
  STRICT,
  toolResult,
  turnEnd,
  user,
} from '../../support/rows.ts'
import { withValue } from './logs.ts'

/** Reads a log with its own codec and no edge. */
const decode = (version, rows, options?, header = {}) =>
  restore(edgesUpTo(version), headerOf(version, header), rows, options)
const refusal = (...args: Parameters<typeof decode>) => refusalFrom(() => decode(...args))
const notes = (count) => Array.from({ length: count }, note)
const citing = (sourceEventSeqs) => numbered(...notes(6), user({}, { ...append, sourceEventSeqs }))
const marker = () => event('session/end-seed', { inherited: true })

describe.each([0, 1, 2, 3])('v%i', (version) => {
  test.each([
    [{ type: 'other' }, 'type'],
    [{ id: 1 }, 'id'],
    [{ createdAt: -0 }, 'createdAt'],
    [{ origin: 'side' }, 'origin'],
    [{ parentSession: null }, 'parentSession'],
    [{ sandboxMode: 'x' }, 'sandboxMode'],
    [version < 2 ? { isSeeded: false } : { seedLength: 0 }, version < 2 ? 'isSeeded' : 'seedLength'],
  ])('refuses a header with %o', (header, key) => {
    expect(refusal(version, [], STRICT, header)).toMatchObject({
      verdict: 'malformed',
      code: 'invalid-header',
      stage: `v${version}`,
      line: 1,
      keyPath: [key],
    })
  })

  test('its codec refuses the header of another version, and what is no header', () => {
    const codec = edgesUpTo(version).parts.codecs[version]

    expect(() => codec?.decodeHeader(headerOf(version, { version: 9 }))).toThrow(
      `the header's version must be ${version}, but is 9`,
    )
    expect(() => codec?.decodeHeader(null)).toThrow('the header must be an object')
  })

  test('cwd must be absolute', () => {
    expect(refusal(version, [], STRICT, { cwd: 'code' })).toMatchObject({
      code: 'cwd-not-absolute',
      verdict: 'malformed',
    })
    expect(decode(version, [], STRICT, { cwd: '/code' }).header.cwd).toBe('/code')
  })

  test.each([
    [null, 'invalid-row'],
    [{ ...note(), seq: 2, time: 0 }, 'seq-gap'],
    [{ ...note(), seq: '1', time: 0 }, 'seq-gap'],
    [{ ...note(), seq: 0, time: 0 }, 'seq-rewind'],
    [{ ...note(), seq: '1', time: 0, sourceEventSeqs: [] }, 'invalid-seq-list'],
  ])('the row %j is corruption, or a torn tail if no turn ends after it', (bad, code) => {
    const [first, , later, end] = numbered(note(), note(), note(), turnEnd())
    const expected = { verdict: 'malformed', code, line: 3 }

    expect(refusal(version, [first, bad])).toMatchObject(expected)
    expect(refusal(version, [first, bad, later, end], RECOVERABLE)).toMatchObject(expected)
    expect(
      scan(edgesUpTo(version), headerOf(version), [first, bad, later, { ...end, sourceEventSeqs: 1 }], RECOVERABLE),
    ).toMatchObject({ eventCount: 1, droppedTail: expected })
  })

  test('a turn/end that is itself out of sequence is no torn tail', () => {
    expect(refusal(version, [{ ...turnEnd(), seq: 1, time: 0 }], RECOVERABLE)?.code).toBe('seq-gap')
  })

  test('ranges are expanded, and the row is left as it was', () => {
    const rows = citing([[0, 2], [3, 3], 5])

    expect(decode(version, rows).events[6].sourceEventSeqs).toEqual([0, 1, 2, 3, 5])
    expect(rows).toEqual(citing([[0, 2], [3, 3], 5]))
    expect(decode(version, citing([3, 1])).events[6].sourceEventSeqs).toEqual([3, 1])
  })

  test.each([[{}], [[-1]], [[[1]]], [[[2, 1]]], [[['0', 1]]], [[[0, 0.5]]], [[3, [0, 1]]], [[[0, 9007199254740990]]]])(
    'refuses the list %j',
    (list) => {
      expect(refusal(version, citing(list))).toMatchObject({ code: 'invalid-seq-list', line: 8, seq: 6 })
    },
  )

  test('a huge seq does not make room for a huge range', () => {
    const row = { ...user(), seq: Number.MAX_SAFE_INTEGER, time: 0, sourceEventSeqs: [[0, 9007199254740990]] }

    expect(collect(edgesUpTo(3), headerOf(version), [row])[0].code).toBe('seq-gap')
  })

  test('only from v2 on must a list be distinct and earlier', () => {
    const code = version < 2 ? undefined : 'invalid-seq-list'

    expect([refusal(version, citing([1, 1]))?.code, refusal(version, citing([6]))?.code]).toEqual([code, code])
  })
})

describe.each([0, 1, 2, 3, 4])('encoding v%i', (version) => {
  const header = {
    agentPreset: 'a',
    version,
    id: 's',
    createdAt: 1,
    cwd: '/w',
    isSeeded: true,
    delegationDepth: 1,
    origin: 'subagent',
    parentSession: 'p',
  }
  const encode = (more, inheritedEventCount, events: any[] = []) =>
    encodeRows({ header: { ...header, ...more }, inheritedEventCount, events })

  test("writes the header's members in DSH's order", () => {
    const fork = version < 2 ? 'seedLength' : 'isSeeded'

    expect(Object.keys(encode({}, 3).header).join()).toBe(
      `type,version,id,createdAt,cwd,parentSession,${fork},origin,delegationDepth,agentPreset`,
    )
    expect([encode({}, 3).header[fork], encode({ isSeeded: false }, 0).header[fork]]).toEqual(
      version < 2 ? [3, undefined] : [true, false],
    )
  })

  test('refuses a cut that the header rules out', () => {
    expect(() => encode({ isSeeded: false }, 1)).toThrow('must be 0 in a log that is not seeded')
    expect(() => encode({}, -1)).toThrow('must be a whole number')
  })

  test('writes runs of three or more as ranges, from v1 on', () => {
    const lists = [[1, 2, 3, 5, 6, 9], [3, 4, 5, 1], undefined]
    const { rows } = encode(
      {},
      0,
      lists.map((sourceEventSeqs) => ({ ...user(), seq: 10, time: 0, sourceEventSeqs })),
    )

    expect(rows.map((row) => row.sourceEventSeqs)).toEqual(
      version === 0 ? lists : [[[1, 3], 5, 6, 9], lists[1], undefined],
    )
  })
})

test('no other version can be encoded', () => {
  expect(() => encodeRows({ header: headerOf(5), inheritedEventCount: 0, events: [] })).toThrow(
    'No released format has the version 5',
  )
})

describe('v0 and v1', () => {
  const call = (more = {}) =>
    event('tool-call-chunks', { ...inStep, index: 2, id: 'c', dt: [-3], args: ['{', '}'], ...more })

  test('a packed row expands to its chunk events', () => {
    const { events } = decode(
      1,
      numbered(call({ name: '' }), call(), packed('a'), { ...packed('b'), type: 'reasoning-chunks' }),
    )

    expect(events[1]).toEqual({
      type: 'assistant/chunk',
      seq: 1,
      time: 97,
      data: { ...inStep, chunk: { type: 'tool-call-delta', index: 2, id: 'c', name: '', argumentsDelta: '}' } },
    })
    expect(events.slice(3).map(({ data }) => data.chunk)).toStrictEqual([
      { type: 'tool-call-delta', index: 2, id: 'c', argumentsDelta: '}' },
      { type: 'text-delta', index: 0, text: 'a' },
      { type: 'reasoning-delta', index: 0, text: 'b' },
    ])
  })

  test.each([
    [{ args: [] }, 'data.args'],
    [{ args: ['a', 1] }, 'data.args.1'],
    [{ dt: [] }, 'data.dt'],
    [{ dt: [-0] }, 'data.dt.0'],
    [{ dt: [Number.MAX_SAFE_INTEGER] }, 'data.dt.0'],
    [{ id: '' }, 'data.id'],
    [{ texts: ['a'] }, 'data.texts'],
  ])('refuses a packed row with %j', (more, path) => {
    const found = refusal(0, numbered(call(more)))

    expect([found?.code, found?.keyPath?.join('.'), found?.seq]).toEqual(['invalid-packed-row', path, 0])
  })

  test.each([
    ['time0', 0.5],
    ['seq0', -0],
    ['extra', 1],
    ['data', null],
    ['data.turn', -1],
    ['data.step', '1'],
    ['data.index', 0.5],
    ['data.dt', { length: 1, 0: 1 }],
    ['data.dt.0', 0.5],
    ['data.texts', []],
    ['data.texts.1', 1],
    ['data.extra', 1],
  ])('refuses a row of text chunks whose %s is %j', (path, value) => {
    const found = refusal(0, [withValue(numbered(packed('a', 'b'))[0], path, value)])

    expect([found?.code, found?.keyPath?.join('.')]).toEqual(['invalid-packed-row', path])
  })

  test('the rest of an envelope is left for later layers', () => {
    expect(decode(0, [{ seq: 0, stray: 1 }]).events).toEqual([{ seq: 0, stray: 1 }])
  })

  test('seedLength marks a fork, even as 0, and counts events rather than rows', () => {
    expect(decode(0, [], STRICT, { seedLength: 0 }).header.isSeeded).toBe(true)
    expect(decode(0, numbered(packed('a', 'b')), STRICT, { seedLength: 2 }).inheritedEventCount).toBe(2)
    expect(collect(edgesUpTo(1), headerOf(0, { seedLength: 2 }), numbered(note()), RECOVERABLE)).toMatchObject([
      { code: 'cut-beyond-log', line: 1 },
    ])
  })
})

describe.each([2, 3])('the inherited cut of v%i', (version) => {
  test('is the seq of the last marker', () => {
    const rows = numbered(marker(), note(), marker(), event('session/end-seed', { inherited: 1 }))

    expect(decode(version, rows, STRICT, { isSeeded: true }).inheritedEventCount).toBe(2)
  })

  test('is marked exactly when the header is seeded, and a dropped marker does not count', () => {
    const [, dropped] = numbered(note(), marker())

    expect(collect(edgesUpTo(3), headerOf(version, { isSeeded: true }), [dropped], RECOVERABLE)).toMatchObject([
      { code: 'missing-seed-marker', verdict: 'malformed' },
    ])
    expect(refusal(version, numbered(note(), marker()))).toMatchObject({ code: 'unexpected-seed-marker', line: 3 })
  })

  test('can still be had from the rows before one that was thrown for', () => {
    const scanning = edgesUpTo(version).createScan(headerOf(version, { isSeeded: true }), STRICT)
    for (const row of numbered(note(), marker())) scanning.decodeRow(row, 2)

    expect(() => scanning.decodeRow(null, 4)).toThrow('the row must be an object')
    expect(scanning.finish()).toMatchObject({ inheritedEventCount: 1, eventCount: 2 })
  })

  test('needs an object as data, even in recovery', () => {
    expect(refusal(version, numbered(event('session/end-seed', null)), RECOVERABLE)?.keyPath).toEqual(['data'])
  })
})

describe('v3', () => {
  const system = (more = {}) =>
    event(
      'system/message',
      { ...inStep, message: message({ role: 'system', source: { kind: 'plugin', plugin: 'p' }, ...more }) },
      append,
    )
  const replacing = (surfaceOp) => user({}, { surfaceOp, sourceEventSeqs: [0] })

  test.each([
    [request({ system: null }), 'retired-member', 'unsupported'],
    [event('tool/code-dispatch'), 'retired-event-type', 'unsupported'],
    [event('request/header', {}), 'missing-member', 'malformed'],
    [system({ source: { kind: 'user' } }), 'invalid-value', 'malformed'],
  ])('recovery never excuses %j', (bad, code, verdict) => {
    expect(refusal(3, [null, ...numbered(bad)], RECOVERABLE)).toMatchObject({ code, verdict, line: 3 })
    expect(refusalFrom(() => edgesUpTo(3).encodeCurrentEvent(numbered(bad)[0]))).toMatchObject({
      code,
      verdict,
      seq: 0,
    })
  })

  test.each([
    [{ ...note(), ...append }, 'unexpected-member'],
    [event('constructor', {}, append), 'unexpected-member'],
    [user({}, {}), 'missing-member'],
    [replacing({ op: 'replace', start: 0, end: 0 }), 'unexpected-member'],
    [replacing({ op: 'replace', startSeq: 0, endSeq: 1 }), 'reference-not-earlier'],
    [assistant({ sourceEventSeqs: [0] }), 'unexpected-member'],
    [user({}, { ...append, sourceEventSeqs: [] }), 'invalid-value'],
    [request({ tools: [] }), 'empty-optional-member'],
    [request({ adapterDefaults: {} }), 'empty-optional-member'],
    [toolResult({ error: null }), 'error-on-successful-result'],
    [event('tool/result', { error: {} }, append), 'error-on-successful-result'],
  ])('%j is not canonical, which is a torn tail until a turn ends', (bad, code) => {
    const expected = { code, verdict: 'malformed', line: 3 }

    expect(refusal(3, numbered(note(), bad))).toMatchObject(expected)
    expect(collect(edgesUpTo(3), headerOf(3), numbered(note(), bad, note(), turnEnd()), RECOVERABLE)[0]).toMatchObject(
      expected,
    )
    expect(scan(edgesUpTo(3), headerOf(3), numbered(note(), bad, note()), RECOVERABLE)).toMatchObject({
      eventCount: 1,
      droppedTail: expected,
    })
  })

  test('bad framing is thrown ahead of an earlier event that is not canonical', () => {
    const [first, , end] = numbered(user({}, {}), note(), turnEnd())

    expect(refusal(3, [first, null, end], RECOVERABLE)?.code).toBe('invalid-row')
  })

  test('payloads are open, and a type that the codec does not know may carry anything', () => {
    const rows = numbered(
      system({ content: [{ type: 'other' }] }),
      user({ extra: 1 }),
      request({ tools: 1 }),
      event('image/offload', 1, { surfaceOp: 1 }),
      event('tool/code-dispatch', 1, { ignorable: true }),
    )

    expect(decode(3, rows).events).toEqual(rows)
  })
})

test("a decoder works with a plain context, and throws DSH's classes", () => {
  const emitted: unknown[] = []
  const context = { emitEvent: (each) => emitted.push(each), emitRun: (run) => emitted.push(run.eventCount) }
  const decoder = edgesUpTo(1).parts.codecs[0]?.createDecoder(headerOf(0), 'strict')
  const rows = numbered(note(), packed('a', 'b'))

  for (const row of rows) decoder?.decodeRow(row, context)

  expect([emitted, decoder?.finish(context)]).toEqual([[rows[0], 2], 0])
  expect(() => decoder?.decodeRow(rows[0], context)).toThrow(
    expect.objectContaining({ name: 'SessionFormatError', message: 'seq must be 3, but is 0 (seq 0, plan/mode)' }),
  )
})

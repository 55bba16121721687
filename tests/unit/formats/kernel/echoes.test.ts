// Collecting every refusal of a log, through the whole reference catalog.

import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { referenceCatalog } from '../../../../src/formats/reference.ts'
import { sessions } from '../../../../src/generators/index.ts'
import { edited, pathsIn } from '../../../support/edits.ts'
import {
  append,
  assistant,
  collect,
  delta,
  event,
  headerOf,
  message,
  note,
  numbered,
  packed,
  RECOVERABLE,
  refusalFrom,
  request,
  restore,
  stepEnd,
  stepStart,
  STRICT,
  toolResult,
  turnEnd,
  turnStart,
  user,
} from '../../../support/rows.ts'

const catalog = referenceCatalog().createSessionFormatCatalogWithChildren([])
const found = (rows, options?) =>
  collect(catalog, headerOf(0), rows, options).map(({ line, code }) => `${line} ${code}`)

const call = { type: 'tool-call', id: 'c', name: 'n', arguments: '' }
const reply = { ...assistant().data.message, content: [call] }

/** Three sound turns of ten rows and eleven events each. Row `n` is line `n + 2`. */
function soundLog() {
  const turn = (number) => {
    const at = { turn: number, step: 1 }
    const first = 11 * (number - 1)
    const inTurn = (row) => ({ ...row, data: { ...row.data, ...at } })
    return [
      turnStart(number),
      stepStart(number),
      user(),
      inTurn(delta('a')),
      inTurn(packed('b', 'c')),
      assistant({ sourceEventSeqs: [[first + 3, first + 5]] }, { ...at, message: reply }),
      event('tool/call', { ...at, callId: 'c', name: 'n', arguments: '' }),
      { ...toolResult(at), sourceEventSeqs: [first + 7] },
      stepEnd(number),
      turnEnd(number),
    ]
  }
  return numbered(...turn(1), ...turn(2), ...turn(3))
}

const withEdits = (...edits) => edits.reduce((rows, [path, value]) => edited(rows, path, value), soundLog())
const strayStep = [[28, 'data', 'step'], 2]

test('a sound log has no refusal', () => {
  expect(found(soundLog())).toEqual([])
})

test('faults for different layers are each found once, at their stored place', () => {
  const rows = withEdits(
    [[0, 'data', 'origin'], 'x'],
    [[2, 'data', 'source', 'kind'], 'demo'],
    [[15, 'sourceEventSeqs'], [14]],
    strayStep,
  )

  expect(collect(catalog, headerOf(0), rows).slice(0, 4)).toMatchObject([
    { line: 2, seq: 0, eventType: 'turn/start', stage: 'v0-to-v1', code: 'unexpected-member' },
    { line: 4, seq: 2, eventType: 'user/message', stage: 'v2-to-v3', code: 'unknown-source-kind' },
    { line: 17, seq: 17, eventType: 'assistant/message', stage: 'v1-to-v2', code: 'chunks-not-cited' },
    { line: 30, seq: 31, eventType: 'step/end', stage: 'v4' },
  ])
})

test('one event can have several faults, for one edge or for two', () => {
  const row = user({ id: undefined, extra: 1, source: { kind: 'demo' } })

  expect(found(JSON.parse(JSON.stringify(numbered(turnStart(), row))))).toEqual([
    '3 unexpected-member',
    '3 missing-member',
    '3 unknown-source-kind',
    '3 surface-before-first-step',
  ])
})

describe.each([STRICT, RECOVERABLE])('damage under $recovery recovery', (options) => {
  const rewound = [
    ...soundLog().slice(0, 3),
    ...numbered(note(), note(), note(), stepEnd(), turnEnd()).slice(3),
    ...soundLog().slice(3),
  ]

  test.each([
    ['a second writer', rewound, '7 seq-rewind'],
    ['a lost turn/end', soundLog().toSpliced(9, 1), '11 seq-gap'],
    ['a lost packed row', soundLog().toSpliced(4, 1), '6 seq-gap'],
    ['a repeated row', soundLog().toSpliced(6, 0, soundLog()[6]), '9 seq-rewind'],
    ['two swapped rows', soundLog().toSpliced(6, 2, soundLog()[7], soundLog()[6]), '8 seq-gap'],
    ['one wrong seq', withEdits([[2, 'seq'], 900]), '4 seq-gap'],
    ['an unreadable step/start', withEdits([[1], null]), '3 invalid-row'],
    ['an unreadable packed row', withEdits([[4, 'data', 'dt'], []]), '6 invalid-packed-row'],
    ['an unreadable list', withEdits([[5, 'sourceEventSeqs'], 'x']), '7 invalid-seq-list'],
  ])('%s is one refusal, and hides none in a later turn', (_, rows, expected) => {
    const last = rows.length - 2
    const alsoStray = edited(edited(rows, [last, 'data', 'step'], 2), [last - 6, 'data', 'extra'], 1)

    expect(found(rows, options)).toEqual([expected])
    expect(found(alsoStray, options).slice(0, 3)).toEqual([
      expected,
      `${last - 4} unexpected-member`,
      expect.stringMatching(`^${last + 2} `),
    ])
  })
})

test('a refused event is not blamed on those that depend on it in a later turn', () => {
  const run = event('command/run', { commandId: 1, name: 'n', source: { kind: 'user' } })
  const done = event('command/done', { commandId: '1', kind: 'success' })
  const turns = [turnStart(), stepStart(), stepEnd(), turnEnd(), turnStart(2)]

  expect(found(numbered(run, ...turns, done))).toEqual(['2 invalid-value'])
  expect(found(numbered(...turns, done))).toHaveLength(1)
})

test('a refused replacement is not blamed on the one that replaces it', () => {
  const replacing = (start, seq) =>
    user({}, { surfaceOp: { op: 'replace', start, end: start }, sourceEventSeqs: [seq] })
  const rows = numbered(
    turnStart(),
    stepStart(),
    user(),
    replacing(9, 2),
    stepEnd(),
    turnEnd(),
    turnStart(2),
    turnEnd(2),
    replacing(3, 3),
  )

  expect(found(rows)).toEqual(['5 dangling-reference'])
})

test('a fault that no other event depends on hides nothing in its own turn', () => {
  const rows = numbered(
    turnStart(),
    stepStart(),
    request({ system: 1 }),
    event('user/message', message(), append),
    stepEnd(1, 2),
  )

  expect(found(rows)).toEqual(['4 invalid-value', expect.stringMatching(/^6 /)])
})

describe('a fault of a tool call in a later step of the same turn', () => {
  const strayCall = (step) => event('tool/call', { turn: 1, step, callId: 'stray', name: 'n', arguments: '' })
  const twoSteps = numbered(turnStart(), stepStart(), strayCall(1), stepEnd(), stepStart(1, 2), strayCall(2))

  test.each([
    ['a refused call', [2, 'data', 'name'], 1, '4 invalid-value'],
    ['an unreadable row', [2], null, '4 invalid-row'],
  ])('is not hidden by %s', (_, path, value, first) => {
    expect(found(edited(twoSteps, path, value))).toEqual([first, '7 tool-call-unannounced'])
  })
})

test('a missing step/start is one refusal', () => {
  const rows = numbered(turnStart(), user(), request({ system: 'Be brief' }), assistant(), stepEnd(), turnEnd())

  expect(found(rows)).toEqual(['3 surface-before-first-step'])
})

test('a span that is not visible is blamed on the prune, and not again on its replacement', () => {
  const prune = event('compaction/prune', { shadowedRange: { start: 0, end: 0 }, shadowedSeqs: [0] })
  const replacement = user({}, { surfaceOp: { op: 'replace', startSeq: 0, endSeq: 0 }, sourceEventSeqs: [0] })

  expect(collect(catalog, headerOf(4), numbered(note(), prune, replacement))).toMatchObject([{ line: 3 }])
})

test('an unreadable row hides nothing in a compaction of a later turn', () => {
  const end = event('compaction/end', { compactionId: 'c', turn: 1 })
  const rows = edited(numbered(note(), turnStart(), end), [0], null)

  expect(collect(catalog, headerOf(4), rows)).toMatchObject([{ line: 2 }, { code: 'compaction-not-open' }])
})

test('a row without the payload that its type needs is one refusal', () => {
  expect(collect(catalog, headerOf(4), [{ type: 'request/header', seq: 0, time: 0 }])).toHaveLength(1)
})

test('a missing marker is not blamed on the deliveries that it would have excused', () => {
  const delivery = event('session-log-deepseek/delivery-accepted', {
    sessionId: 'p',
    throughSeq: 0,
    sessionFormatVersion: 4,
  })
  const header = headerOf(4, { isSeeded: true, parentSession: 'p' })

  expect(collect(catalog, header, numbered(note(), delivery))).toMatchObject([{ code: 'missing-seed-marker' }])
})

test.each([0, 1])('a v%i event whose type is damaged is one refusal', (version) => {
  for (const type of [undefined, 7, 'stepstart']) {
    expect(collect(catalog, headerOf(version), withEdits([[1, 'type'], type]))).toMatchObject([
      { code: 'unknown-event-type', line: 3 },
    ])
  }
})

test('a marker that was unreadable is not also missing', () => {
  expect(collect(catalog, headerOf(2, { isSeeded: true }), [null])).toMatchObject([{ code: 'invalid-row' }])
})

test.each([0, 1, 2, 3, 4])(
  'after any one-value edit of a v%i log, the first refusal collected is the one thrown, and no layer crashes',
  (version) => {
    const value = fc.constantFrom(undefined, null, 0, 1, -1, '', 'x', true, [], {})
    const property = fc.property(
      sessions(version),
      fc.nat(),
      value,
      fc.constantFrom(STRICT, RECOVERABLE),
      (log, index, replacement, options) => {
        const paths = pathsIn(log.rows).slice(1)
        fc.pre(paths.length > 0)
        const rows = edited(log.rows, paths[index % paths.length] as [], replacement)
        const refusals = collect(catalog, log.header, rows, options)

        expect(refusals[0]).toEqual(refusalFrom(() => restore(catalog, log.header, rows, options)))
        expect(refusals.map(({ code }) => code)).not.toContain('foreign-refusal')
      },
    )

    fc.assert(property, { seed: 1, numRuns: 100 })
  },
)

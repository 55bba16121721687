import { expect, test } from 'vitest'
import {
  append,
  collect,
  edgesUpTo,
  event,
  headerOf,
  inStep,
  message,
  note,
  numbered,
  packed,
  refusalFrom,
  request,
  restore,
  user,
} from '../../support/rows.ts'

const migrate = (rows, header = {}) => restore(edgesUpTo(1), headerOf(0, header), numbered(...rows)).events
const failure = { message: 'm', code: 'c' }
const ended = (reason, turn = 1) => event('turn/end', { turn, reason })
const bare = { content: [], source: { kind: 'user' } }
const identified = { ...bare, id: 'legacy-message:s1:0', role: 'user' }
const earlyResult = (envelope) => event('tool/result', { ...inStep, callId: 'c', content: [], isError: true }, envelope)
const replacing = (start) => ({ surfaceOp: { op: 'replace', start, end: start } })

test.each([
  [event('turn/start', { turn: 1, trigger: { kind: 'user' } }), { turn: 1 }],
  [ended({ kind: 'aborted' }), ended({ kind: 'aborted', reason: { kind: 'legacy' } }).data],
  [ended({ kind: 'disposed' }), ended({ kind: 'aborted', reason: { kind: 'disposed' } }).data],
  [ended({ kind: 'error', step: 1, failure }), ended({ kind: 'error', error: failure }).data],
  [ended({ kind: 'error', step: 1, ...failure }), ended({ kind: 'error', error: failure }).data],
  [
    ended({ kind: 'error', step: 1, message: 'm' }),
    ended({ kind: 'error', error: { message: 'm', code: 'UNKNOWN' } }).data,
  ],
  [request({ messagePrefix: ['anything'] }), request().data],
  [event('steering/message', { turn: 1, message: message() }), message()],
  [event('steering/message', { turn: 1, message: bare }), identified],
  [event('steering/message', { turn: 1, ...bare }), identified],
  [event('user/message', bare), identified],
  [
    event('assistant/message', { content: [], provenance: { provider: 'p', model: 'm' }, ...inStep }),
    {
      ...inStep,
      message: {
        id: identified.id,
        role: 'assistant',
        content: [],
        source: { provider: 'p', model: 'm', kind: 'model' },
      },
    },
  ],
  [
    earlyResult(append),
    {
      ...inStep,
      message: {
        id: identified.id,
        role: 'user',
        content: [{ type: 'tool-result', toolCallId: 'c', content: [], isError: true }],
        source: { kind: 'tool', callId: 'c' },
      },
    },
  ],
])('normalizes %j, in the key order that DSH writes, and leaves the row as it was', (row, data) => {
  const before = structuredClone(row)
  const [result] = migrate([row])

  expect(JSON.stringify(result.data)).toBe(JSON.stringify(data))
  expect(result.type).toBe(row.type.replace('steering', 'user'))
  expect(row).toEqual(before)
})

test('the retries of one chain share an id', () => {
  const retry = (more) =>
    event('llm/retry', {
      ...inStep,
      provider: 'p',
      mode: 'always',
      policyKey: 'k',
      retry: 1,
      delayMs: 0,
      failure,
      ...more,
    })
  const events = migrate([retry({}), retry({ step: 2, retryId: 'own' }), retry({}), retry({ step: 2 })])

  expect(events.map(({ data }) => data.retryId)).toEqual(['legacy-retry:s1:0', 'own', 'legacy-retry:s1:0', 'own'])
})

test('a compaction is renamed, and lends its id until it ends or a seed does', () => {
  const checkpoint = user({ source: { kind: 'plugin', plugin: 'compact' } })
  const [start, end] = [event('compact/start', { turn: null }), event('compact/end', { turn: null })]
  const events = migrate([start, checkpoint, end, event('compact/start', { turn: null, compactionId: 'own' }), end])

  expect(events.map(({ type, data }) => `${type} ${(data.source ?? data).compactionId}`)).toEqual([
    'compaction/start legacy-compaction:s1:0',
    'user/message legacy-compaction:s1:0',
    'compaction/end legacy-compaction:s1:0',
    'compaction/start own',
    'compaction/end own',
  ])
  for (const closing of [end, event('session/end-seed')])
    expect(refusalFrom(() => migrate([start, closing, checkpoint]))).toMatchObject({ code: 'missing-member', line: 4 })
})

test('an early result that replaces a message takes over its id', () => {
  const events = migrate([
    earlyResult(append),
    earlyResult(replacing(0)),
    user(),
    earlyResult(replacing(2)),
    earlyResult(replacing(undefined)),
  ])

  expect(events.map(({ data }) => data.message?.id)).toEqual([
    'legacy-message:s1:0',
    'legacy-message:s1:0',
    undefined,
    'u',
    'legacy-message:s1:4',
  ])
})

test.each([
  [event('mode/set'), 'retired-event-type', 'type'],
  [event('request/header-delta'), 'retired-event-type', 'type'],
  [event('request/header', { ...request().data, reason: 'fallback' }), 'retired-member', 'data.reason'],
  [event('demo/usage', {}, { ignorable: true }), 'unknown-event-type', 'type'],
  [event('turn/start', { turn: 0, trigger: { kind: 'user' } }), 'invalid-value', 'data.turn'],
  [ended({ kind: 'completed' }, 0), 'invalid-value', 'data.turn'],
  [ended({ kind: 'aborted', why: 1 }), 'unexpected-member', 'data.reason.why'],
  [ended({ kind: 'error', message: 'm' }), 'missing-member', 'data.reason.step'],
  [request({ messagePrefix: 'x' }), 'invalid-value', 'data.header.messagePrefix'],
  [event('steering/message', bare), 'missing-member', 'data.turn'],
  [event('user/message', { ...bare, role: 'user' }), 'missing-member', 'data.id'],
  [event('assistant/message', { ...inStep, content: [], provenance: 1 }), 'invalid-value', 'data.provenance'],
  [event('assistant/message', inStep), 'missing-member', 'data.message'],
  [event('tool/result', inStep), 'missing-member', 'data.message'],
  [earlyResult(replacing(0)), 'replacement-without-identity', 'surfaceOp.start'],
])('refuses %j as %s at %s', (row, code, path) => {
  expect(collect(edgesUpTo(2), headerOf(0), numbered(note(), row))).toMatchObject([
    { code, keyPath: path.split('.'), verdict: 'unsupported', stage: 'v0-to-v1', line: 3, seq: 1, eventType: row.type },
  ])
})

test('a row without a type is refused by name', () => {
  expect(() => restore(edgesUpTo(1), headerOf(0), [{ seq: 0 }])).toThrow('type must name an event type, but is absent')
})

test.each([0, 1, 2])("a v%i delivery marker may name another session only in a fork's inherited part", (version) => {
  const delivery = event('session-log-deepseek/delivery-accepted', {
    sessionId: 'parent',
    throughSeq: 0,
    ...(version > 0 && { sessionFormatVersion: version }),
  })
  const marker = event('session/end-seed', version < 2 ? {} : { inherited: true })
  const codes = (rows, header) => {
    const fork = version < 2 ? { seedLength: rows.indexOf(marker) } : { isSeeded: true }
    return collect(edgesUpTo(3), headerOf(version, { ...fork, ...header }), numbered(...rows)).map(
      ({ code, line }) => `${code} ${line}`,
    )
  }

  expect(codes([note(), delivery, marker], { parentSession: 'parent' })).toEqual([])
  expect(codes([note(), delivery, marker], {})).toEqual(['delivery-wrong-session 3'])
  expect(codes([note(), marker, delivery], { parentSession: 'parent' })).toEqual(['delivery-wrong-session 4'])
})

test.each([0, 1, 2])('the stage from v%i takes a run of another kind apart, under a plain context', (from) => {
  const { header } = edgesUpTo(from).createRestore(headerOf(from), { recovery: 'strict', validation: 'current' })
  const stage = edgesUpTo(3).parts.migrations[from]?.createStage({
    sourceHeader: header,
    targetHeader: header,
    sourceInheritedEventCount: 0,
    sourceKind: 'decoded',
  })
  const emitted: unknown[] = []
  const context = { emitEvent: (each) => emitted.push(each), emitRun: () => expect.unreachable() }
  const rows = numbered(note(), note(), event('plan/mode', {}), event('demo/usage'))

  stage?.transformRun({ runType: 'other', firstSeq: 0, eventCount: 2, expand: () => rows.slice(0, 2) }, context)

  expect([emitted, stage?.finish(context)]).toEqual([rows.slice(0, 2), 0])
  expect(() => stage?.transformEvent(rows[2], context)).toThrow(expect.objectContaining({ name: 'SessionFormatError' }))
  expect(() => stage?.transformEvent({ ...rows[3], seq: 2 }, context)).toThrow(
    expect.objectContaining({ name: 'SessionFormatUnsupportedMigrationError' }),
  )
})

test('the cut is kept, and must be known up front', () => {
  const { header, inheritedEventCount } = restore(
    edgesUpTo(1),
    headerOf(0, { seedLength: 2 }),
    numbered(packed('a', 'b', 'c')),
  )
  const input = {
    sourceHeader: header,
    targetHeader: header,
    sourceInheritedEventCount: undefined,
    sourceKind: 'decoded',
  } as const

  expect(inheritedEventCount).toBe(2)
  expect(() => edgesUpTo(1).parts.migrations[0]?.createStage(input)).toThrow('must be given the inherited cut')
})

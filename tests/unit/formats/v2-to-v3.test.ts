import { describe, expect, test } from 'vitest'
import { snapshotJson } from '../../../src/formats/kernel/json.ts'
import { repairSeq } from '../../../src/formats/repair-ids.ts'
import { v3EventFaults } from '../../../src/formats/v3/events.ts'
import {
  append,
  assistant,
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
  refusalFrom,
  request,
  restore,
  stepEnd,
  stepStart,
  text,
  turnStart,
  user,
} from '../../support/rows.ts'

const migrate = (rows, header = {}) => restore(edgesUpTo(3), headerOf(2, header), snapshotJson(numbered(...rows)))
const refusals = (rows, from = 2) =>
  collect(edgesUpTo(3), headerOf(from), numbered(...rows)).map(({ code, line }) => `${code} ${line}`)
const title = (seq) => event('session/title', { title: 't', messageSeqs: [seq], source: { kind: 'fallback' } })
const marker = () => event('session/end-seed', { inherited: true })

// What DSH's published edge derives for the session s1.
const HEAD_ID = 'v2-to-v3-system-36701ab3bbdb7fb02e9bffbb652f9ba6b175dbfc31464e99d49c6241a50600f2'
const PROMPT_ID = 'v2-to-v3-system-3d5f41ea83ec64d4274004a588bfd7da473b8c01ac3da9d9f92a17fd766da935'

describe('the system prompt', () => {
  test('becomes an empty head, and a replacement at each change', () => {
    const prompted = request({ system: 'P', tools: [], adapterDefaults: {} })
    const { events } = migrate([
      turnStart(),
      stepStart(),
      user(),
      prompted,
      title(2),
      prompted,
      request(),
      stepEnd(),
      request(),
      stepStart(1, 2),
    ])
    const source = { kind: 'plugin', plugin: '@deepseek-ai/dsh-system-prompt' }

    expect(events.flatMap(({ type, seq }) => (type === 'system/message' ? [seq] : []))).toEqual([2, 4, 8])
    expect(events[2]).toEqual({
      type: 'system/message',
      seq: 2,
      time: 101,
      data: { ...inStep, message: { id: HEAD_ID, role: 'system', source, content: [] } },
      ...append,
    })
    expect(events[4]).toMatchObject({
      time: 103,
      data: { message: { id: PROMPT_ID, content: [text('P')] } },
      surfaceOp: { op: 'replace', startSeq: 2, endSeq: 2 },
      sourceEventSeqs: [2],
    })
    expect([events[5].data, events[6].data.messageSeqs, events[8].data.message.content]).toEqual([
      request().data,
      [3],
      [],
    ])
  })

  test.each([
    [
      'messages before the first step, once',
      [user(), user(), stepStart(), request({ system: 'P' })],
      ['surface-before-first-step 2'],
    ],
    [
      'a change outside a step, once',
      [stepStart(), stepEnd(), request({ system: 'P' }), request({ system: 'P' })],
      ['prompt-outside-step 4'],
    ],
    ['a first step numbered 0', [stepStart(1, 0), user()], ['invalid-value 2']],
    [
      'a change in a later step numbered 0',
      [stepStart(), stepStart(0, 1), request({ system: 'P' })],
      ['invalid-value 3'],
    ],
    [
      'a stored id that was derived before',
      [turnStart(), stepStart(), user({ id: HEAD_ID })],
      ['system-id-collision 4'],
    ],
    [
      'a stored id that is derived later',
      [turnStart(), stepStart(), user({ id: PROMPT_ID }), request({ system: 'P' })],
      ['system-id-collision 4'],
    ],
    ['no stored id for repeating another', [stepStart(), user({ id: PROMPT_ID }), user({ id: PROMPT_ID })], []],
  ])('refuses %s', (_, rows, expected) => {
    expect(refusals(rows)).toEqual(expected)
  })
})

test('a replacement is renumbered and respelled', () => {
  const { events } = migrate([
    stepStart(),
    user(),
    user({}, { surfaceOp: { op: 'replace', start: 1, end: 0 }, sourceEventSeqs: [1, 0] }),
  ])

  expect(events[3]).toMatchObject({
    seq: 3,
    surfaceOp: { op: 'replace', startSeq: 2, endSeq: 0 },
    sourceEventSeqs: [2, 0],
  })
})

test('"code" becomes "ptc" in presets, dispatch types and the plugin name, and nowhere else', () => {
  const from = (plugin) => message({ source: { kind: 'plugin', plugin } })
  const rows = (preset, plugin) => [
    event('agent-preset/selected', { agentPreset: preset }),
    event('agent-preset/selected', { agentPreset: 'coder' }),
    event(`tool/${preset}-dispatch-start`, {
      rootCallId: 'r',
      parentCallId: 'r',
      subCallId: 'r:code:1',
      name: 'run_code',
      arguments: 1,
    }),
    event('user/message', from(plugin), append),
    event('agent/inbox/spliced', { target: 'next-step', start: 0, inserted: [from('other'), from(plugin)] }),
  ]
  const { header, events } = migrate([stepStart(), ...rows('code', 'tools-code-mode')], { agentPreset: 'code' })

  expect(header.agentPreset).toBe('ptc')
  expect(events.slice(2)).toMatchObject(rows('ptc', 'tools-ptc'))
})

test.each([
  [event('system/message', {}, { ignorable: true }), 'unknown-event-type'],
  [{ ...note(), ...append }, 'unexpected-member'],
  [user({}, {}), 'missing-member'],
  [user({}, { surfaceOp: 'prepend' }), 'invalid-value'],
  [assistant({ sourceEventSeqs: [0] }, { stream: [] }), 'unexpected-member'],
  [
    event('assistant/attempt', {
      ...inStep,
      stream: [{ type: 'chunk', chunk: { type: 'block-start', blockType: 'chart' } }],
    }),
    'unknown-content-kind',
  ],
  [event('assistant/attempt', { ...inStep, stream: [{ type: 'chunk', chunk: null }] }), 'invalid-value'],
  [
    event('session-log-deepseek/delivery-accepted', { sessionId: 1, throughSeq: null, sessionFormatVersion: 3 }),
    'delivery-claims-target',
  ],
  [event('feedback/message-delete', { sessionId: '' }), 'missing-member'],
  [marker(), 'unexpected-seed-marker'],
])('the audit refuses %j as %s', (row, code) => {
  expect(refusalFrom(() => migrate([stepStart(), row]))).toMatchObject({
    code,
    verdict: 'unsupported',
    stage: 'v2-to-v3',
    line: 3,
  })
})

test('a refusal keeps the stored line, seq and type after the fold has held back and renumbered the event', () => {
  const rows = numbered(
    stepStart(),
    packed('a', 'b', 'c'),
    user({ source: { kind: 'demo-rota' } }),
    delta('d'),
    stepEnd(),
  )

  expect(refusalFrom(() => restore(edgesUpTo(3), headerOf(0), rows))).toMatchObject({
    line: 4,
    seq: 4,
    eventType: 'user/message',
    message: expect.stringContaining('"demo-rota"'),
  })
})

test('the cut moves with the last marker', () => {
  expect(migrate([marker(), stepStart(), marker(), note()], { isSeeded: true }).inheritedEventCount).toBe(3)
})

test('a stage that is driven directly refuses a gap, and a cut other than the announced one', () => {
  const { header } = migrate([])
  const stage = edgesUpTo(3).parts.migrations[2]?.createStage({
    sourceHeader: header,
    targetHeader: header,
    sourceInheritedEventCount: 2,
    sourceKind: 'decoded',
  })
  const context = { emitEvent() {}, emitRun() {} }

  expect(() => stage?.transformEvent({ ...note(), seq: 1, time: 0 }, context)).toThrow('seq must be 0, but is 1')
  expect(() => stage?.finish(context)).toThrow("announced as 2, but the log's is 0")
})

test('a repair id ends in a plain safe integer', () => {
  const ids = ['c-0', 'c-12', 'c-012', 'c-9007199254740992', 'd-1'].map((end) =>
    repairSeq(`interrupted-tool-result-${end}`, 'c'),
  )

  expect([...ids, repairSeq(1, 'c')]).toEqual([0, 12, undefined, undefined, undefined, undefined])
})

test('a supplied type may not join the surface, but a retired one stays opaque', () => {
  const faults = (type) =>
    v3EventFaults({ type, seq: 0, time: 0, data: {}, ignorable: true, ...append }, new Set([type]))

  expect([faults('image/offload')?.[0]?.code, faults('tool/code-dispatch')]).toEqual(['unexpected-member', undefined])
})

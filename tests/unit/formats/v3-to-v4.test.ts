import { describe, expect, test } from 'vitest'
import { createCatalog } from '../../../src/formats/catalog.ts'
import { snapshotJson } from '../../../src/formats/kernel/json.ts'
import { createRestorer } from '../../../src/formats/kernel/restorer.ts'
import { referenceCatalog } from '../../../src/formats/reference.ts'
import {
  ChildFactCollector,
  childFactOf,
  descriptorFault,
  unreadChildFact,
} from '../../../src/formats/v4/child-facts.ts'
import {
  collect,
  event,
  headerOf,
  message,
  note,
  numbered,
  packed,
  refusalFrom,
  request,
  restore,
  scan,
  stepStart,
  STRICT,
  text,
  toolResult,
  turnStart,
  user,
} from '../../support/rows.ts'
import { delivery, marker, reply, shapesOf, withValue } from './logs.ts'

const { replacing, system } = shapesOf(3)
const reference = referenceCatalog(4)
const bound = (children: any[] = []) => reference.createSessionFormatCatalogWithChildren(children)
const edgeOnly = (children: any[] = []) =>
  createCatalog({ ...bound(children).parts, restoreCurrent: createRestorer([]) })

/** The rows are frozen, so that an edge that changed its input would fail. */
const migrated = (rows, children: any[] = [], header = {}): any =>
  restore(edgeOnly(children), headerOf(3, header), snapshotJson(numbered(...rows)))
const refusals = (rows, children: any[] = []) =>
  collect(edgeOnly(children), headerOf(3), numbered(...rows)).map(({ verdict, code, seq, keyPath }) =>
    [verdict, code, seq, keyPath?.join('.')].filter((part) => part !== undefined).join(' '),
  )

const queued = () => event('agent/inbox/spliced', { target: 'next-turn', inserted: [message()] })
const restarted = [turnStart(), queued(), turnStart(2)]

describe('message sources', () => {
  test.for([
    ['compact', 'compact-checkpoint'],
    ['tools-code-mode', 'ptc-mode'],
    ['webhook', 'webhook'],
    ['@deepseek-ai/dsh-system-prompt', 'runtime-context'],
    ['constructor', 'plugin:constructor'],
    ['', 'plugin:'],
  ])('the plugin %j becomes the kind %s, in place', ([plugin, kind]) => {
    const source = { a: 1, kind: 'plugin', plugin, ...JSON.parse('{"__proto__":2}') }
    const [single, list] = migrated([
      user({ source }),
      event('agent/inbox/spliced', { inserted: [message({ source })] }),
    ]).events
    expect(JSON.stringify(single.data.source)).toBe(`{"a":1,"kind":"${kind}","__proto__":2}`)
    expect(list.data.inserted[0].source.kind).toBe(kind)
  })

  test('the system prompt has a kind of its own, and any other system message then fails the Session', () => {
    const prompt = withValue(system(), 'data.message.source.plugin', '@deepseek-ai/dsh-system-prompt')
    expect(migrated([prompt]).events[0].data.message.source).toEqual({ kind: 'system-prompt' })
    const rows = numbered(turnStart(), stepStart(), system())
    expect(collect(bound(), headerOf(3), rows, { ...STRICT, validation: 'transformed' })).toEqual([])
    expect(collect(bound(), headerOf(3), rows)).toMatchObject([{ stage: 'session', verdict: 'malformed', line: 4 }])
  })
})

test('a tool result becomes a message of the role tool, and keeps unknown members under a prefix', () => {
  const wrapped = withValue(
    toolResult({ meta: 1 }, { isError: false, content: [text('x')], a: 1 }),
    'data.message.isError',
    2,
  )
  const [{ data }, plain] = migrated([wrapped, toolResult()]).events
  expect(data.meta).toBe(1)
  expect(Object.entries(data.message)).toEqual([
    ['role', 'tool'],
    ['source', { kind: 'tool', callId: 'c' }],
    ['toolCallId', 'c'],
    ['content', [text('x')]],
    ['isError', false],
    ['id', 'r'],
    ['plugin:message:isError', 2],
    ['plugin:result:a', 1],
  ])
  expect(plain.data.message).not.toHaveProperty('isError')
})

test('what v3 did not define gets the prefix plugin:', () => {
  const content = [text('x'), { type: 'tool-addition', content: [{ type: 'inner' }] }]
  const stream = [
    { type: 'block-start', blockType: 'tool-addition' },
    { type: 'block-end', block: content[1] },
    { type: 'block-end', block: content[0] },
    { type: 'usage' },
    null,
  ].map((chunk) => ({ type: 'chunk', chunk }))
  const rows = [
    reply(content, { stream }),
    toolResult({}, { content }),
    event('compaction/summary', { summary: content, rawOutput: content }),
    event('compaction/summary', { summary: content }),
    event('tool/ptc-dispatch', { content }),
    event('team/message/queued', { message: { content } }),
  ]
  const json = JSON.stringify(migrated(rows).events)
  expect(json.match(/"plugin:tool-addition"/g)).toHaveLength(9)
  expect(json).not.toMatch(/"tool-addition"|plugin:inner|plugin:text/)

  const opaque = ['developer/message', 'plugin:x'].map((type) =>
    event(type, { content }, { ignorable: true, surfaceOp: 1 }),
  )
  expect(migrated(opaque).events).toEqual(numbered(...opaque).map((row) => ({ ...row, type: `plugin:${row.type}` })))
})

test('an event that needs no change passes as it is', () => {
  const rows = [
    user(),
    user({ source: null }),
    reply([text('x')]),
    request({ tools: [{}] }),
    event('todo/write', 1),
    event('team/message/queued'),
    shapesOf(4).result(),
    delivery(3),
    delivery(5),
  ]
  expect(migrated(rows).events).toEqual(numbered(...rows))
})

test.for<[any, string]>([
  [event('developer/message'), 'unknown-event-type 1 type'],
  [user({ source: {} }), 'invalid-value 1 data.source.kind'],
  [user({ source: { kind: 'plugin' } }), 'invalid-value 1 data.source.plugin'],
  [user({ content: null }), 'invalid-value 1 data.content'],
  [user({ content: [{}] }), 'invalid-value 1 data.content.0.type'],
  [event('agent/inbox/spliced', { inserted: [null] }), 'invalid-value 1 data.inserted.0'],
  [toolResult({}, { toolCallId: 'other' }), 'inconsistent-members 1 data.message.content'],
  [
    toolResult({}, { content: [{ type: 'tool-result' }] }),
    'nested-tool-result 1 data.message.content.0.content.0.type',
  ],
  [request({ tools: [{ deferLoading: true }] }), 'premature-defer-loading 1 data.header.tools.0.deferLoading'],
  [delivery(4), 'delivery-claims-target 1 data.sessionFormatVersion'],
  [delivery(3, { throughSeq: 1 }), 'reference-not-earlier 1 data.throughSeq'],
  [delivery(3, { sessionId: 'x' }), 'delivery-wrong-session 1 data.sessionId'],
])('refuses %j', ([row, refusal]) => expect(refusals([note(), row])).toEqual([`unsupported ${refusal}`]))

describe('a turn that was restarted', () => {
  test('is closed, and references and the cut follow the events that moved', () => {
    const rows = [
      ...restarted,
      user(),
      user({}, replacing(3)),
      event('session/title', { messageSeqs: [0, 3] }),
      event('image/offload', { targets: [{ seq: 4, imageIndexes: [3] }] }),
      delivery(3, { throughSeq: 6 }),
      event('acme/x', {}, { ignorable: true, sourceEventSeqs: [3] }),
      marker(),
    ]
    const { events, inheritedEventCount } = migrated(rows, [], { isSeeded: true })
    expect(inheritedEventCount).toBe(10)
    expect(JSON.stringify(events[2])).toBe(
      '{"type":"turn/end","seq":2,"time":102,"data":{"turn":1,"reason":{"kind":"interrupted"}}}',
    )
    expect(events.slice(5, 10)).toMatchObject([
      { seq: 5, ...replacing(4) },
      { data: { messageSeqs: [0, 4] } },
      { data: { targets: [{ seq: 5, imageIndexes: [3] }] } },
      { data: { throughSeq: 6 } },
      { seq: 9, sourceEventSeqs: [3] },
    ])
  })

  test('stays open if any event comes between the input and the next turn', () => {
    expect(
      migrated([turnStart(), queued(), event('step/x', {}, { ignorable: true }), turnStart(2)]).events,
    ).toHaveLength(4)
  })

  test('makes the edge check references', () => {
    const ahead = event('session/title', { messageSeqs: [9] })
    expect(refusals([ahead, ...restarted, ahead])).toEqual(['unsupported reference-not-earlier 4 data.messageSeqs.0'])
  })
})

describe('the stage alone', () => {
  function drive(rows, header, sourceInheritedEventCount) {
    const sourceHeader = headerOf(3, header)
    const stage = bound().parts.migrations[3]!.createStage({
      sourceHeader,
      targetHeader: sourceHeader,
      sourceInheritedEventCount,
      sourceKind: 'decoded',
    })
    const sink = { emitEvent() {}, emitRun() {} }
    stage.transformRun({ runType: 'x', firstSeq: 0, eventCount: rows.length, expand: () => numbered(...rows) }, sink)
    return stage.finish(sink)
  }

  test('finds the cut', () => expect(drive([note(), marker()], { isSeeded: true }, 1)).toBe(1))

  test.for<[string, any[], object, number?]>([
    ['missing-seed-marker', [note()], { isSeeded: true }],
    ['unexpected-seed-marker', [marker()], {}],
    ['broken-contract', [marker()], { isSeeded: true }, 1],
    ['seq-gap', [{ ...note(), seq: 1 }], {}],
  ])('refuses with %s', ([code, rows, header, cut]) => {
    expect(refusalFrom(() => drive(rows, header, cut)).code).toBe(code)
  })

  test('goes on to the end of a seeded log that has no marker, when refusals are collected', () => {
    expect(collect(bound(), headerOf(3, { isSeeded: true }), [])).toMatchObject([{ code: 'missing-seed-marker' }])
  })
})

describe('children', () => {
  const descriptor = { version: 3, provider: '', mode: 'continuable', label: 'L' }
  const fact = (more = {}) => ({ childId: 'k', childCreatedAt: 7, descriptorCount: 1, descriptor, ...more })
  const listed = (more = {}) =>
    event('subagent/catalog', { version: 0, childId: 'k', childCreatedAt: 7, mode: 'continuable', label: 'L', ...more })

  test('must be named, even if there are none', () => {
    const unbound = reference.sessionFormatCatalog
    expect(unbound.readHeader(headerOf(0)).status).toBe('migration-required')
    expect(refusalFrom(() => restore(unbound, headerOf(0), []))).toMatchObject({
      verdict: 'unsupported',
      code: 'child-facts-required',
    })
    expect(refusalFrom(() => migrated([], [{ childId: 'k', childCreatedAt: 7, descriptorCount: 0 }])).code).toBe(
      'invalid-child-fact',
    )
  })

  test('that the parent does not list are appended, oldest first, at the time of its last event', () => {
    const facts = [
      fact({ childId: 'b', descriptor: { version: 1, provider: '', mode: 'x', label: '' } }),
      fact({ childId: 'a', descriptor: { version: 2, provider: '', mode: 'one-shot' } }),
      fact({ childId: 'z', childCreatedAt: 1, descriptorCount: 2 }),
      fact(),
      fact(),
    ]
    const { events } = migrated([listed({ childId: 'a', version: 9 }), marker(), listed()], facts, { isSeeded: true })
    expect(events.slice(3).map(({ seq, time, data }) => [seq, time, data])).toEqual([
      [3, 102, { version: 1, childId: 'z', childCreatedAt: 1, mode: 'unknown' }],
      [4, 102, { version: 0, childId: 'a', childCreatedAt: 7, mode: 'one-shot' }],
      [5, 102, { version: 0, childId: 'b', childCreatedAt: 7, mode: 'continuable', label: '' }],
    ])
    expect(migrated([], [fact()]).events[0].time).toBe(50)
    expect(migrated([listed()], [fact({ descriptor: null })]).events).toHaveLength(1)
  })

  test.for<[any[], any, string]>([
    [[listed()], fact({ childCreatedAt: 8, descriptor: null }), 'child-conflict 0 data.childCreatedAt'],
    [[listed({ label: 'M' })], fact({ sourcePath: 'k.jsonl' }), 'child-conflict 0 data.label'],
    [[listed(), listed()], fact(), 'duplicate-child-entry 1 data.childId'],
    [[], fact({ descriptor: { ...descriptor, provider: 1 } }), 'invalid-child-fact'],
    [[], fact({ descriptor: { ...descriptor, mode: 'unknown' } }), 'invalid-child-fact'],
  ])('%j and the fact %j are refused', ([rows, child, refusal]) => {
    expect(refusals(rows, [child])).toEqual([`unsupported ${refusal}`])
  })

  describe('give their facts', () => {
    const historical: any = reference.historicalSessionFormatCatalog
    const child = { origin: 'subagent', parentSession: 'p' }
    const described = (data = descriptor) => event('subagent/descriptor', data)
    const factOf = (rows, header: object = child) =>
      childFactOf(restore(historical, headerOf(3, header), numbered(...rows)))

    test('from their own descriptors, not inherited ones', () => {
      const rows = [described({ ...descriptor, label: 'inherited' }), marker(), described()]
      expect(factOf(rows, { ...child, isSeeded: true })).toEqual(fact({ childId: 's1', childCreatedAt: 50 }))
      expect(factOf([])).toEqual(unreadChildFact(headerOf(3)))
    })

    test('from a scan that keeps no events', () => {
      const sink = new ChildFactCollector()
      const rows = numbered(packed('a', 'b'), described())
      const scanned = scan(referenceCatalog(1).sessionFormatCatalog, headerOf(1, child), rows, { ...STRICT, sink })
      expect(sink.finish(scanned).descriptor).toEqual(descriptor)
    })

    test('unless they are no subagent, or their descriptor is invalid', () => {
      expect(refusalFrom(() => factOf([], { parentSession: 'p' })).verdict).toBe('unsupported')
      expect(refusalFrom(() => factOf([described({ ...descriptor, mode: 'x' })])).message).toContain('mode')
    })
  })
})

test("a child's bad label is malformed, and a bad mode is unsupported", () => {
  const faultOf = (members) => {
    const descriptor = { version: 3, provider: 'p', mode: 'continuable', label: 'l', ...members }
    return descriptorFault({ childId: 'c', childCreatedAt: 1, descriptorCount: 1, descriptor })!
  }
  expect([{ label: 1 }, { mode: 'other' }].map((members) => faultOf(members).unsupported)).toEqual([undefined, true])
})

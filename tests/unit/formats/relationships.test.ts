import { describe, expect, test } from 'vitest'
import {
  event,
  inStep,
  message,
  note,
  request,
  stepEnd,
  stepStart,
  text,
  turnEnd,
  turnStart,
  user,
} from '../../support/rows.ts'
import {
  call,
  callBlock,
  codesOf,
  delivery,
  developer,
  marker,
  NOT_STARTED,
  REPAIR_TEXT,
  reply,
  shapesOf,
  withValue,
} from './logs.ts'

type Case = [title: string, rows: any[], ...refusals: string[]]

const opened = [turnStart(), stepStart()]
const secondTurn = [turnStart(2), stepStart(2), reply([], { turn: 2 }), stepEnd(2), turnEnd(2)]
const retry = (data = {}) =>
  event('llm/retry', { ...inStep, retryId: 'r', provider: 'p', policyKey: 'k', retry: 1, ...data })
const retryStarted = (data = {}) => event('llm/retry-started', { ...inStep, retryId: 'r', retry: 1, ...data })
const title = (messageSeqs, kind = 'fallback') => event('session/title', { messageSeqs, source: { kind } })
const run = (commandId: unknown = 'x') => event('command/run', { commandId })
const done = (data = {}) => event('command/done', { commandId: 'x', kind: 'success', ...data })
const compaction = (step, data = {}) => event(`compaction/${step}`, { compactionId: 'k', turn: null, ...data })
const span = (start, end, shadowedSeqs) => ({ shadowedRange: { start, end }, shadowedSeqs })
const prune = (...range: [unknown, unknown, unknown]) => event('compaction/prune', span(...range))
const summary = (data = {}) => compaction('summary', { ...span(0, 0, [0]), ...data })

function check(version, cases: Case[]) {
  test.for(cases)('%s', ([, rows, ...refusals]) => expect(codesOf(version, rows)).toEqual(refusals))
}

function builders(version) {
  const shapes = shapesOf(version)
  const { result, from, dispatchType } = shapes
  const dispatch = (suffix, data = {}) =>
    event(dispatchType + suffix, {
      rootCallId: 'c',
      parentCallId: 'c',
      subCallId: 'c:1',
      name: 'n',
      arguments: { a: [0] },
      ...data,
    })
  return {
    ...shapes,
    dispatchStart: (data = {}) => dispatch('-start', data),
    dispatchEnd: (data = {}) => dispatch('', data),
    repair: (id, wording = REPAIR_TEXT) =>
      result({ error: NOT_STARTED }, { isError: true, content: [text(wording)] }, id),
    titleRequest: (messageSeqs, more = {}) =>
      event('session/title-llm-request', {
        messageSeqs,
        messages: [message({ source: from('dsh-session-title-llm', 'dsh-session-title-llm'), ...more })],
      }),
    checkpoint: (envelope) =>
      user({ source: { ...from('compact', 'compact-checkpoint'), compactionId: 'k' } }, envelope),
  }
}

describe.for([2, 3, 4])('in v%i, each fault is reported once', (version) => {
  const { result, replacing, dispatchStart, dispatchEnd, repair, titleRequest, checkpoint } = builders(version)
  const announced = [...opened, reply([text('x'), callBlock()])]

  describe('turns and steps', () =>
    check(version, [
      ['a log may stop anywhere', [...announced, call()]],
      ['a skipped turn', [turnStart(2), turnEnd(2), turnStart(3), turnEnd(3)], 'turn-out-of-order@0'],
      [
        'a misnumbered start',
        [turnStart('1' as any), stepStart(), stepEnd(), turnEnd(), ...secondTurn],
        'turn-out-of-order@0',
      ],
      ['a missing turn/end', [turnStart(), ...secondTurn], 'turns-overlap@1'],
      ['a missing turn/start', [stepStart(), stepEnd(), turnEnd(), ...secondTurn], 'outside-turn@0'],
      ['a repeated turn/end', [turnStart(), turnEnd(), turnEnd(), ...secondTurn], 'outside-turn@2'],
      ['the end of another turn', [turnStart(), turnEnd(7), ...secondTurn], 'wrong-turn@1'],
      ['a missing step/end', [...opened, turnEnd(), ...secondTurn], 'step-not-closed@2'],
      ['a nested step', [...opened, stepStart(1, 2), stepEnd(1, 2)], 'step-not-closed@2'],
      ['a skipped step', [turnStart(), stepStart(1, 2), stepEnd(1, 2), stepStart(1, 3)], 'step-out-of-order@1'],
      ['a missing step/start', [turnStart(), reply(), reply(), stepEnd(), stepStart(1, 2)], 'outside-step@1'],
      ['a reply before any turn', [reply(), reply(), ...opened], 'outside-step@0'],
      [
        'two misplaced replies',
        [...opened, reply([], { step: 2 }), reply([], { turn: 2 })],
        'wrong-step@2',
        'wrong-turn@3',
      ],
      ['an attempt in another step', [...opened, event('assistant/attempt', { turn: 1, step: 2 })], 'wrong-step@2'],
      ['a request between turns', [request(), event('request/context')], 'outside-turn@0'],
      ['a request with no config', [turnStart(), request({ config: null })], 'invalid-value@1'],
      ['a payload that is no object', [event('turn/end', null)], 'invalid-value@0'],
    ]))

  describe('tool calls', () =>
    check(version, [
      ['an id is free again after its result', [...announced, call(), result(), reply([callBlock()])]],
      ['announced twice', [...announced, reply([callBlock()])], 'tool-call-repeated@3'],
      ['started twice', [...announced, call(), call(), result()], 'tool-call-repeated@4'],
      ['never announced', [...opened, call(), result(), stepEnd()], 'tool-call-unannounced@2'],
      ['a result from nowhere', [...opened, result()], 'tool-call-unannounced@2'],
      ['another name', [...announced, call({ name: 'x' }), result(), stepEnd()], 'tool-call-mismatch@3'],
      ['other arguments', [...announced, call({ arguments: '' })], 'tool-call-mismatch@3'],
      ['no result', [...announced, call(), stepEnd(), turnEnd()], 'tool-call-unresolved@4'],
      ['a result without a start', [...announced, result(), stepEnd()], 'tool-result-unstarted@3'],
      ["DSH's repair", [...announced, repair('interrupted-tool-result-c-3'), stepEnd()]],
      ['a reworded repair', [...announced, repair('interrupted-tool-result-c-3', 'x')], 'tool-result-unstarted@3'],
      [
        'a repair with a padded number',
        [...announced, repair('interrupted-tool-result-c-03')],
        'tool-result-unstarted@3',
      ],
      ['content that is no list', [...opened, reply({})], 'invalid-value@2'],
      ['a block that is null', [...opened, reply([null])], 'invalid-value@2'],
      ['a replacing result between turns', [user(), { ...result(), ...replacing(0) }], 'outside-turn@1'],
    ]))

  describe('dispatches', () =>
    check(version, [
      [
        'a tree',
        [turnStart(), dispatchStart(), dispatchStart({ subCallId: 'c:2', parentCallId: 'c:1' }), dispatchEnd()],
      ],
      [
        'a foreign parent',
        [turnStart(), dispatchStart({ parentCallId: 'x' }), dispatchEnd()],
        'dispatch-outside-root@1',
      ],
      ['a reused id', [turnStart(), dispatchStart(), dispatchEnd(), dispatchStart()], 'dispatch-repeated@3'],
      ['settled twice', [turnStart(), dispatchStart(), dispatchEnd(), dispatchEnd()], 'dispatch-unstarted@3'],
      [
        'other arguments',
        [turnStart(), dispatchStart(), dispatchEnd({ arguments: { a: [1] } })],
        'dispatch-mismatch@2',
      ],
    ]))

  describe('retries', () => {
    const requested = [...opened, request()]
    check(version, [
      [
        'two series',
        [
          ...requested,
          retry(),
          retryStarted(),
          retry({ policyKey: 'j', retryId: 'q' }),
          stepEnd(),
          retry({ retry: 2 }),
        ],
      ],
      ['another step', [...requested, retry({ step: 2 })], 'wrong-step@3'],
      ['another provider', [...requested, retry({ provider: 'x' }), retryStarted()], 'retry-wrong-provider@3'],
      ['a skipped retry', [...requested, retry({ retry: 2 }), retry({ retry: 3 })], 'retry-out-of-order@3'],
      ['a changed id', [...requested, retry(), retry({ retry: 2, retryId: 'q' })], 'retry-id-mismatch@4'],
      ['the id of another series', [...requested, retry(), retry({ policyKey: 'j' })], 'retry-id-mismatch@4'],
      ['never scheduled', [retryStarted()], 'retry-unscheduled@0'],
      ['started twice', [...requested, retry(), retryStarted(), retryStarted()], 'retry-unscheduled@5'],
      ['started in another step', [...requested, retry(), retryStarted({ step: 2 })], 'retry-unscheduled@4'],
    ])
  })

  describe('titles and commands', () =>
    check(version, [
      [
        'sound ones',
        [user(), titleRequest([0]), title([0]), title([], 'user'), run(), done(), done({ sourceEventSeq: 0 })],
      ],
      ['a typed title that cites', [user(), title([0], 'user')], 'title-citation-invalid@1'],
      ['a generated title that does not', [title([])], 'title-citation-invalid@0'],
      ['a title from a plugin message', [user({ source: { kind: 'x' } }), title([0, 0.5])], 'title-citation-invalid@1'],
      ['a title with no source', [event('session/title', { messageSeqs: [] })], 'invalid-value@0'],
      ['citations that are no list', [title({})], 'invalid-value@0'],
      [
        'a request of two blocks',
        [user(), titleRequest([0], { content: [text('a'), text('b')] })],
        'title-request-invalid@1',
      ],
      ['a command run twice', [run(), run()], 'command-repeated@1'],
      ['a command that never ran', [done()], 'command-not-run@0'],
      [
        'a failed command that cites',
        [user(), run(), done({ kind: 'error', sourceEventSeq: 0 })],
        'command-source-invalid@2',
      ],
      ['a command that cites a command', [run(), done({ sourceEventSeq: 0 })], 'command-source-invalid@1'],
    ]))

  describe('compaction and the surface', () => {
    const started = [user(), compaction('start')]
    check(version, [
      ['a whole compaction', [...started, summary(), checkpoint(replacing(0)), compaction('end'), prune(3, 3, [3])]],
      ['a failed one', [...started, compaction('end', { error: 'x' })]],
      [
        'one abandoned by a fork',
        [...started, turnStart(), turnEnd(), event('session/end-seed'), event('session/end-seed')],
      ],
      ['one never ended', [...started, turnStart(), turnEnd(), compaction('start')], 'compaction-not-closed@2'],
      ['one that fails and is never ended', [compaction('start', { turn: 4 }), turnStart()], 'compaction-wrong-turn@0'],
      ['two at once', [...started, compaction('start')], 'compaction-not-closed@2'],
      ['a missing start', [user(), summary(), checkpoint(replacing(0)), compaction('end')], 'compaction-not-open@1'],
      ['a checkpoint alone', [user(), checkpoint(replacing(0))], 'compaction-not-open@1'],
      ['an end in another turn', [...started, summary(), compaction('end', { turn: 1 })], 'compaction-wrong-turn@3'],
      ['two summaries', [...started, summary(), summary()], 'compaction-summary-count@3'],
      ['no summary', [...started, compaction('end')], 'compaction-summary-count@2'],
      [
        'spans follow the surface, not the seqs',
        [
          user(),
          user(),
          user({}, replacing(0)),
          prune(2, 1, [2, 1]),
          user({}, replacing(2, 1)),
          user(),
          prune(4, 5, [4, 5]),
        ],
      ],
      [
        'a span backward',
        [user(), user(), user({}, replacing(1, 0)), user({}, replacing(2, 0)), prune(2, 0, [2])],
        'surface-span-missing@2',
      ],
      ['a span that is hidden', [user(), user({}, replacing(0)), user({}, replacing(0))], 'surface-span-missing@2'],
      [
        'an uncited message',
        [user(), user(), user(), user({}, replacing(0, 2)), prune(3, 3, [3])],
        'surface-sources-incomplete@3',
      ],
      ['a list that is too long', [user(), user(), prune(0, 0, [0, 1])], 'shadowed-span-mismatch@2'],
      ['a list that is too short', [user(), user(), prune(0, 1, [0])], 'shadowed-span-mismatch@2'],
      ['no range', [event('compaction/prune', { shadowedSeqs: [] })], 'invalid-value@0'],
      ['no list', [user(), prune(0, 0, null)], 'invalid-value@1'],
      ['no surfaceOp', [user({}, { surfaceOp: null })], 'invalid-value@0'],
      ['no source', [user({ source: null })], 'invalid-value@0'],
    ])
  })

  test('a delivery marker names another session only where a fork inherited it', () => {
    const foreign = delivery(version, { sessionId: 'parent' })
    const fork = { header: { isSeeded: true, parentSession: 'parent' }, cut: 2 }
    expect(codesOf(version, [note(), foreign, marker(), foreign], fork)).toEqual(['delivery-wrong-session@3'])
    expect(codesOf(version, [note(), foreign, marker()], { ...fork, header: { isSeeded: true } })).toEqual([
      'delivery-wrong-session@1',
    ])
    expect(codesOf(version, [note(), delivery(version), delivery(version - 1, { sessionId: 'x' })])).toEqual([])
  })
})

describe('what v4 checks and earlier formats read as it comes', () => {
  const cases = (version): Case[] => {
    const { dispatchStart, dispatchEnd, replacing, titleRequest } = builders(version)
    return [
      ['the end of no turn', [turnEnd(null as any), turnStart(2)], 'outside-turn@0'],
      ['content that is a string', [...opened, reply('x')], 'invalid-value@2'],
      ['a call with no id', [...opened, reply([callBlock(7)])], 'invalid-value@2'],
      ['a dispatch with an empty id', [turnStart(), dispatchStart({ subCallId: '' })], 'invalid-value@1'],
      [
        'arguments that differ in the sign of zero',
        [turnStart(), dispatchStart(), dispatchEnd({ arguments: { a: [-0] } })],
        'dispatch-mismatch@2',
      ],
      ['a retry with no id', [...opened, request(), retry({ retryId: undefined })], 'invalid-value@3'],
      ['a command with no id', [run(null)], 'invalid-value@0'],
      ['a compaction with no id', [compaction('start', { compactionId: '' })], 'invalid-value@0'],
      ['a title that cites ahead', [title([1]), user()], 'title-citation-invalid@0'],
      ['a seq written as text', [user(), title([['0']])], 'title-citation-invalid@1'],
      ['a message cited twice', [user(), title([0, 0])], 'title-citation-invalid@1'],
      ['a request that cites nothing', [titleRequest([])], 'title-citation-invalid@0'],
      ['a command that cites no seq', [run(), done({ sourceEventSeq: 'x' })], 'invalid-value@1'],
      ['an empty span', [prune(-0, 9, [])], 'shadowed-span-mismatch@0'],
      ['a span from -0', [user(), user({}, replacing(-0, 0, [0]))], 'invalid-value@1'],
    ]
  }
  describe('v2 accepts', () =>
    check(
      2,
      cases(2).map(([name, rows]) => [name, rows]),
    ))
  describe('v4 refuses', () => check(4, cases(4)))
})

describe('tool results differ by format', () => {
  const announced = [...opened, reply([callBlock()])]
  test('only v2 ties the id of a repair to its seq', () => {
    const moved = (version) =>
      codesOf(version, [...announced, builders(version).repair('interrupted-tool-result-c-90')])
    expect([2, 3, 4].map(moved)).toEqual([['tool-result-unstarted@3'], [], []])
  })

  test('v4 takes the result that a fork wrote, in any wording', () => {
    expect(codesOf(4, [...announced, builders(4).repair('forked-tool-result-c-3', 'x'), stepEnd()])).toEqual([])
  })

  test('v4 lets error be any value', () => {
    const withError = (version) =>
      codesOf(version, [...announced, call(), shapesOf(version).result({ error: null }, { isError: true })])
    expect([2, 3, 4].map(withError)).toEqual([['invalid-value@4'], ['invalid-value@4'], []])
  })

  test.for([2, 3])('v%i needs the source of a repair', (version) => {
    const repair = withValue(builders(version).repair('x'), 'data.message.source', undefined)
    expect(codesOf(version, [...announced, repair])).toEqual(['invalid-value@3'])
  })
})

describe.for([3, 4])('the system head in v%i', (version) => {
  const { system, replacing } = shapesOf(version)
  const headed = [...opened, system()]
  check(version, [
    [
      'may be replaced, and later system messages hidden',
      [...headed, system(replacing(2)), system(), user({}, replacing(4))],
    ],
    ['must come first', [user(), ...opened, system(), system()], 'system-head-missing@3'],
    ['is hidden by no other message', [...headed, user({}, replacing(2))], 'system-head-shadowed@3'],
    ['is replaced alone', [...headed, user(), system(replacing(2, 3)), system(replacing(4))], 'system-head-shadowed@4'],
    ['is not compacted', [...headed, prune(2, 2, [2])], 'system-head-shadowed@3'],
    ['lies in a step', [turnStart(), system(), system()], 'outside-step@1'],
    ['names its step', [...opened, system(undefined, { step: 2 })], 'wrong-step@2'],
    ['names its turn', [...opened, system(undefined, { turn: 2 })], 'wrong-turn@2'],
  ])
})

describe('a tool that a developer message adds', () => {
  const tool = { name: 't', description: '', parameters: {} }
  const adding = (tools, headerSeq = 2) => [
    ...opened,
    request({ tools }),
    request(),
    developer([{ type: 'tool-addition', toolName: 't' }], { headerSeq }),
  ]
  check(4, [
    ['is defined in the header it cites', [...adding([null, tool]), developer()]],
    ['needs a header', adding([tool], 1), 'tool-addition-undefined@4'],
    ['needs that header', adding([tool], 3), 'tool-addition-undefined@4'],
    ['needs one definition', adding([tool, tool]), 'tool-addition-undefined@4'],
    ['needs a full definition', adding([{ name: 't', description: '' }]), 'tool-addition-undefined@4'],
  ])
})

import { describe, expect, test } from 'vitest'
import { GOING_ON_CODES } from '../../../src/formats/going-on/codes.ts'
import { Obstacles, pluginOf } from '../../../src/formats/going-on/obstacles.ts'
import { MOST_FAULTS } from '../../../src/formats/kernel/quota.ts'
import { Surface } from '../../../src/formats/log-rules/relationships/surface.ts'
import { referenceCatalog } from '../../../src/formats/reference.ts'
import {
  call,
  FAULTS,
  opening,
  over,
  queue,
  queued,
  reply,
  result,
  said,
  SOUND,
  started,
  toolUse,
} from '../../support/going-on.ts'
import { nextTurnAfter, outlookOf } from '../../support/outlook.ts'
import {
  append,
  event,
  headerOf,
  inStep,
  message,
  numbered,
  refusalFrom,
  request,
  restore,
  stepEnd,
  stepStart,
  text,
  toolResult,
  turnStart,
} from '../../support/rows.ts'

const catalogAt = (version) => referenceCatalog(version).sessionFormatCatalog

function outlook(rows, version = 4, more: object = { cwd: '/srv' }, inheritedEventCount = 0) {
  const { type: _, ...header } = headerOf(version, more)
  return outlookOf({ header, inheritedEventCount, events: numbered(...rows) }, catalogAt(version))!
}

const found = (...args: Parameters<typeof outlook>) => outlook(...args).obstacles.map(({ code, seq }) => [code, seq])

/** Restores from the start, which the rules themselves do not. */
function refusalAfterTurn(rows) {
  return refusalFrom(() =>
    restore(catalogAt(4), headerOf(4), [...numbered(...rows), ...nextTurnAfter(numbered(...rows))]),
  )
}

const RUINS_THE_LOG = ['message-before-head', 'queued-message-invalid', 'next-turn-refused']

test.each(FAULTS)('%s is laid to the event that caused it', (_, rows, code, seq) => {
  // A second message with that id would be shown, too.
  const alsoShown = code === 'inbox-id-repeated' ? [['message-id-repeated', seq]] : []
  expect(found(rows)).toEqual([[code, seq], ...alsoShown])
  expect(refusalAfterTurn(rows) !== undefined).toBe(RUINS_THE_LOG.includes(code))
})

test.each(SOUND)('a session with %s takes the next turn', (_, rows) => {
  expect(found(rows)).toEqual([])
  expect(refusalAfterTurn(rows)).toBeUndefined()
})

test('every code has a case', () => {
  const elsewhere = ['content-needs-v4', 'cwd-missing', 'descriptor-inherited']
  expect(new Set([...FAULTS.map(([, , code]) => code), ...elsewhere])).toEqual(new Set(Object.keys(GOING_ON_CODES)))
})

test('the next turn closes the open one, and takes the steps queue before the turns queue', () => {
  const waiting = [queue([queued('later')], { target: 'next-turn' }), queue([queued('sooner')])]
  const nextTurn = nextTurnAfter(numbered(...opening, reply('a', [call('c'), call('d')]), started('d'), ...waiting))
  expect(nextTurn.slice(0, 5)).toMatchObject([
    { seq: 8, data: { error: { code: 'TOOL_NOT_STARTED' }, message: { id: 'interrupted-tool-result-c-8' } } },
    { sourceEventSeqs: [5], data: { error: { code: 'TOOL_OUTCOME_UNKNOWN' } } },
    { type: 'step/end' },
    { type: 'turn/end', data: { turn: 1, reason: { kind: 'interrupted' } } },
    { type: 'session/end-seed' },
  ])
  const taken = nextTurn.filter(({ type }) => type === 'user/message').map(({ data }) => data.id)
  expect(taken.slice(0, 2)).toEqual(['sooner', 'later'])
})

test('a splice that does not fit hides no later one, and causes none', () => {
  const rows = [queue([queued('m')], { start: 5 }), queue([], { removedCount: 1 }), queue([], { removedCount: 1 })]
  expect(found(rows)).toEqual([
    ['inbox-splice-invalid', 0],
    ['inbox-splice-invalid', 2],
  ])
})

test.each([
  ['a later one hides it', [said('n', undefined, over(7))], 7],
  ['a later one stands beside it', [said('n', [], over(3))], 7],
])('the replacement that parted a call from its result is blamed when %s', (_, later, seq) => {
  const [obstacle] = outlook([...opening, ...toolUse, said('m', undefined, over(4)), ...later]).obstacles
  expect(obstacle).toMatchObject({ seq, grade: 'route', keyPath: ['surfaceOp'] })
})

test('of two replacements that each hid a result, the later is blamed, with its plugin', () => {
  const calls = [
    reply('a', [call('c'), call('d')]),
    started('c'),
    started('d'),
    result('r'),
    result('s', [], append, 'd'),
  ]
  const { obstacles } = outlook([...opening, ...calls, said('m', undefined, over(8)), said('n', undefined, over(7))])
  expect(obstacles).toMatchObject([{ code: 'visible-call-without-result', seq: 10, plugin: 'demo' }])
})

test('a session with events needs a cwd, unless its parent resumes it', () => {
  expect(found([queue([], { start: 1 })], 4, {})).toEqual([
    ['cwd-missing', undefined],
    ['inbox-splice-invalid', 0],
  ])
  expect(found([turnStart()], 4, { origin: 'subagent' })).toEqual([])
  expect(found([], 4, {})).toEqual([])
})

test('a subagent needs a descriptor after its seed', () => {
  const descriptor = event('subagent/descriptor', { version: 3, mode: 'one-shot', provider: 'fork' })
  const seed = [descriptor, event('session/end-seed', { inherited: true })]
  const child = { origin: 'subagent', parentSession: 'p', isSeeded: true }
  expect(found(seed, 4, child, 1)).toEqual([['descriptor-inherited', 0]])
  expect(found([...seed, descriptor], 4, child, 1)).toEqual([])
})

test('the preset is the last that was selected, or else that of the header', () => {
  const selected = event('agent-preset/selected', { agentPreset: 'later' })
  expect([[], [selected]].map((rows) => outlook(rows, 4, { agentPreset: 'first' }).preset)).toEqual(['first', 'later'])
})

describe('at v3', () => {
  const head = event(
    'system/message',
    { ...inStep, message: message({ id: 'head', role: 'system', source: { kind: 'plugin', plugin: 'prompt' } }) },
    append,
  )
  const begun = [turnStart(), stepStart(), head, said('q')]
  const answered = (content) => [...begun, reply('a', [call()]), started(), toolResult({}, { content })]
  /** A provider of v3 opens a log of its own format without the format's rules. */
  function opened(rows) {
    const { parts, ...catalog } = catalogAt(3)
    const layers = parts.restoreCurrent.layers!.slice(1)
    const lenient: any = { ...catalog, parts: { restoreCurrent: { layers } } }
    const artifact = { header: { ...headerOf(3), cwd: '/srv' }, inheritedEventCount: 0, events: numbered(...rows) }
    return outlookOf(artifact, lenient)!.obstacles.map(({ code, seq }) => [code, seq])
  }

  test('a first message that is no system message goes on, and is warned of', () => {
    expect(outlook([said('m')], 3).obstacles).toMatchObject([{ code: 'message-before-head', grade: 'likely' }])
  })

  test('results are read inside their wrapper, and an open call gets one', () => {
    expect(found(answered([text('ok')]), 3)).toEqual([])
    expect(found([...begun, reply('a', [call()])], 3)).toEqual([])
    expect(found(answered([{ type: 'chart' }]), 3)).toEqual([['content-not-sendable', 6]])
    expect(found(answered([{ type: 'text' }]), 3)).toEqual([['block-incomplete', 6]])
  })

  test('the adapter is stricter', () => {
    expect(found([...begun, said('m', [call()])], 3)).toEqual([['content-needs-v4', 4]])
    expect(found([...begun, reply('a', [call('c', { arguments: '[]' })])], 3)).toEqual([['content-needs-v4', 4]])
  })

  test('only null for the tools stops a request, and a developer message is no message', () => {
    const opaque = event('developer/message', {}, { ignorable: true })
    expect(opened([...begun, request({ tools: 1 }), opaque])).toEqual([])
    expect(opened([...begun, request({ tools: null })])).toEqual([['request-tools-invalid', 4]])
  })

  test('what v4 refuses to open is found in the request or the inbox', () => {
    expect(opened([...begun, reply('a', [call()]), stepEnd()])).toEqual([['visible-call-without-result', 4]])
    expect(opened([...begun, toolResult(), started()])).toEqual([['visible-result-without-call', 4]])
    expect(opened([queue([null])])).toEqual([['inbox-splice-invalid', 0]])
    expect(opened([queue(['m'])])).toContainEqual(['queued-message-invalid', 0])
    expect(opened([queue(['m']), queue([], { removedCount: 1 })])).toEqual([])
    expect(opened([queue('m')])).toEqual([['inbox-splice-invalid', 0]])
    expect(opened([...begun, reply('a', [call('')])])).toContainEqual(['next-turn-refused', 4])
  })
})

test('nothing is said of a format whose agent loop is not known, and a log that does not restore is refused', () => {
  expect(outlook([], 2)).toBeUndefined()
  expect(refusalFrom(() => outlook([stepStart()]))?.code).toBe('outside-turn')
})

test.each([
  [{ kind: 'plugin', plugin: 'demo' }, 'demo'],
  [{ kind: 'plugin:demo' }, 'demo'],
  [{ kind: 'demo' }, 'demo'],
  [{ kind: 'compact-checkpoint' }, undefined],
  [{ kind: 'plugin:' }, undefined],
  [{ kind: 'some private words' }, undefined],
])('the plugin behind %j is %s', (source, name) => {
  expect(pluginOf(source)).toBe(name)
})

test('a span whose ends only look like seqs hides no message', () => {
  const surface = new Surface<string>()
  surface.append(0, 'first')
  expect([surface.contentsOf(0, 0), surface.contentsOf('0', '0'), surface.contentOf('length')]).toEqual([
    ['first'],
    [],
    undefined,
  ])
})

test('a flood of one fault leaves room for another', () => {
  const obstacles = new Obstacles()
  obstacles.add({ code: 'cwd-missing', message: '' }, {})
  for (let seq = 0; seq <= MOST_FAULTS; seq++) obstacles.add({ code: 'usage-invalid', message: '' }, { seq })
  obstacles.add({ code: 'todos-invalid', message: '' }, { seq: MOST_FAULTS })
  expect(obstacles.inLogOrder()).toHaveLength(MOST_FAULTS + 2)
})

import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { referenceCatalog } from '../../../src/formats/reference.ts'
import { adoptionFault } from '../../../src/formats/session-rules/adoption.ts'
import { streamReplayFault } from '../../../src/formats/session-rules/stream-replay.ts'
import { sessions } from '../../../src/generators/index.ts'
import {
  event,
  inStep,
  note,
  numbered,
  request,
  restore,
  stepStart,
  text,
  turnStart,
  user,
} from '../../support/rows.ts'
import { callBlock, codesOf, developer, refusalsOf, reply, shapesOf, withValue } from './logs.ts'

const SESSION = { layer: 1 }
const known = referenceCatalog(4).sessionFormatCatalog.parts.eventTypes!
const adopted = (row, version) => adoptionFault(numbered(note(), row)[1], version, known, {})

describe.for([3, 4])('the Session of v%i', (version) => {
  const { system, result, replacing } = shapesOf(version)
  const keyPaths = (row) => refusalsOf(version, [note(), row], SESSION).map(({ keyPath }) => keyPath.join('.'))

  test.for<[any, string]>([
    [user({ id: '' }), 'data.id'],
    [user({ role: 'system' }), 'data.role'],
    [user({}, { surfaceOp: 'append', sourceEventSeqs: [] }), 'sourceEventSeqs'],
    [withValue(system(), 'data.message.source.kind', 'user'), 'data.message.source.kind'],
    [withValue(reply(), 'data.message.source.model', ''), 'data.message.source.model'],
    [
      withValue(result(), 'data.message.source.callId', 'other'),
      version === 3 ? 'data.message.content' : 'data.message.toolCallId',
    ],
    [result({ error: {} }), 'data.error'],
    [request({ system: '' }), 'data.header.system'],
    [request({ tools: [] }), 'data.header.tools'],
    [{ ...note(), surfaceOp: 'append', ignorable: true }, 'surfaceOp'],
  ])('and adoption refuse %j', ([row, keyPath]) => {
    expect(keyPaths(row)).toEqual([keyPath])
    expect(adopted(row, version)?.keyPath?.join('.')).toBe(keyPath)
  })

  test.for<[any, string]>([
    [request({ config: { provider: 'p' } }), 'data.header.config.model'],
    [request({ adapterDefaults: { maxTokens: true } }), 'data.header.adapterDefaults'],
    [withValue(request(), 'data.reason', 'other'), 'data.reason'],
    [event('assistant/attempt', inStep), 'data.stream'],
  ])('refuses %j, which adoption takes', ([row, keyPath]) => {
    expect(keyPaths(row)).toEqual([keyPath])
    expect(adopted(row, version)).toBeUndefined()
  })

  test('checks no vocabulary or nesting', () => {
    const opaque = event('acme/x', null, { ignorable: true, surfaceOp: 1 })
    expect(codesOf(version, [event('acme/x'), opaque, result(), reply(), request(), system()], SESSION)).toEqual([])
    expect(codesOf(version, [{ ...note(), seq: -0 }], SESSION)).toEqual(['invalid-value@0'])
  })

  test('lets a tool result replace one other, and change only its output', () => {
    const rewrite = (data, envelope = replacing(0)) =>
      codesOf(
        version,
        [result({ meta: { a: [1], b: 2 } }), user(), { ...result(data, { content: [text('short')] }), ...envelope }],
        SESSION,
      )
    expect(rewrite({ meta: { b: 2, a: [1] } })).toEqual([])
    expect(rewrite({ meta: { b: 2, a: [] } })).toEqual(['tool-result-rewrite@2'])
    expect(rewrite({ meta: { b: 2, a: [1] } }, replacing(0, 1))).toEqual(['tool-result-rewrite@2'])
    expect(rewrite({}, replacing(1))).toEqual(['tool-result-rewrite@2'])
  })

  test('guards the first system message and the surface by itself', () => {
    expect(codesOf(version, [system(), system(replacing(0)), system(), user({}, replacing(2))], SESSION)).toEqual([])
    expect(codesOf(version, [system(), user({}, replacing(0))], SESSION)).toEqual(['system-head-shadowed@1'])
    expect(codesOf(version, [note(), user({}, replacing(0))], SESSION)).toEqual(['surface-span-missing@1'])
  })

  test('offloads each visible image once', () => {
    const images = [text('x'), { type: 'image' }, { type: 'image', offloaded: true }, { type: 'image' }]
    const offload = (seq, ...imageIndexes) => event('image/offload', { targets: [{ seq, imageIndexes }] })
    const codes = (...rows) =>
      codesOf(version, [user({ content: images }), result({}, { content: images }), reply(images), ...rows], SESSION)
    expect(codes(offload(0, 0), offload(0, 2), offload(1, 0, 2))).toEqual([])
    expect(codes(offload(0, 0), offload(0, 0))).toEqual(['image-offload-target@4'])
    expect(codes(offload(0, 1), offload(0, 3), offload(2, 0))).toEqual(
      [3, 4, 5].map((seq) => `image-offload-target@${seq}`),
    )
    expect(codes(offload(0, 2, 0), offload(0))).toEqual(['invalid-value@3', 'invalid-value@4'])
  })

  test('offloads no image of a message with a null block', () => {
    const offload = event('image/offload', { targets: [{ seq: 0, imageIndexes: [0] }] })
    const codes = (block) => codesOf(version, [result({}, { content: [{ type: 'image' }, block] }), offload], SESSION)
    expect([codes(7), codes(null)]).toEqual([[], ['image-offload-target@1']])
  })
})

test('only the Session refuses a null among the blocks or the tools of an addition', () => {
  const tool = { name: 't', description: '', parameters: {} }
  const codes = (block, otherTool) => {
    const addition = developer([{ type: 'tool-addition', toolName: 't' }, block], { headerSeq: 2 })
    const rows = [turnStart(), stepStart(), request({ tools: [tool, otherTool] }), addition]
    return [codesOf(4, rows), codesOf(4, rows, SESSION)]
  }
  expect(codes(7, 7)).toEqual([[], []])
  expect(codes(null, 7)).toEqual([[], ['invalid-value@3']])
  expect(codes(7, null)).toEqual([[], ['tool-addition-undefined@3']])
})

test('only the Session of v4 keeps tool changes to developer messages', () => {
  const content = [{ type: 'tool-removal', toolName: 't' }]
  expect([3, 4].map((version) => codesOf(version, [user({ content })], SESSION))).toEqual([[], ['invalid-value@0']])
  expect(codesOf(4, [developer(content)], SESSION)).toEqual([])
})

test.for([1, 4, 5])('adoption at v%i calls an unknown type and the fallback reason unsupported', (version) => {
  expect(adopted(event('acme/x'), version)).toMatchObject({ code: 'unknown-event-type', unsupported: true })
  expect(adopted(withValue(request(), 'data.reason', 'fallback'), version)).toMatchObject({ unsupported: true })
  expect(adopted(event('acme/x', null, { ignorable: true }), version)).toBeUndefined()
})

describe('stream replay', () => {
  const raw = (chunk) => ({ type: 'chunk', time: 1, chunk })
  const texts = (more = {}) => ({ type: 'text-chunks', time0: 1, index: 0, dt: [-1], texts: ['a', 'b'], ...more })
  const args = (more = {}) => ({ type: 'tool-call-chunks', time0: 1, index: 1, dt: [], id: 'c', args: ['{'], ...more })
  const finish = (kind, replayState?) => raw({ type: 'finish', reason: { kind }, replayState })
  const both = [texts(), args({ name: 'read' }), args({ args: ['}'] })]
  const replay = (stream, content, data = {}, replayState?) => {
    const fault = streamReplayFault(
      withValue(reply(content, { stream, ...data }), 'data.message.source.replayState', replayState),
    )
    return fault && `${fault.code} ${fault.keyPath!.join('.')}`
  }

  test('accepts every generated session', () => {
    const catalog = referenceCatalog(4).createSessionFormatCatalogWithChildren([])
    const events = fc
      .sample(sessions(0), { seed: 5, numRuns: 30 })
      .flatMap(({ header, rows }) => restore(catalog, header, rows).events)
    expect(events.filter(({ type }) => type === 'assistant/message').length).toBeGreaterThan(10)
    expect(events.map(streamReplayFault).filter(Boolean)).toEqual([])
  })

  test('assembles blocks from deltas, unless a block-end gives them', () => {
    const closed = [raw({ type: 'block-end', index: 0, block: text('whole') }), raw({ type: 'text-delta', index: 0 })]
    const unnamed = [raw({ type: 'tool-call-delta', index: 4, argumentsDelta: '' })]
    expect(replay(both, [text('ab'), callBlock()])).toBeUndefined()
    expect(replay([texts(), ...closed], [text('whole')])).toBeUndefined()
    expect(replay(unnamed, [{ type: 'tool-call', id: 'call-4', name: '', arguments: '' }])).toBeUndefined()
    expect(replay([], [text('anything')])).toBeUndefined()
    expect(replay(both, [text('ab')])).toBe('stream-disagrees data.message.content')
    expect(replay([raw({ type: 'block-start', index: 0, blockType: 'image' })], [], { interrupted: true })).toBe(
      'invalid-stream data.stream',
    )
  })

  test('keeps of an interrupted reply the text and reasoning that are not blank', () => {
    const stream = [...both, texts({ index: 2, texts: [' ', '\n'] }), texts({ index: 3, type: 'reasoning-chunks' })]
    expect(replay(stream, [text('ab'), { type: 'reasoning', text: 'ab' }], { interrupted: true })).toBeUndefined()
  })

  test('compares usage and replay state, which loses the calls that max-tokens cut off', () => {
    const state = { response: 1, blocks: ['text', 'call'] }
    const content = [text('ab'), callBlock()]
    expect(replay([...both, raw({ type: 'usage', usage: { n: 1 } })], content)).toBe('stream-disagrees data.usage')
    expect(replay([...both, finish('stop', state)], content, {}, state)).toBeUndefined()
    expect(replay([...both, finish('stop', state)], content)).toBe('stream-disagrees data.message.source.replayState')
    expect(
      replay([...both, finish('max-tokens', state)], [text('ab')], {}, { response: 1, blocks: ['text'] }),
    ).toBeUndefined()
    expect(replay([texts(), finish('stop', state)], [text('ab')])).toBeUndefined()
  })

  test.for([
    null,
    texts({ extra: 1 }),
    texts({ dt: [] }),
    texts({ texts: ['a', 1] }),
    texts({ time0: Number.MIN_SAFE_INTEGER }),
    args({ name: '' }),
    { ...raw({ type: 'usage' }), time: 0.5 },
    raw({ type: 'other' }),
    raw({ type: 'block-end', index: 0 }),
  ])('refuses the record %j, in an attempt too', (record) => {
    expect(streamReplayFault(event('assistant/attempt', { stream: [texts(), record] }))?.keyPath).toEqual([
      'data',
      'stream',
      1,
    ])
  })

  test('refuses a stream that is no list', () => expect(replay(null, [])).toBe('invalid-stream data.stream'))
})

import { describe, expect, test } from 'vitest'
import { referenceCatalog } from '../../../src/formats/reference.ts'
import {
  collect,
  event,
  headerOf,
  message,
  note,
  numbered,
  RECOVERABLE,
  refusalFrom,
  request,
  restore,
  stepStart,
  text,
  toolResult,
  turnStart,
  user,
} from '../../support/rows.ts'
import { codesOf, delivery, developer, marker, NOT_STARTED, refusalsOf, reply, shapesOf, withValue } from './logs.ts'

const catalog = referenceCatalog(4).sessionFormatCatalog
const { system, result, replacing } = shapesOf(4)
const CODEC_ONLY = { ...RECOVERABLE, validation: 'transformed' }
const wrapper = { type: 'tool-result' }
const addition = { type: 'tool-addition', toolName: 't' }
const streaming = (chunk) => reply([], { stream: [{ type: 'text-chunks' }, { type: 'chunk', chunk }] })
const systemWith = (block) => withValue(system(), 'data.message.content', [block])
const image = { attachmentId: 'i', mediaType: 'image/png', bytes: 0, width: 1, height: 1 }
const forked = (id, more = {}) => ({
  ...result({ error: NOT_STARTED }, { isError: true, content: [text('x')] }, `forked-tool-result-${id}`),
  ...more,
})

/** The row comes second, after one that starts a tail which recovery would drop. */
function inDroppedTail(row) {
  const refusal = refusalFrom(() => restore(catalog, headerOf(4), [null, numbered(note(), row)[1]], CODEC_ONLY))
  return refusal && `${refusal.verdict} ${refusal.code} ${refusal.keyPath.join('.')}`
}

describe('row admission, which recovery never excuses', () => {
  test.for<[any, string]>([
    [user({ source: { kind: 'plugin' } }), 'retired-plugin-source data.source.kind'],
    [
      event('agent/inbox/spliced', { inserted: [7, message({ source: { kind: 'plugin' } })] }),
      'retired-plugin-source data.inserted.1.source.kind',
    ],
    [request({ system: '' }), 'retired-header-system data.header.system'],
    [event('request/header', {}), 'missing-member data.header'],
    [request({ tools: [null, { deferLoading: false }] }), 'invalid-value data.header.tools.1.deferLoading'],
    [toolResult(), 'retired-result-wrapper data.message.content.0.type'],
    [event('tool/ptc-dispatch', { content: [wrapper] }), 'retired-result-wrapper data.content.0.type'],
    [
      event('team/message/queued', { message: { content: [wrapper] } }),
      'retired-result-wrapper data.message.content.0.type',
    ],
    [
      event('compaction/summary', { summary: [], rawOutput: [wrapper] }),
      'retired-result-wrapper data.rawOutput.0.type',
    ],
    [streaming({ type: 'block-end', block: wrapper }), 'retired-result-wrapper data.stream.1.chunk.block.type'],
    [
      streaming({ type: 'block-start', blockType: 'tool-removal' }),
      'misplaced-developer-content data.stream.1.chunk.blockType',
    ],
    [user({ role: 'developer' }), 'misplaced-developer-content data.role'],
    [reply([addition]), 'misplaced-developer-content data.message.content.0.type'],
    [developer([], { step: 0 }), 'invalid-value data.step'],
    [developer([addition]), 'missing-member data.headerSeq'],
    [developer([], { headerSeq: 0 }), 'unexpected-member data.headerSeq'],
    [developer([{ ...addition, tool: {} }], { headerSeq: 0 }), 'unexpected-member data.message.content.0.tool'],
    [systemWith({ type: 'text' }), 'missing-member data.message.content.0.text'],
    [
      systemWith({ type: 'image', attachment: { ...image, width: 0 } }),
      'invalid-value data.message.content.0.attachment.width',
    ],
    [result({}, { toolCallId: 'other' }), 'inconsistent-members data.message.toolCallId'],
    [result({}, { isError: 1 }), 'invalid-value data.message.isError'],
    [result({ error: null }), 'error-on-successful-result data.error'],
    [forked('c-0'), 'invalid-fork-result data.message.id'],
    [forked('other-1'), 'invalid-fork-result data.message.id'],
    [forked('c-0', replacing(0, 0, [[0, 0]])), 'invalid-fork-result data.message.id'],
    [withValue(forked('c-1'), 'data.message.content', []), 'invalid-fork-result data'],
  ])('refuses %j', ([row, refusal]) => {
    expect(inDroppedTail(row)).toBe(`malformed ${refusal}`)
    expect(refusalFrom(() => catalog.encodeCurrentEvent(numbered(note(), row)[1]))).toBeDefined()
  })

  test.for([
    user({ source: null, content: 7 }),
    user({ content: [{ type: 'x', content: [wrapper] }] }),
    event('tool/ptc-dispatch', { content: [addition] }),
    event('tool/code-dispatch', {}, { ignorable: true }),
    systemWith({ type: 'file' }),
    systemWith({ type: 'image', attachment: { ...image, extra: 1 } }),
    forked('c-1'),
    forked('c-0', replacing(0)),
  ])('lets %j through', (row) => expect(inDroppedTail(row)).toBeUndefined())

  test('calls the old dispatch types unsupported', () => {
    expect(inDroppedTail(event('tool/code-dispatch'))).toBe('unsupported retired-event-type type')
  })

  test('leaves an ignorable developer message to the encoder and the whole-log rules', () => {
    const row = { ...withValue(developer(), 'data.message.source.kind', 'plugin'), ignorable: true }
    expect(inDroppedTail(row)).toBeUndefined()
    expect(refusalFrom(() => catalog.encodeCurrentEvent(row)).code).toBe('retired-plugin-source')
    expect(codesOf(4, [turnStart(), stepStart(), row])).toEqual(['retired-plugin-source@2'])
  })
})

const entry = (data = {}) =>
  event('subagent/catalog', { version: 0, childId: 'k', childCreatedAt: 1, mode: 'one-shot', ...data })

describe('payloads in a whole log', () => {
  test.for<[any, string]>([
    [user({ source: { kind: '' } }), 'data.source.kind'],
    [event('agent/inbox/spliced'), 'data.inserted'],
    [event('agent/inbox/spliced', { inserted: [null] }), 'data.inserted.0'],
    [delivery(-1), 'data.sessionFormatVersion'],
    [delivery(4, { throughSeq: 1 }), 'data.throughSeq'],
    [event('subagent/catalog', null), 'data.version'],
    [entry({ childId: 7 }), 'data.childId'],
    [entry({ mode: 'unknown' }), 'data.mode'],
    [entry({ mode: 'continuable' }), 'data.label'],
    [entry({ label: null }), 'data.label'],
    [entry({ childCreatedAt: -1 }), 'data.childCreatedAt'],
  ])('refuses %j', ([row, keyPath]) => {
    expect(refusalsOf(4, [note(), row]).map((refusal) => refusal.keyPath.join('.'))).toEqual([keyPath])
  })

  test('leaves open those that no rule names', () => {
    expect(
      codesOf(4, [event('todo/write', null), event('agent/inbox/spliced', 7), delivery(5, { throughSeq: 9 })]),
    ).toEqual([])
  })

  test("lists a child once among the session's own entries, and does not judge inherited ones", () => {
    const rows = [entry(), entry(), entry({ version: 9 }), marker(), entry(), entry({ version: 1, mode: 'unknown' })]
    expect(codesOf(4, rows, { header: { isSeeded: true }, cut: 3 })).toEqual(['duplicate-child-entry@5'])
  })
})

describe('what later releases accept', () => {
  const named = (childId, name) => entry({ version: 3, mode: 'external', childId, name })
  const refusals = (target, header, rows) => {
    const run = () => collect(referenceCatalog(target).sessionFormatCatalog, headerOf(4, header), numbered(...rows))
    const atHeader = refusalFrom(run)
    return atHeader ? [atHeader] : run()
  }

  test.for<[string, string, string, object, any[]]>([
    ['a job', '0.2.1-alpha.2', '0.2.1-alpha.3', {}, [event('job/settled')]],
    ['an external child', '0.2.1-rc.1', '0.2.1-rc.2', {}, [entry({ version: 2, mode: 'external' })]],
    ['a named child', '0.2.1', '0.2.2-rc.2', {}, [named('k', 'scout')]],
    ['a decision', '0.2.2-rc.10', '0.2.3-alpha.1', {}, [event('action-cards/decision')]],
    ['a side session', '0.2.3', 'latest', { origin: 'side' }, []],
    [
      'an inherited delivery with no parent',
      '0.2.2',
      '0.2.3-alpha.2',
      { isSeeded: true },
      [note(), delivery(4, { sessionId: 'x' }), marker()],
    ],
  ])('%s is refused up to %s, with a hint that names %s', ([, last, first, header, rows]) => {
    for (const target of [first, 'latest']) expect(refusals(target, header, rows)).toEqual([])
    for (const target of [4, '0.1.7-alpha.1', last]) {
      expect(refusals(target, header, rows)).toMatchObject([{ hint: expect.stringContaining(`--target ${first}`) }])
    }
  })

  const active = { name: 'a', state: 'active', order: 1, contentIndex: 0 }
  const retired = { name: 'b', state: 'retired' }
  test.for<[object, boolean, string?]>([
    [{}, true],
    [{ complete: true, reset: true, sections: [active, { ...retired, order: 'x', noticeIndex: [1] }] }, true],
    [{ complete: false }, false],
    [{ reset: true }, false],
    [{ sections: {} }, false],
    [{ sections: [] }, false, 'reasoning'],
    [{ sections: [null] }, false],
    [{ sections: [retired, retired] }, false],
    [{ sections: [{ ...active, state: 'gone' }] }, false],
    [{ sections: [{ ...active, order: '1' }] }, false],
    [{ sections: [{ ...active, contentIndex: 2 }] }, false],
    [{ sections: [{ ...retired, contentIndex: 0 }] }, false],
    [{ sections: [{ ...active, noticeIndex: [0] }] }, false],
  ])('the sections of %j are sound: %s', ([members, isSound, type = 'text']) => {
    const content = [0, 1].map(() => ({ type, text: 'x' }))
    const message = { id: 'm', role: 'system', content, source: { kind: 'system-prompt', ...members } }
    const rows = [{ ...event('system/message'), data: { turn: 1, step: 1, message }, surfaceOp: 'append' }]
    const isRefused = (target) => refusals(target, {}, rows).some(({ hint }) => hint?.includes('checks the sections'))
    expect(['0.2.2', '0.2.3-alpha.1', 'latest'].map(isRefused)).toEqual([false, !isSound, !isSound])
  })

  test.for<[string, object, any[]]>([
    ['an unknown type', {}, [event('job/other')]],
    ['a type that was only ever a draft', {}, [event('agent/retry')]],
    ['a reserved name', {}, [named('k', 'lead')]],
    ['another origin', { origin: 'other' }, []],
    ['an own delivery to another session', {}, [note(), delivery(4, { sessionId: 'x' })]],
  ])('%s is refused by both, with no such hint', ([, header, rows]) => {
    for (const target of [4, 'latest']) {
      expect(refusals(target, header, rows)).toMatchObject([{ hint: expect.not.stringContaining('--target') }])
    }
  })

  test('a header alone is read by the same rules', () => {
    const status = (target) =>
      referenceCatalog(target).sessionFormatCatalog.readHeader(headerOf(4, { origin: 'side' })).status
    expect([4, 'latest'].map(status)).toEqual(['malformed', 'current'])
  })

  test('two children may not share a name', () => {
    expect(codesOf('latest', [named('a', 'scout'), named('b', 'scout')])).toEqual(['duplicate-child-entry@1'])
  })
})

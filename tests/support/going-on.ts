// Small v4 sessions that open, each with one reason why DSH cannot, or may not, go on with it.

import { join } from 'node:path'
import { glob } from 'tinyglobby'
import { GOING_ON_CODES } from '../../src/formats/going-on/codes.ts'
import { checkSession } from '../../src/index.ts'
import { loadFixture } from '../../src/jobs/gate/fixtures/read.ts'
import { append, event, inStep, message, request, stepEnd, stepStart, text, turnEnd, turnStart } from './rows.ts'

export const plugin = { kind: 'plugin:demo' }
export const call = (id = 'c', more = {}) => ({ type: 'tool-call', id, name: 'read', arguments: '{}', ...more })
export const over = (startSeq, endSeq = startSeq) => ({
  surfaceOp: { op: 'replace', startSeq, endSeq },
  sourceEventSeqs: Array.from({ length: endSeq - startSeq + 1 }, (_, index) => startSeq + index),
})

export const said = (id, content: unknown = [text('hi')], envelope: object = append) =>
  event('user/message', message({ id, content, source: plugin }), envelope)

const spoken =
  (role, source) =>
  (id, content: unknown = [text('hi')], data = {}, envelope: object = append) =>
    event(`${role}/message`, { ...inStep, message: { id, role, content, source }, ...data }, envelope)

export const system = spoken('system', { kind: 'system-prompt' })
export const developer = spoken('developer', plugin)
export const reply = (id, content?: unknown, data = {}, envelope?: object) =>
  spoken('assistant', { kind: 'model', provider: 'p', model: 'm' })(id, content, { stream: [], ...data }, envelope)

export const started = (callId = 'c') => event('tool/call', { ...inStep, callId, name: 'read', arguments: '{}' })
export const result = (id, content: unknown = [text('ok')], envelope: object = append, callId = 'c') =>
  event(
    'tool/result',
    { ...inStep, message: { id, role: 'tool', toolCallId: callId, content, source: { kind: 'tool', callId } } },
    envelope,
  )

export const queue = (inserted, more = {}) =>
  event('agent/inbox/spliced', { target: 'next-step', start: 0, inserted, ...more })
export const queued = (id, more = {}) => message({ id, source: plugin, ...more })

/** Seqs 0 to 3: an open step with its prompt and a question. */
export const opening = [turnStart(), stepStart(), system('head'), event('user/message', message(), append)]
export const closing = [stepEnd(), turnEnd()]
/** Seqs 4 to 6. */
export const toolUse = [reply('a', [call()]), started(), result('r')]

const image = {
  type: 'image',
  attachment: { attachmentId: 'i', mediaType: 'image/png', bytes: 1, width: 1, height: 1 },
}
const prune = (seq) =>
  event('compaction/prune', { shadowedRange: { start: seq, end: seq }, shadowedSeqs: [seq], shadowedTokenCount: 1 })
const streamed = (usage) => [{ type: 'chunk', time: 1, chunk: { type: 'usage', usage } }]
const after = (...rows) => [...opening, ...rows]

/** What is written, the code that it gets, and the seq that is blamed. */
export const FAULTS: [title: string, rows: any[], code: string, seq: number][] = [
  ['a message before any turn', [said('m')], 'message-before-head', 0],
  ['a removal from an empty queue', [queue([], { removedCount: 1 })], 'inbox-splice-invalid', 0],
  ['a start past the end', [queue([queued('m')], { start: 1 })], 'inbox-splice-invalid', 0],
  ['a start that is no number', [queue([], { start: '0' })], 'inbox-splice-invalid', 0],
  ['a negative removal', [queue([], { removedCount: -1 })], 'inbox-splice-invalid', 0],
  ['an unknown queue', [queue([], { target: 'later' })], 'inbox-splice-invalid', 0],
  [
    'one id in both queues',
    [queue([queued('m')]), queue([queued('m')], { target: 'next-turn' })],
    'inbox-id-repeated',
    1,
  ],
  ['a queued message of the assistant', [queue([queued('m', { role: 'assistant' })])], 'queued-message-invalid', 0],
  [
    'a queued message with no id',
    [queue([{ role: 'user', content: [], source: plugin }])],
    'queued-message-invalid',
    0,
  ],
  [
    'a pruned result whose call id is in use again',
    after(...toolUse, reply('b', [call()]), result('r', [], over(6))),
    'next-turn-refused',
    8,
  ],
  ['tools that are no list', after(request({ tools: {} })), 'request-tools-invalid', 4],
  ['a tool that is null', after(request({ tools: [null] })), 'request-tools-invalid', 4],
  ['a private block', after(said('m', [{ type: 'chart' }])), 'content-not-sendable', 4],
  ['a queued private block', [queue([queued('m', { content: [{ type: 'chart' }] })])], 'content-not-sendable', 0],
  ['a nested array', after(reply('a', [call()]), started(), result('r', [[text('ok')]])), 'content-not-sendable', 6],
  ['a string for a block', after(said('m', ['hi'])), 'content-not-sendable', 4],
  ['an image with no attachment', after(said('m', [{ type: 'image', data: 'AA' }])), 'content-not-sendable', 4],
  ["an assistant's image", after(reply('a', [image])), 'content-not-sendable', 4],
  ['a hidden call', after(...toolUse, said('m', undefined, over(4))), 'visible-result-without-call', 7],
  ['a call hidden by nothing', after(...toolUse, said('m', [], over(3, 4))), 'visible-result-without-call', 7],
  ['a hidden result', after(...toolUse, reply('b'), said('m', undefined, over(6))), 'visible-call-without-result', 8],
  [
    'a hidden result between two uses of an id',
    after(...toolUse, reply('b', [call()]), started(), result('s'), said('m', [], over(6))),
    'visible-call-repeated',
    10,
  ],
  [
    'a reply between a call and its result',
    after(reply('a', [call()]), started(), said('m'), reply('b'), result('r')),
    'visible-call-without-result',
    7,
  ],
  ['an image in a system message', after(system('s', [image])), 'instruction-not-sendable', 4],
  ['a later system message of empty text', after(system('s', [text('')])), 'instruction-not-sendable', 4],
  ['a private block of a developer', after(developer('d', [{ type: 'chart' }])), 'instruction-not-sendable', 4],
  ['a system message between replies', after(reply('a'), system('s'), reply('b')), 'instruction-misplaced', 5],
  ['a hidden question', after(developer('d'), reply('a'), said('m', [], over(3))), 'instruction-misplaced', 6],
  ['half an emoji', after(said('m', [text('cut \ud83d'), text('\ud83d')])), 'lone-surrogate', 4],
  ['half an emoji in a list', after(said('m', [{ type: 'file', tags: ['\ud83d'] }])), 'lone-surrogate', 4],
  ['half an emoji, escaped', after(reply('a', [call('c', { arguments: '{"q":"\\ud83d"}' })])), 'lone-surrogate', 4],
  ['a text block with no text', after(said('m', [{ type: 'text' }])), 'block-incomplete', 4],
  ['a replaced null block', after(said('m', [null]), said('n', undefined, over(4))), 'block-incomplete', 4],
  ['a prune of another range', after(said('m'), prune(3), said('n', undefined, over(4))), 'shadow-price-mismatch', 6],
  ['a usage with no output', after(reply('a', undefined, { usage: { inputTokens: 1 } })), 'usage-invalid', 4],
  [
    'a streamed usage with a fraction',
    after(
      event('assistant/attempt', {
        ...inStep,
        stream: streamed({ inputTokens: 1, outputTokens: 1, cacheReadTokens: 0.5 }),
      }),
    ),
    'usage-invalid',
    4,
  ],
  ['a context window of 0', after(event('request/context', { contextWindow: 0 })), 'context-window-invalid', 4],
  ['an unknown status', [event('todo/write', { todos: [{ content: 'a', status: 'done' }] })], 'todos-invalid', 0],
  ['a plan mode with no flag', [event('plan/mode', {})], 'plan-state-invalid', 0],
  [
    'a plan command with a list',
    [event('command/run', { commandId: 'k', name: 'plan', args: [], source: { kind: 'user' } })],
    'plan-state-invalid',
    0,
  ],
  ['a fixed id', after(said('m'), said('m')), 'message-id-repeated', 5],
  ['a fixed id that is queued again', after(said('m'), queue([queued('m')])), 'message-id-repeated', 5],
]

/** Near misses of those faults, and states that DSH resumes. */
export const SOUND: [title: string, rows: any[]][] = [
  ['no event', []],
  ['only a seed marker', [event('session/end-seed')]],
  ['a finished turn', after(request(), ...toolUse, reply('b'), ...closing)],
  ['an open compaction between turns', [event('compaction/start', { compactionId: 'k', turn: null })]],
  ['an open turn', [turnStart()]],
  ['a call that started, and one that did not', after(reply('a', [call('c'), call('d')]), started())],
  ['an open compaction', after(event('compaction/start', { compactionId: 'k', turn: 1 }))],
  [
    'messages in both queues',
    [queue([queued('m')]), queue([queued('n')]), queue([queued('o')], { target: 'next-turn' })],
  ],
  [
    'an id that returns',
    [queue([queued('m')]), queue([queued('m')], { removedCount: 1 }), queue([], { removedCount: null })],
  ],
  ['a private block that was replaced', after(said('m', [{ type: 'chart' }]), said('m', undefined, over(4)))],
  ['a call hidden with its result', after(...toolUse, said('m', undefined, over(4, 6)))],
  ['a pruned result', after(...toolUse, prune(6), result('r', [], over(6)))],
  ['a prune that is not just before', after(said('m'), prune(3), request(), said('n', undefined, over(4)))],
  ['a question between a call and its result', after(reply('a', [call()]), started(), said('m'), result('r'))],
  ['a call id that is used again', after(...toolUse, reply('b', [call()]), started(), result('s'))],
  ["a subagent's blocks in a notice", after(said('m', [call(), { type: 'reasoning', text: '\ud83d' }, image]))],
  ['an offloaded image of the assistant', after(reply('a', [{ ...image, offloaded: true }]))],
  ['arguments that are no JSON', after(reply('a', [call('c', { arguments: '{"q":"\\ud83d' })]))],
  ['a whole emoji, escaped', after(reply('a', [call('c', { arguments: '{"q":"\\ud83d\\ude00"}' })]))],
  ['a system message after a result', after(...toolUse, system('s'), system('t', []), reply('b'))],
  ['a new head', after(reply('a'), system('s', undefined, {}, over(2)))],
  [
    'a cache figure of null',
    after(reply('a', undefined, { usage: { inputTokens: 0, outputTokens: 0, cacheReadTokens: null } })),
  ],
  ['bad todos of an earlier turn', [event('todo/write', { todos: 1 }), turnStart()]],
  ['a plan mode that was corrected', [event('plan/mode', {}), event('plan/mode', { active: true })]],
  [
    'another command with a list',
    [event('command/run', { commandId: 'k', name: 'x', args: [], source: { kind: 'user' } })],
  ],
  ["a fixture's tokens", after(said('{{message:1}}'), said('{{message:1}}'))],
]

/** Of the fixtures in `folder` that open at v4: how many there are, and by code those with a finding. */
export async function alarmsIn(folder: string, pattern: string) {
  const alarms: Record<string, string[]> = {}
  let opened = 0
  for (const name of (await glob(pattern, { cwd: folder })).sort()) {
    const { header, rows } = await loadFixture(join(folder, name))
    const [{ details, findings }] = (await checkSession({ header, events: rows } as any)).results
    if (!details.opens) continue
    opened++
    for (const code of new Set(findings.map((finding) => finding.code))) {
      if (code in GOING_ON_CODES) (alarms[code] ??= []).push(name)
    }
  }
  return { opened, alarms }
}

// Faults that `repair` corrects, to put into a sound stored log of any format, and what must be true of the result.

import { expect } from 'vitest'
import { visibleOf } from '../../src/conversation/visibility.ts'
import { referenceCatalog } from '../../src/formats/reference.ts'
import { expandSeqList } from '../../src/formats/seq-lists.ts'
import { streamReplayFault } from '../../src/formats/session-rules/stream-replay.ts'
import { mendLog } from '../../src/jobs/repair/corrections/mend.ts'
import { withNewReferences } from '../../src/jobs/repair/corrections/references.ts'
import { nextTurnAfter } from './outlook.ts'
import { append, event, restore, text } from './rows.ts'

/** The two variables are for a longer run by hand. */
export const RUNS = {
  seed: Number(process.env.DSH_REPAIR_SEED ?? 1),
  numRuns: Number(process.env.DSH_REPAIR_CASES ?? 4),
  endOnFailure: true,
}
export const VERSIONS = [0, 1, 2, 3, 4]

const catalogWith = (children = []) => referenceCatalog(4).createSessionFormatCatalogWithChildren(children)

/** Has `rows` if the log was mended. */
export async function mend({ header, rows }, more = {}, correctors?): Promise<any> {
  const lines = rows.map((row) => JSON.stringify(row))
  let readings = 0
  const read = async (onRow) => {
    readings++
    lines.forEach((line, index) => onRow(JSON.parse(line), index + 2))
  }
  const mending = await mendLog({ header, read, children: [], target: 4, ...more }, correctors)
  if (mending.outcome !== 'mended') return mending
  const written: any[] = []
  await mending.write((row) => written.push(JSON.parse(JSON.stringify(row))))
  return { ...mending, rows: written, readings }
}

export const eventsOf = ({ header, rows }, children?): any[] =>
  restore(catalogWith(children), header, structuredClone(rows)).events

/** By a restore from the start, with and without the next turn. */
export function expectSound(log) {
  const events = eventsOf(log)
  eventsOf({ header: log.header, rows: [...log.rows, ...nextTurnAfter(events)] })
  return events
}

export const expectReplayable = (events) => expect(events.map(streamReplayFault).filter(Boolean)).toEqual([])

/** Starts the text of each message that a fault adds. */
const ADDED = 'added by a fault'

/** What the model sees of the messages that no fault or closer added, without their call ids. */
export function conversationOf(events) {
  return visibleOf(events.filter(({ surfaceOp }) => surfaceOp))
    .map(({ type, data }: any) => [type, (data.message ?? data).content.map((each) => ({ ...each, id: undefined }))])
    .filter(
      ([, content]) => content.length > 0 && !/added by a fault|no result was recorded/.test(JSON.stringify(content)),
    )
}

export const addedTexts = (rows) => new Set(JSON.stringify(rows).match(/added by a fault \d+/g))

/** Every text of a message, in whatever shape the row has. */
export const textsIn = (rows) =>
  rows
    .filter((row) => row?.surfaceOp)
    .flatMap(
      ({ data }) =>
        JSON.stringify(data?.message?.content ?? data?.content ?? '').match(/"text":"(?:[^"\\]|\\.)+"/g) ?? [],
    )

/** Numbers the rows anew, after some were added or taken out. New rows have no seq. */
function relay(log) {
  const seqs = new Map()
  const oldCut = log.header.seedLength
  let next = 0
  let cut
  log.rows = log.rows.map((row) => {
    const old = row.seq ?? row.seq0
    const [seq, count] = [next, row.seq0 === undefined ? 1 : row.data.dt.length + 1]
    if (old >= oldCut) cut ??= seq
    for (let index = 0; index < count; index++) seqs.set(old + index, next++)
    if (row.seq0 !== undefined) return { ...row, seq0: seq }
    const whole = row.sourceEventSeqs ? { ...row, sourceEventSeqs: expandSeqList(row.sourceEventSeqs) } : row
    const time = row.time ?? log.header.createdAt
    return {
      ...withNewReferences(whole, log.version, (cited) => seqs.get(cited) ?? Math.min(cited, seq - 1)),
      seq,
      time,
    }
  })
  if (oldCut !== undefined) log.header.seedLength = cut ?? next
}

/** `choose` gives one of the items, or nothing from none. Each fault gives false where the log has no place for it. */
type Fault = (log: any, choose: (items: any[]) => any) => unknown

let added = 0
const addedText = (more = '') => text(`${ADDED} ${++added}${more}`)
const pluginSource = ({ version }) => (version === 4 ? { kind: 'plugin:demo' } : { kind: 'plugin', plugin: 'demo' })
const note = (log, more = {}) => ({
  id: `note-${++added}`,
  role: 'user',
  content: [addedText()],
  source: pluginSource(log),
  ...more,
})
const ofType = (log, type) => log.rows.filter((row) => row.type === type)
const insertAfter = (log, anchor, ...rows) => {
  log.rows.splice(log.rows.indexOf(anchor) + 1, 0, ...rows)
  relay(log)
  return true
}

/** After the end of a turn that lies outside any replacement, where a message changes nothing else. */
function restingPlaces(log) {
  const lastReplacement = log.rows.findLastIndex(({ surfaceOp }) => surfaceOp?.op)
  const firstStep = log.rows.findIndex(({ type }) => type === 'step/start')
  return log.rows.filter(
    ({ type }, index) => type === 'turn/end' && index > lastReplacement && firstStep >= 0 && index > firstStep,
  )
}

const atRest =
  (rowsFor: (log) => any[] | false): Fault =>
  (log, choose) => {
    const [anchor, rows] = [choose(restingPlaces(log)), rowsFor(log)]
    return anchor && rows && insertAfter(log, anchor, ...rows)
  }
const noted = (more: (log) => object | false) =>
  atRest((log) => more(log) && [event('user/message', note(log, more(log)), append)])

/** Adds a turn at the end, with one step that holds these rows. `left` are the ends that it lacks. */
const inTurn =
  (rowsFor: (log, at) => any[] | false, left: string[] = []): Fault =>
  (log) => {
    const last = log.rows.findLast(({ type }) => type.startsWith('turn/'))
    if (last?.type !== 'turn/end' || ofType(log, 'step/start').length === 0) return false
    const at = { turn: last.data.turn + 1, step: 1 }
    const rows = rowsFor(log, at)
    if (!rows) return false
    const end = (turn) => event('turn/end', { turn, reason: { kind: 'completed' } })
    const start = [
      event('turn/start', { turn: at.turn }),
      event('step/start', at),
      event('user/message', note(log), append),
    ]
    const ends = [event('step/end', at), end(at.turn)].filter(({ type }) => !left.includes(type))
    const first = log.rows.at(-1)
    insertAfter(log, first, ...start, ...rows, ...ends, event('turn/start', { turn: at.turn + 1 }), end(at.turn + 1))
    const results = log.rows.slice(-rows.length - ends.length - 2).filter(({ cites }) => cites)
    for (const row of results) {
      row.sourceEventSeqs = [row.seq - row.cites]
      if (row.surfaceOp.op) row.surfaceOp = span(log, row.seq - row.cites)
      delete row.cites
    }
    return true
  }

const span = ({ version }, seq) =>
  version >= 3 ? { op: 'replace', startSeq: seq, endSeq: seq } : { op: 'replace', start: seq, end: seq }
const block = (id, input = '{}') => ({ type: 'tool-call', id, name: 'read', arguments: input })
function reply(log, at, blocks: any[] = [], more = {}) {
  const source = { kind: 'model', provider: 'p', model: 'm' }
  const message = note(log, { role: 'assistant', content: [addedText(), ...blocks], source, ...more })
  return event('assistant/message', { ...at, message, ...(log.version >= 2 && { stream: [] }) }, append)
}
const start = (at, callId, input = '{}') => event('tool/call', { ...at, callId, name: 'read', arguments: input })
function result(log, at, callId, cites, content: any = [addedText()]) {
  const body =
    log.version === 4
      ? { role: 'tool', toolCallId: callId, content }
      : { content: [{ type: 'tool-result', toolCallId: callId, content }] }
  return event(
    'tool/result',
    { ...at, message: note(log, { ...body, source: { kind: 'tool', callId } }) },
    { ...append, cites },
  )
}
const twoCalls = (id) =>
  inTurn((log, at) => [
    reply(log, at, [block(id), block(id, '{"n":2}')]),
    start(at, id),
    start(at, id, '{"n":2}'),
    result(log, at, id, 1),
    result(log, at, id, 3),
  ])
const retry = (at, retryId) => [
  event('llm/retry', {
    retryId,
    ...at,
    provider: 'p',
    mode: 'always',
    policyKey: 'k',
    retry: 1,
    delayMs: 1,
    failure: { message: 'busy', code: 'BUSY' },
  }),
  event('llm/retry-started', { retryId, ...at, retry: 1 }),
]
const anywhere =
  (rowsFor: (log) => any[] | false): Fault =>
  (log, choose) => {
    const [anchor, rows] = [choose(log.rows.filter(({ type }) => /^(turn|step)\//.test(type))), rowsFor(log)]
    return anchor && rows && insertAfter(log, anchor, ...rows)
  }
const systemMessage = (log, content, source?) => ({
  id: `system-${++added}`,
  role: 'system',
  content,
  source:
    source ??
    (log.version === 4 ? { kind: 'system-prompt' } : { kind: 'plugin', plugin: '@deepseek-ai/dsh-system-prompt' }),
})

/** Adds a message at rest, and then what `rowFor` makes to replace it. */
const replacing =
  (rowFor: (log) => any): Fault =>
  (log, choose) => {
    const [anchor, row] = [restingPlaces(log).at(-1), choose([rowFor(log)])]
    if (!anchor || !row) return false
    const index = log.rows.indexOf(anchor)
    insertAfter(log, anchor, event('user/message', note(log), append), row)
    const { seq } = log.rows[index + 1]
    return Object.assign(log.rows[index + 2], { surfaceOp: span(log, seq), sourceEventSeqs: [seq] })
  }

/** Spoils one of the rows that the log has, wherever it stands and whatever is built on it. */
const spoiling =
  (fits: (row, log) => unknown, spoil: (row, log) => unknown): Fault =>
  (log, choose) => {
    const row = choose(log.rows.filter((each) => fits(each, log)))
    return row && (spoil(row, log), true)
  }
const without = (row, log) => {
  log.rows.splice(log.rows.indexOf(row), 1)
  relay(log)
}
/** Whether such a row comes later, before any fork's part begins. */
const isFollowed = (row, log, type) =>
  log.rows.slice(log.rows.indexOf(row) + 1).find((each) => each.type === type || each.type === 'session/end-seed')
    ?.type === type
/** A title needs a person's message to cite. */
const isCited = (row, log) =>
  row === log.rows.find(({ data }) => data.source?.kind === 'user') ||
  log.rows.some(({ data }) => data.messageSeqs?.includes(row.seq))

export const REPAIRABLE: Record<string, Fault> = {
  'descriptor version 2': (log, choose) => {
    const row = log.version < 3 && choose(ofType(log, 'subagent/descriptor'))
    return row && (row.data.version = 2)
  },
  "a plugin's event": anywhere(() => [event('demo/note', { text: addedText().text })]),
  'a private source kind': noted(({ version }) => version < 3 && { source: { kind: 'demo', extra: 1 } }),
  'a source with an extra member': noted(
    ({ version }) => version < 3 && { source: { kind: 'user', via: 'x', by: 'y' } },
  ),
  'a source that lacks a member': noted(({ version }) => version < 3 && { source: { kind: 'goal' } }),
  'an extra member': anywhere(
    ({ version }) => version < 3 && [event('permission/preset', { preset: 'p', origin: 'x' })],
  ),
  'a message before the first step': (log) => insertAfter(log, undefined, event('user/message', note(log), append)),
  'a message without an id': noted(() => ({ id: undefined })),
  'a repeated id': atRest((log) => [0, 1].map(() => event('user/message', note(log, { id: 'fixed' }), append))),
  'the source kind plugin': noted(({ version }) => version === 4 && { source: { kind: 'plugin', plugin: 'demo' } }),
  'only content': noted(() => ({ id: undefined, role: undefined, source: undefined })),
  'no source': noted(() => ({ source: undefined })),
  "a plugin's system message": inTurn(
    (log, at) =>
      log.version >= 3 && [
        event('system/message', { ...at, message: systemMessage(log, [addedText()], pluginSource(log)) }, append),
      ],
  ),
  "a plugin's reply": inTurn((log, at) => [
    reply(log, at, [], { source: { ...pluginSource(log), provider: 'p', model: 'm' } }),
  ]),
  'no stream': inTurn(
    (log, at) => log.version >= 2 && [{ ...reply(log, at), data: { ...reply(log, at).data, stream: undefined } }],
  ),
  'a repeated call id': twoCalls('same'),
  'an empty call id': twoCalls(''),
  'other arguments': inTurn((log, at) => [
    reply(log, at, [block('c')]),
    start(at, 'c', '{"x":1}'),
    result(log, at, 'c', 1),
  ]),
  'a step that ends over a call': inTurn((log, at) => [reply(log, at, [block('c')]), start(at, 'c')]),
  'a turn inside a turn': inTurn((log, at) => [reply(log, at, [block('c')]), start(at, 'c')], ['step/end', 'turn/end']),
  'a turn that ends over a step': inTurn(() => [], ['step/end']),
  'a tombstone': replacing(
    (log) => log.version >= 3 && event('system/message', { turn: 1, step: 1, message: systemMessage(log, []) }),
  ),
  "an assistant's tombstone": replacing((log) => reply(log, { turn: 1, step: 1 }, [], { content: [] })),
  'a checkpoint with no compaction': replacing((log) => {
    const source = log.version === 4 ? { kind: 'compact-checkpoint' } : { kind: 'plugin', plugin: 'compact' }
    return event('user/message', note(log, { source: { ...source, compactionId: 'none' } }))
  }),
  'a system message between turns': (log, choose) => {
    if (log.version < 3 || !inTurn(() => [])(log, choose)) return false
    const anchor = log.rows[log.rows.indexOf(ofType(log, 'turn/start').at(-2)) - 1]
    return insertAfter(
      log,
      anchor,
      event('system/message', { turn: 1, step: 1, message: systemMessage(log, [addedText()]) }, append),
    )
  },
  'a prune between turns': (log, choose) => {
    if (!inTurn((_, at) => [reply(log, at, [block('c')]), start(at, 'c'), result(log, at, 'c', 1)])(log, choose))
      return false
    const { seq, data } = ofType(log, 'tool/result').at(-1)
    const prune = { shadowedRange: { start: seq, end: seq }, shadowedSeqs: [seq], shadowedTokenCount: 1 }
    const short = structuredClone(data)
    ;(log.version === 4 ? short.message : short.message.content[0]).content = [text('short')]
    const replacement = event('tool/result', short, { surfaceOp: span(log, seq), sourceEventSeqs: [seq] })
    return insertAfter(log, log.rows.at(-1), event('compaction/prune', prune), replacement)
  },
  'retries that all count 1': inTurn((_, at) => [
    event('request/header', { header: { config: { provider: 'p', model: 'm' }, ...lastPrompt(_) }, reason: 'change' }),
    ...[1, 2, 3].flatMap(() => retry(at, `retry-${++added}`)),
  ]),
  'a malformed title request': anywhere((log) => [
    event('session/title-llm-request', { messageSeqs: [], messages: [note(log), note(log)] }),
  ]),
  'a title that cites no person': (log, choose) =>
    log.rows.some(({ type, data }) => type === 'user/message' && data.source?.kind === 'user') &&
    insertAfter(
      log,
      log.rows.at(-1),
      event('session/title', {
        title: 'T',
        messageSeqs: choose([[], [ofType(log, 'turn/start')[0]?.seq ?? 0]]),
        source: { kind: 'fallback' },
      }),
    ),
  'an orphan splice': (log) =>
    insertAfter(
      log,
      undefined,
      event('agent/inbox/spliced', { target: 'next-step', start: 9, removedCount: 1, inserted: [] }),
    ),
  'a nested array': inTurn((log, at) => [
    reply(log, at, [block('c')]),
    start(at, 'c'),
    result(log, at, 'c', 1, [[addedText(), addedText()]]),
  ]),
  'a lost id': spoiling(
    ({ type, data }, { version }) =>
      version > 0 && /^(user|assistant)\/message$/.test(type) && (data.message ?? data).id,
    ({ data }) => delete (data.message ?? data).id,
  ),
  'a lost stream': spoiling(
    ({ type, data }) => type === 'assistant/message' && data.stream,
    ({ data }) => delete data.stream,
  ),
  'a lost source': spoiling(
    (row, log) => row.type === 'user/message' && row.surfaceOp === 'append' && row.data.source && !isCited(row, log),
    ({ data }) => delete data.source,
  ),
  'changed arguments': spoiling(
    ({ type }) => type === 'tool/call',
    ({ data }) => (data.arguments += ' '),
  ),
  'a lost step/end': spoiling((row, log) => row.type === 'step/end' && isFollowed(row, log, 'turn/end'), without),
  'a lost turn/end': spoiling(
    // The edges themselves close a turn that a queued prompt has restarted.
    (row, log) =>
      row.type === 'turn/end' &&
      log.rows[log.rows.indexOf(row) + 1]?.type === 'turn/start' &&
      log.rows[log.rows.indexOf(row) - 1].type !== 'agent/inbox/spliced',
    without,
  ),
  'half a character': noted(() => ({ content: [addedText(' \ud83d')] })),
}

/** Before v3 a header without the prompt would empty it. */
function lastPrompt(log) {
  const system = ofType(log, 'request/header').at(-1)?.data.header.system
  return system === undefined ? {} : { system }
}

/** A copy of the log with each of the named faults for which it has a place, and their names. */
export function withFaults(sound, names: string[], choices: number[]) {
  const log = structuredClone(sound)
  let turn = 0
  const choose = (items) => items[choices[turn++ % choices.length]! % items.length]
  const faults = names.filter((name) => REPAIRABLE[name]!(log, choose))
  return { ...JSON.parse(JSON.stringify(log)), faults }
}

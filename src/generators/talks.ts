// Conversations for code that rewrites logs: values that careless code changes, blocks in every order, rare histories.

import { encodeRows } from '../formats/encode.ts'
import type { JsonObject } from '../formats/kernel/model.ts'
import type { Log } from '../formats/kernel/whole-log.ts'
import { AWKWARD_DATA, AWKWARD_TEXT, JSON_TEXTS, LOOKALIKES } from './awkward.ts'
import { assistantMessage, route, textBlock, toolMessage } from './messages.ts'
import { neighbourhoods } from './neighbours.ts'
import { pluginNote } from './notes.ts'
import { offloads } from './offloads.ts'
import { writeScene } from './scenes.ts'
import { ALL_OPTIONS, NO_OPTIONS, specimenOf, specimenTypes } from './specimens/specimens.ts'
import { StoryLog } from './story-log.ts'
import { shadowing } from './tool-calls.ts'
import { writeRequest, writeSystemPrompt } from './turns.ts'

export interface Talk extends Log {
  /** For a message, such as `a conversation with long texts`. */
  name: string
}

const { 'one-megabyte': MEGABYTE, ...SHORT_TEXTS } = AWKWARD_TEXT
const MESSY = [
  ...Object.values(SHORT_TEXTS),
  'Two  spaces,\ta tab \n\n\n\n<b>&amp;</b> <!-- x --> <think>y</think> <system-reminder>z</system-reminder>',
  '$& ${x} {{y}} %41 \\n \u001b[31m \u200b\u200d\u202e\u00a0 “ｆﬁİß” — مرحبا ```js\n1\n```',
  'C:\\Users\\a /home/a/../b https://example.com/?a=1&b=2 a@example.com password=example 4111111111111111',
  'v4 talk plugin:x user/message tool-call todo/write "seq":1 [pruned]',
].join(' ')
const BARE = ['', ' ', '\n', '__proto__', '{ "b": 1.0, "a": 9007199254740993, "a": "\\u00e9" }', '{"cut":', '[1,2]']

const TOOL_JSON = { ...AWKWARD_DATA, type: 'text', seq: 1, camelCase: 'a', snake_case: 'b', deep: nested(20) }

const ALIKE = [
  'caf\u00e9',
  'Caf\u00e9',
  'cafe\u0301',
  'caf\u00e9 ',
  'caf',
  'caf\u00e9caf\u00e9',
  'Aa',
  'BB',
  'a\nb\nb\n',
  'a\nb\n',
  'b\na\n',
  ...['1', '2'].map((middle) => `${'x'.repeat(1100)}${middle}${'x'.repeat(1100)}`),
]

type Kind = 'text' | 'reasoning' | 'tool-call' | 'image' | 'file' | 'example-chart'

interface Script {
  /** Gives the text with this number. */
  say(serial: number): string
  /** For each step, the blocks of the prompt and of each tool's result, and then those of the reply. */
  steps: [given: Kind[], replied: Kind[]][]
  /** How many generations of forks repeat the steps. */
  forks?: number
  /** Each reply numbers its calls from the start, as some models do, and all go to one tool. */
  repeatsCalls?: boolean
}

function nested(depth: number): unknown {
  return depth > 0 ? { inner: [nested(depth - 1)] } : 'bottom'
}

function ordersOf(kinds: Kind[]): Kind[][] {
  if (kinds.length < 2) return [kinds]
  return kinds.flatMap((kind, at) => ordersOf(kinds.toSpliced(at, 1)).map((rest) => [kind, ...rest]))
}

const times = <Item>(count: number, item: Item): Item[] => Array.from({ length: count }, () => item)

function scriptsFor(version: number): Record<string, Script> {
  const given = ordersOf(['text', 'image', 'file'])
  const rare: Kind[] = version >= 3 ? ['example-chart'] : []
  const plain: Script['steps'][number] = [['text'], ['reasoning', 'text', 'tool-call']]
  const several: Script['steps'][number] = [
    ['text', 'text', 'image', 'image', ...rare, 'text', 'file', 'file'],
    [
      'reasoning',
      'reasoning',
      'text',
      'text',
      'reasoning',
      'tool-call',
      'tool-call',
      'image',
      'tool-call',
      ...rare,
      'text',
    ],
  ]
  const orders = ordersOf(['reasoning', 'text', 'tool-call']).map((kinds, at): typeof plain => [given[at]!, kinds])
  const numbered = (serial: number): string => `Text ${(serial * 7919) % 10_007}`
  const messy = (serial: number): string => `\ufeff ${numbered(serial)} ${MESSY} \r\n`
  const bare = [...BARE, ...LOOKALIKES]
  return {
    'blocks in every order': { say: numbered, steps: [...orders, several, [[], []], [['image'], ['reasoning']]] },
    'awkward texts, in a fork of a fork': { say: messy, steps: [several, plain], forks: 2 },
    'long texts': { say: (serial) => messy(serial).repeat(serial % 2 ? 200 : 201), steps: [plain, plain], forks: 1 },
    'texts of a megabyte': { say: (serial) => numbered(serial) + MEGABYTE, steps: [plain] },
    'many lines': { say: (serial) => `${numbered(serial)}${'\nx'.repeat(5001)}`, steps: [plain] },
    'many blocks': { say: numbered, steps: [[times(130, 'text'), [...times<Kind>(130, 'text'), 'tool-call']]] },
    'many calls': { say: numbered, steps: [[['text'], times(34, 'tool-call')]] },
    'many attachments': { say: numbered, steps: [[times<Kind[]>(12, ['image', 'file']).flat(), ['tool-call']]] },
    'call ids that come back': { say: numbered, steps: [several, plain, plain, several], repeatsCalls: true },
    'many steps': { say: numbered, steps: times(260, [['text'], ['text']]) },
    'one text throughout': { say: () => 'Again', steps: [several, plain, plain, plain] },
    'texts that are nearly the same': {
      say: (serial) => ALIKE[serial % ALIKE.length]!,
      steps: [several, ...times(6, plain)],
    },
    'texts that come back': { say: (serial) => numbered(serial % 2), steps: [several, plain, plain] },
    ...Object.fromEntries(
      BARE.map((text, at) => [`the bare text number ${at + 1}`, { say: () => text, steps: [at ? plain : several] }]),
    ),
    'JSON in its texts': {
      // No two are equal, or one that is changed could pass as a reference to another.
      say: (serial) => JSON_TEXTS[serial % JSON_TEXTS.length]!.replace('key', `key${serial}`),
      steps: [
        [times(JSON_TEXTS.length, 'text'), times(JSON_TEXTS.length, 'text')],
        [[], times(JSON_TEXTS.length, 'tool-call')],
        [times(JSON_TEXTS.length, 'text'), ['tool-call']],
      ],
    },
    'texts that look like other values': {
      say: (serial) => bare[serial % bare.length]!,
      steps: times(3, [times(bare.length, 'text'), ['text', 'tool-call']]),
    },
  }
}

/** Its replies have no stream, so that nothing but the message holds their text. */
class TalkWriter {
  private readonly log: StoryLog
  private readonly script: Script
  private serial = 0

  constructor(log: StoryLog, script: Script) {
    this.log = log
    this.script = script
  }

  private say(): string {
    return this.script.say(this.serial++)
  }

  write(): void {
    const { log, script } = this
    log.event('turn/start', { turn: ++log.turn })
    log.step = 0
    for (const [given, replied] of script.steps) {
      log.event('step/start', { turn: log.turn, step: ++log.step })
      if (log.step < 9) {
        writeSystemPrompt(log, this.say())
        writeRequest(log)
      }
      log.appendMessage('user/message', log.newUserMessage(this.blocks(given)))
      for (const call of this.reply(replied)) this.result(call, given)
      log.event('step/end', log.position)
    }
    log.event('turn/end', { turn: log.turn, reason: { kind: 'completed' } })
    if (log.version >= 3) log.event(pluginNote, { text: this.say(), done: false }, { ignorable: true })
    const titles = script.steps.length > 1 ? 3 : 1
    for (let title = 0; title < titles; title++) writeScene(log, { kind: 'title', text: this.say(), generated: false })
    // The second summary replaces the first.
    for (const nodes of script.steps.length > 1 ? [2, 2] : [1])
      writeScene(log, { kind: 'compaction', nodes, summary: this.say(), fails: false })
  }

  private blocks(kinds: Kind[]): JsonObject[] {
    return kinds.map((type, at) => {
      if (type === 'tool-call') {
        const [id, name] = this.script.repeatsCalls
          ? [`call_${at}`, 'tool']
          : [this.log.newId('call'), `tool_${this.serial}`]
        return { type, id, name, arguments: this.say() }
      }
      // From v3 on, a block may have members that DSH does not know.
      const signed = type === 'reasoning' && this.log.version >= 3 && { signature: `signed ${this.serial}` }
      if (type !== 'image' && type !== 'file') return { type, text: this.say(), ...signed }
      const size = 1000 + 10 * this.serial
      const image = type === 'image' && {
        mediaType: size % 20 ? 'image/gif' : 'image/webp',
        width: size + 1,
        height: size + 2,
      }
      return {
        type,
        attachment: { attachmentId: `sha256:Ab${size}`, name: this.say(), bytes: 2 ** 32 + size, ...image },
      }
    })
  }

  /** Gives the calls in it. */
  private reply(kinds: Kind[]): JsonObject[] {
    const { log } = this
    const content = this.blocks(kinds)
    const counts = ['input', 'output', 'cacheRead', 'cacheWrite', 'reasoning']
    const base = 2 ** (log.step % 2 ? 32 : 8) + 10 * this.serial
    const usage = Object.fromEntries(counts.map((name, at) => [`${name}Tokens`, log.step - 2 === at ? 0 : base + at]))
    const message = assistantMessage(log.newId('message'), content, { ...route, model: `Model-${log.step % 3}` })
    const calls = content.filter(({ type }) => type === 'tool-call')
    const rest = {
      ...(calls.length === 0 && log.step % 2 && { interrupted: true }),
      ...(log.version >= 2 && { stream: [] }),
    }
    log.appendMessage('assistant/message', { ...log.position, message, usage, ...rest })
    return calls
  }

  private result({ id, name, arguments: input }: JsonObject, kinds: Kind[]): void {
    const { log } = this
    const [callId, messageId] = [id as string, log.newId('message')]
    const callSeq = log.event('tool/call', { ...log.position, callId, name, arguments: input })
    const isError = [true, false, undefined][callSeq % 3]
    const meta = log.step === 1 && callSeq < 12 ? TOOL_JSON : { lines: callSeq }
    const data = (content: JsonObject[]): JsonObject => ({
      ...log.position,
      message: toolMessage(log.version, messageId, callId, content, isError),
      meta,
    })
    const seq = log.appendMessage('tool/result', data(this.blocks(kinds)), [callSeq])
    if (log.step !== 2) return
    log.event('compaction/prune', shadowing([seq]))
    log.replaceMessages('tool/result', data([textBlock(this.say())]), [seq])
  }
}

function talkOf(version: number, script: Script): Log {
  const { forks = 0 } = script
  const log = new StoryLog(version, 'talk', 1_700_000_000_000)
  const writer = new TalkWriter(log, script)
  let cut = 0
  for (let generation = 0; generation <= forks; generation++) {
    cut = log.nextSeq
    if (generation > 0) log.event('session/end-seed', version < 2 ? {} : { inherited: true })
    writer.write()
  }
  return log.stored(forks > 0 ? cut : undefined)
}

/** The earliest releases sent messages ahead of each request. */
function withMessagePrefix(): Talk {
  const { header, rows } = talkOf(0, { say: String, steps: [[[], []]] })
  const prefixed = rows.map((row) => {
    if (row.type !== 'request/header') return row
    const data = row.data as { header: JsonObject }
    const messagePrefix = [{ role: 'user', content: [textBlock('Sent first')] }]
    return { ...row, data: { ...data, header: { ...data.header, messagePrefix } } }
  })
  return { header, rows: prefixed, name: 'a conversation with a message prefix' }
}

/** Each list of tools differs from the first in one way, so that no part of a list can stand for the whole. */
function withChangingTools(version: number): Talk {
  const tools = Array.from({ length: 12 }, (_, at) => ({
    name: `tool_${(at * 7) % 12}`,
    description: `Does job ${at}`,
    parameters: { type: 'object', required: [`b${at}`, `a${at}`] },
  }))
  const changes = [
    { name: 'renamed' },
    { description: 'Does more' },
    { parameters: { type: 'object', required: ['c'] } },
  ]
  const lists = [
    ...changes.map((change) => tools.with(11, { ...tools[11]!, ...change })),
    tools.toReversed(),
    tools.slice(1),
  ]
  const log = new StoryLog(version, 'tools', 1_700_000_000_000)
  log.event('turn/start', { turn: ++log.turn })
  for (const [at, list] of lists.flatMap((each) => [tools, each]).entries())
    log.event('request/header', { header: { config: route, tools: list }, reason: at > 0 ? 'change' : 'initial' })
  return { ...log.stored(), name: 'a conversation whose tools change' }
}

/** Each is valid in the format `version`. They may share objects. */
export function talks(version: number): Talk[] {
  const long = ` ${MESSY.repeat(40)}\n`
  const rounds = [long, 'One', 'Two', 'One', 'One'].map((text, at) => ({
    text,
    option: at < 4 ? ALL_OPTIONS : NO_OPTIONS,
  }))
  const specimens = specimenTypes(version).map((type) => ({
    ...encodeRows(specimenOf(type, version, 'specimen', rounds)),
    name: `a log with every form of ${type}`,
  }))
  const scripted = Object.entries(scriptsFor(version)).map(([name, script]) => ({
    ...talkOf(version, script),
    name: `a conversation with ${name}`,
  }))
  return [
    ...scripted,
    ...specimens,
    ...offloads(version),
    withChangingTools(version),
    ...neighbourhoods(version),
    ...(version === 0 ? [withMessagePrefix()] : []),
  ]
}

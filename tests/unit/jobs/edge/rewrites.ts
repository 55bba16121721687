// Edges that damage a conversation, and edges that only give it another shape.

import { renumbering } from '../../../../src/formats/renumber.ts'
import { mapping, withStage } from './edges.ts'

const isRecord = (value) => typeof value === 'object' && value !== null && !Array.isArray(value)
const FOREIGN = ['meta', 'arguments', 'parameters', 'replayState']

/** Rewrites each object of a payload, from the inside out, but for the JSON of tools and models. */
function objects(value, change) {
  if (Array.isArray(value)) return value.map((item) => objects(item, change))
  if (!isRecord(value)) return value
  const members = Object.entries(value).map(([key, it]) => [key, FOREIGN.includes(key) ? it : objects(it, change)])
  return change(Object.fromEntries(members))
}

const ANY = /./
const inObjects = (types, change) => (event) =>
  event.type.match(types) ? { ...event, data: objects(event.data, (each) => change(each) || each) } : event
const inMember = (types, key, change) => inObjects(types, (it) => key in it && { ...it, [key]: change(it[key], it) })
const inContent = (types, change) => inMember(types, 'content', (list) => (Array.isArray(list) ? change(list) : list))
const inText = (types, change) => inMember(types, 'text', change)
const without = (types, key) => inObjects(types, ({ [key]: _dropped, ...rest }) => rest)
const inReply = (change) => (event) =>
  event.type === 'assistant/message'
    ? { ...event, data: { ...event.data, message: change({ ...event, data: event.data.message }).data } }
    : event
const renaming = (names) =>
  inObjects(ANY, (it) => Object.fromEntries(Object.entries(it).map(([key, value]) => [names.get(key) ?? key, value])))
const each = (change) => (events) => events.map(change)

/** An edge that sees the whole log. `rewrite` gives, for each event, what takes its place. */
export function rewriting(...rewrites) {
  return withStage(
    (inner) => {
      const source: any[] = []
      return {
        transformEvent: (event) => inner.transformEvent(event, { emitEvent: (kept) => source.push(kept) }),
        finish(context) {
          const cut = inner.finish(context)
          const renumbered = renumbering()
          let events = source
          const last = rewrites.length - 1
          for (const rewrite of rewrites.slice(0, last)) events = rewrite(events, cut)
          for (const [seq, heirs] of rewrites[last](events, cut).entries())
            for (const event of renumbered.replace(source[seq], [heirs].flat())) context.emitEvent(event)
          return cut && renumbered.seqOf(cut)
        },
      }
    },
    mapping((event) => event),
  )
}

function swapping(one, other) {
  return (events) => {
    const copy = structuredClone(events)
    const blockOf = (event) => (event?.data.message ?? event?.data)?.content.find(({ type }) => type === 'text')
    const [a, b] = [
      blockOf(copy.find(({ type }) => type === one)),
      blockOf(copy.findLast(({ type }) => type === other)),
    ]
    if (a && b) [a.text, b.text] = [b.text, a.text]
    return copy
  }
}

const isReplacement = (event) => typeof event.surfaceOp === 'object'

/** These change values only, so a change of shape may follow. */
export const DAMAGE_TO_VALUES = {
  'blanks what the user said': each(inText('user/message', () => '')),
  'passes text through latin1': each(inText(ANY, (text) => Buffer.from(text, 'latin1').toString('latin1'))),
  'cuts results at 10,000 characters': each(inText('tool/result', (text) => text.slice(0, 10_000))),
  'cuts replies at a million, but not their streams': each(inReply(inText(ANY, (text) => text.slice(0, 1e6)))),
  'trims summaries': each(inText('compaction/summary', (text) => text.trimEnd())),
  'normalizes the system prompt': each(inText('system/message', (text) => text.normalize())),
  'mends lone surrogates in titles': each(inMember('session/title$', 'title', (text) => Buffer.from(text).toString())),
  'cuts todos': each(inMember('todo/write', 'content', (text) => text.slice(0, 500))),
  'fills in empty text': each(inText('user/message', (text) => text || '(empty)')),
  'drops empty blocks': each(inContent('user/message', (list) => list.filter(({ text }) => text !== ''))),
  'drops a block that repeats the one before': each(
    inContent('user/message', (list) => list.filter(({ text }, at) => !text || text !== list[at - 1]?.text)),
  ),
  'keeps 100 blocks': each(inContent('tool/result', (list) => list.slice(0, 100))),
  'drops files from results': each(inContent('tool/result', (list) => list.filter(({ type }) => type !== 'file'))),
  'drops reasoning that the stream still has': each(
    inContent('assistant/message', (list) => list.filter(({ type }) => type !== 'reasoning')),
  ),
  'takes reasoning for text': each(inMember(ANY, 'type', (type) => (type === 'reasoning' ? 'text' : type))),
  'puts images first': each(
    inContent('user/message', (list) => list.toSorted((a, b) => +(b.type === 'image') - +(a.type === 'image'))),
  ),
  'reverses replies': each(inContent('assistant/message', (list) => list.toReversed())),
  'repeats the first block': each(inContent('user/message', (list) => [...list, ...list.slice(0, 1)])),
  'writes arguments anew': each(
    inMember(ANY, 'arguments', (text) => (String(text).startsWith('{ "b') ? JSON.stringify(JSON.parse(text)) : text)),
  ),
  'forgets isError': each(without(ANY, 'isError')),
  'flips isError': each(inMember(ANY, 'isError', (flag) => !flag)),
  'takes a result without a flag for an error': each(
    inObjects('tool/result', (it) => it.role && { isError: true, ...it }),
  ),
  'forgets interrupted': each(without(ANY, 'interrupted')),
  'forgets counts of zero': each(
    inMember(ANY, 'usage', (it) => Object.fromEntries(Object.entries(it).filter(([, count]) => count))),
  ),
  'forgets members that it does not know': each(without(ANY, 'signature')),
  'swaps two settings': (events) =>
    events.map((event, at) => {
      const isPair = (first) => [events[first], events[first + 1]].every((it) => it?.type === 'plan/mode')
      return at % 2 === 0 && isPair(at) ? events[at + 1] : at % 2 === 1 && isPair(at - 1) ? events[at - 1] : event
    }),
  'forgets cached tokens': each(without(ANY, 'cacheWriteTokens')),
  'keeps tokens in 32 bits': each(inMember(ANY, 'outputTokens', (count) => count | 0)),
  'forgets the names of attachments': each(inMember(ANY, 'attachment', ({ name: _name, ...rest }) => rest)),
  "drops null from a tool's JSON": each(
    inMember(ANY, 'meta', (meta) => JSON.parse(JSON.stringify(meta, (_, it) => it ?? undefined))),
  ),
  "renames keys in a tool's JSON": each(
    inMember(ANY, 'meta', (meta) => JSON.parse(JSON.stringify(meta).replace('"lines"', '"rows"'))),
  ),
  'completes every todo': each(inMember('todo/write', 'status', () => 'completed')),
  'takes the user for the assistant': each(inMember('user/message', 'role', () => 'assistant')),
  'swaps two prompts': swapping('user/message', 'user/message'),
  'swaps a prompt and a reply': swapping('user/message', 'assistant/message'),
  'trims inherited text': (events, cut) =>
    events.map((event) => (event.seq < cut ? inText(ANY, (text) => text.trim())(event) : event)),
  'empties what was replaced': (events) => {
    const hidden = new Set(events.filter(isReplacement).flatMap((event) => event.sourceEventSeqs))
    return events.map((event) => (hidden.has(event.seq) ? inContent(ANY, () => [])(event) : event))
  },
  'shows what was replaced': each((event) => (isReplacement(event) ? { ...event, surfaceOp: 'append' } : event)),
  'hides the prompt before': (events) =>
    events.map((event, at) =>
      event.type === 'user/message' && events[at - 1]?.type === 'user/message' && !isReplacement(event)
        ? { ...event, surfaceOp: { op: 'replace', startSeq: at - 1, endSeq: at - 1 }, sourceEventSeqs: [at - 1] }
        : event,
    ),
  'takes prompts off the surface': each(({ surfaceOp, ...event }) =>
    surfaceOp && (event.type !== 'user/message' || surfaceOp !== 'append') ? { ...event, surfaceOp } : event,
  ),
}

/** Writes `unchanged` for a member whose value `isKnown` among the earlier ones. */
const sparing = (type, key, isKnown) => (events) => {
  const earlier: string[] = []
  return events.map((event) => {
    if (event.type !== type) return event
    const { [key]: value, ...rest } = event.data
    const isSpared = isKnown(earlier, JSON.stringify(value))
    earlier.push(JSON.stringify(value))
    return isSpared ? { ...event, data: { ...rest, unchanged: true } } : event
  })
}
const ever = (earlier, value) => earlier.includes(value)
const asRange = (fits) =>
  each(
    inObjects(
      'image/offload',
      ({ imageIndexes: list, ...rest }) => list && fits(list) && { ...rest, range: [list[0], list.at(-1)] },
    ),
  )

/** Parses arguments whose text `fits` what printing them gives. */
const parsing = (fits) =>
  each(
    inMember(ANY, 'arguments', (text) => {
      try {
        return text.startsWith('{') && fits(text, JSON.stringify(JSON.parse(text))) ? JSON.parse(text) : text
      } catch {
        return text
      }
    }),
  )

/** Names each offloaded image anew. It is looked up among the blocks that `counts`. */
const selecting = (counts, name) => (events) =>
  events.map(
    inObjects('image/offload', ({ seq, imageIndexes }) => {
      if (!imageIndexes) return undefined
      const { content } = events[seq].data.message ?? events[seq].data
      const blocks = imageIndexes.map((index) => content.filter(counts)[index])
      return { seq, hidden: blocks.map((block) => (block ? name(block, content) : null)) }
    }),
  )
const isImage = ({ type }) => type === 'image'
const isAttached = (block) => 'attachment' in block
const byPosition = (block, content) => content.indexOf(block)
const byId = (block, content) => [block.attachment.attachmentId, content.filter(isImage).indexOf(block)]

export const OTHER_DAMAGE = {
  'parses arguments that keep their length': parsing((text, printed) => text.length === printed.length),
  'sorts tools by name': each(inMember(ANY, 'tools', (tools) => tools.toSorted((a, b) => (a.name < b.name ? -1 : 1)))),
  'takes a call for the first one with its id': (events) => {
    const first = new Map()
    return events.map(
      inMember(ANY, 'arguments', (text, { id, callId = id }) =>
        callId ? (first.get(callId) ?? first.set(callId, text).get(callId)) : text,
      ),
    )
  },
  'counts files as images, for a position': selecting(isAttached, byPosition),
  'counts files as images, for an id': selecting(isAttached, byId),
  'calls a title unchanged that it has ever seen': sparing('session/title', 'title', ever),
  'calls feedback unchanged that it has ever seen': sparing('feedback/record', 'text', ever),
  'calls a task unchanged that it has ever seen': sparing('team/task', 'task', ever),
  'takes a list with gaps for a range': asRange((list) => list.length > 2),
  'puts a prompt before the context that preceded it': (events) => {
    const kindAt = (at) => events[at]?.type === 'user/message' && events[at].data.source.kind
    const isPair = (at) => kindAt(at) === 'agent-message' && kindAt(at + 1) === 'user'
    return events.map((event, at) => (isPair(at) ? events[at + 1] : isPair(at - 1) ? events[at - 1] : event))
  },
  'swaps input and output tokens': each(
    inMember(ANY, 'usage', (it) => ({ ...it, inputTokens: it.outputTokens, outputTokens: it.inputTokens })),
  ),
  'adds a line break to text': each(inText('user/message', (text) => `${text}\n`)),
  'drops feedback': each((event) => (event.type === 'feedback/record' ? [] : event)),
  'drops a title that was there before': (events) =>
    events.map((event) =>
      event.type === 'session/title' && events.find(({ data }) => data?.title === event.data.title) !== event
        ? []
        : event,
    ),
  'sorts blocks by kind into members': each(
    inObjects(
      'assistant/message',
      ({ content, ...rest }) =>
        content && {
          ...rest,
          thoughts: content.filter(({ type }) => type === 'reasoning'),
          parts: content.filter(({ type }) => type !== 'reasoning'),
        },
    ),
  ),
}

/** Only a mix of options shows these, or a second migration. */
export const HIDDEN_DAMAGE = {
  'keeps cache writes only beside cache reads': each(
    inMember(ANY, 'usage', ({ cacheReadTokens: read, cacheWriteTokens: written, ...rest }) =>
      read === undefined ? rest : { ...rest, cache: { read, ...(written !== undefined && { written }) } },
    ),
  ),
  'takes a temperature of 0 for none': each(inMember(ANY, 'temperature', (degree) => degree || 1)),
  'works out a count that it was given': each(
    inObjects(
      ANY,
      ({ shadowedTokenCount: count, ...rest }) =>
        count !== undefined && { ...rest, hidden: { shadowedTokenCount: rest.shadowedSeqs.length } },
    ),
  ),
}

export const RENAMING = each(
  renaming(
    new Map([
      ['text', 'body'],
      ['content', 'parts'],
      ['type', 'sort'],
      ['usage', 'cost'],
      ['title', 'heading'],
    ]),
  ),
)

const aside = (event, type, data) => ({ type, seq: 0, time: event.time, data })

export const RESTRUCTURING = {
  'renames keys': RENAMING,
  'parses all arguments that print the same': parsing((text, printed) => text === printed),
  'names images by position': selecting(isImage, byPosition),
  'names images by id': selecting(isImage, byId),
  'numbers images among attachments': selecting(isImage, (block, content) => content.filter(isAttached).indexOf(block)),
  'refers to a list of tools that it has seen': (events) => {
    const known = new Map()
    return events.map(
      inObjects('request/header', ({ tools, ...rest }) => {
        const key = JSON.stringify(tools)
        if (known.has(key)) return { ...rest, toolsRef: known.get(key), added: [] }
        if (tools) known.set(key, known.size)
        return undefined
      }),
    )
  },
  'renames types, roles and kinds of block': each((event) => {
    const names = new Map([
      ['user', 'human'],
      ['assistant', 'agent'],
      ['reasoning', 'thinking'],
      ['text', 'markdown'],
    ])
    const rename = (name) => names.get(name) ?? name
    return {
      ...inMember(ANY, 'role', rename)(inMember(ANY, 'type', rename)(event)),
      type: event.type.replace('/', '.'),
    }
  }),
  'wraps payloads and text': each((event) => ({
    ...event,
    data: { v: 5, payload: inText(ANY, (value) => ({ value }))(event).data },
  })),
  'spells flags as words': each(
    inObjects(ANY, ({ isError, interrupted, ...rest }) => ({
      ...rest,
      ...(isError && { status: 'failed' }),
      ...(interrupted && { ending: 'cut' }),
    })),
  ),
  'turns a flag around': each(
    inObjects(ANY, ({ isError, ...rest }) => isError !== undefined && { ...rest, ok: !isError }),
  ),
  'fills in defaults': each(
    inObjects('tool/result|assistant/message', (it) => it.role && { isError: false, pinned: false, ...it }),
  ),
  'drops what repeats': each((event) =>
    without('tool/call', 'arguments')(without(ANY, 'toolCallId')(without(ANY, 'role')(event))),
  ),
  'splits text into lines': each(
    inObjects(ANY, ({ text, ...rest }) => typeof text === 'string' && { ...rest, lines: text.split('\n') }),
  ),
  'splits long text into blocks': each(
    inContent(ANY, (list) =>
      list.flatMap((block) =>
        block.text?.length > 5000 ? block.text.match(/[^]{1,5000}/g).map((text) => ({ ...block, text })) : block,
      ),
    ),
  ),
  'joins the deltas of a stream': each(
    inObjects(
      ANY,
      ({ texts, ...rest }) => texts && { ...rest, joined: texts.join(''), lengths: texts.map(({ length }) => length) },
    ),
  ),
  'stores payloads as JSON text': each((event) => ({ ...event, data: { json: JSON.stringify(event.data) } })),
  'parses arguments where nothing is lost': each(
    inMember(ANY, 'arguments', (text) => (['{}', '[1,2]', '{"a":1}'].includes(text) ? JSON.parse(text) : text)),
  ),
  'calls a title unchanged that repeats the last': sparing(
    'session/title',
    'title',
    (earlier, value) => earlier.at(-1) === value,
  ),
  'writes a list without gaps as a range': asRange((list) => list.every((each, at) => each === list[0] + at)),
  'writes sizes as text': each(inMember(ANY, 'bytes', String)),
  'stores each text once, ahead of its message': (events) => {
    const known = new Map()
    return events.map((event) => {
      const added: any[] = []
      const message = inObjects(ANY, ({ text, ...rest }) => {
        if (typeof text !== 'string') return undefined
        if (!known.has(text))
          added.push(aside(event, 'text/added', { value: text, ref: known.set(text, known.size).get(text) }))
        return { ...rest, textRef: known.get(text) }
      })(event)
      return [...added, message]
    })
  },
  'merges each call into its result': (events) =>
    events.map((event, at) => {
      const isMerged = (index) => events[index]?.type === 'tool/call' && events[index + 1]?.type === 'tool/result'
      if (isMerged(at)) return []
      return isMerged(at - 1) ? { ...event, data: { call: events[at - 1].data, result: event.data } } : event
    }),
  'gives all messages one type': each((event) =>
    event.surfaceOp
      ? { ...event, type: 'message', data: { of: event.type, ...event.data, ...event.data.message, message: null } }
      : event,
  ),
  'keeps blocks in columns': each(
    inContent(ANY, (list) => ({
      kinds: list.map(({ type }) => type),
      texts: list.map(({ text = null }) => text),
      others: list.map(({ type: _type, text: _text, ...rest }) => rest),
    })),
  ),
  'moves reasoning to events before the reply': each((event) => {
    if (event.type !== 'assistant/message') return event
    const { message } = event.data
    const thoughts = message.content.flatMap((block, position) =>
      block.type === 'reasoning' ? aside(event, 'assistant/reasoning', { ...block, position }) : [],
    )
    const content = message.content.filter(({ type }) => type !== 'reasoning')
    return [...thoughts, { ...event, data: { ...event.data, message: { ...message, content } } }]
  }),
  'joins neighbouring text, with its lengths': each(
    inContent(ANY, (list) =>
      list.reduce((joined, block) => {
        const last = joined.at(-1)
        if (block.type !== 'text' || last?.type !== 'text') return [...joined, block]
        return joined.with(-1, {
          ...last,
          text: last.text + block.text,
          cuts: [...(last.cuts ?? []), last.text.length],
        })
      }, []),
    ),
  ),
  'lists usage as pairs': each(inMember(ANY, 'usage', Object.entries)),
  'gives usage an event of its own': each((event) => {
    if (event.type !== 'assistant/message' || !event.data.usage) return event
    const { usage, ...data } = event.data
    return [{ ...event, data }, aside(event, 'assistant/usage', usage)]
  }),
  'gives each block an event of its own': each((event) => {
    if (event.type !== 'user/message') return event
    const { content, ...data } = event.data
    return [{ ...event, data }, ...content.map((block) => aside(event, 'user/block', block))]
  }),
  'sorts blocks by kind, with their positions': each(
    inObjects('assistant/message', ({ content, ...rest }) => {
      const placed = content?.map((block, position) => ({ ...block, position }))
      return (
        placed && {
          ...rest,
          thoughts: placed.filter(({ type }) => type === 'reasoning'),
          parts: placed.filter(({ type }) => type !== 'reasoning'),
        }
      )
    }),
  ),
  'stores each attachment once, ahead of its message': (events) => {
    const known = new Map()
    return events.map((event) => {
      const added: any[] = []
      const message = inMember(ANY, 'attachment', (attachment) => {
        const key = JSON.stringify(attachment)
        if (!known.has(key))
          added.push(aside(event, 'attachment/added', { ...attachment, ref: known.set(key, known.size).get(key) }))
        return { ref: known.get(key) }
      })(event)
      return [...added, message]
    })
  },
  'merges a todo list into the event after it': (events) =>
    events.map((event, at) => {
      const isMerged = (index) => events[index]?.type === 'todo/write' && index % 2 === 0 && index + 1 < events.length
      if (isMerged(at)) return []
      return isMerged(at - 1) ? { ...event, data: { ...event.data, earlier: events[at - 1].data } } : event
    }),
  'adds a block to each prompt': each(
    inContent('user/message', (list) => [{ type: 'text', text: 'Migrated' }, ...list]),
  ),
  'spells replacement anew': each(({ surfaceOp, ...event }) =>
    typeof surfaceOp === 'object' ? { ...event, replaces: [surfaceOp.startSeq, surfaceOp.endSeq] } : event,
  ),
  'counts time in microseconds': each((event) => ({ ...event, time: event.time * 1000 })),
}

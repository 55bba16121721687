// What DSH's Session asks of one event, in the releases that wrote v3 and in those that write v4.

import { itemsOf, membersOf } from '../kernel/json.ts'
import { judgedOnce } from '../kernel/judged-once.ts'
import type { JsonObject, SessionEvent } from '../kernel/model.ts'
import type { Fault, Origin } from '../kernel/refusal.ts'
import { firstFault } from '../payload-rules/faults.ts'
import { flaw, type Rule } from '../payload-rules/rule.ts'
import { array, name, oneOf } from '../payload-rules/scalars.ts'
import { agree, ALSO, compile, list, open, single } from '../payload-rules/shapes.ts'
import { member } from '../unchecked.ts'
import { envelopeOf } from '../v2/envelopes.ts'
import { errorIsMarkedInBlock } from '../v2/vocabulary.ts'
import { emptyMembersOf } from '../v3/events.ts'
import { developerContent, errorIsMarked, headerSeqForAdditions, toolMessage, toolSource } from '../v4/messages.ts'
import { TOOL_CHANGES } from '../v4/rows.ts'

type Block = JsonObject | null

export interface Era {
  /** Whole events, by type: the messages, and the request header. */
  events: ReadonlyMap<string, Rule>
  /** By those rules. An event of any other type must stay off the surface. */
  eventFault: (event: SessionEvent, origin: Origin) => Fault | undefined
  /** A tool result's message without the part that a replacement may change. */
  withoutOutput: (message: unknown) => JsonObject
  /** The image blocks of a message, in the order in which `image/offload` numbers them, and any null block. */
  imagesOf: (message: unknown) => Block[]
}

const canonicalHeader: Rule<JsonObject> = (header) => {
  if (Object.hasOwn(header, 'system')) return flaw('unexpected-member', 'belongs in a system/message', 'system')
  const [key] = emptyMembersOf(header)
  return key === undefined ? undefined : flaw('empty-optional-member', 'must be left out when it is empty', key)
}

const logOnlyMember: Rule = () => flaw('unexpected-member', 'is allowed only on messages')
const offSurface = { 'surfaceOp?': logOnlyMember, 'sourceEventSeqs?': logOnlyMember }

const logOnlyEvent = open(offSurface)

const requestHeader = open({ ...offSurface, data: open({ header: open({ [ALSO]: [canonicalHeader] }) }) })

function eventsOf(payloads: Record<string, Rule>): Pick<Era, 'events' | 'eventFault'> {
  const messages = Object.entries(payloads).map(
    ([type, data]) => [type, compile({ ...envelopeOf(type, 'startSeq', 'endSeq'), data })] as const,
  )
  const events = new Map([...messages, ['request/header', requestHeader]])
  const eventFault = judgedOnce((event: SessionEvent) =>
    firstFault(events.get(event.type) ?? logOnlyEvent, event, event.seq),
  )
  return { events, eventFault }
}

const anySource = open({ kind: name })
const modelSource = open({ kind: oneOf('model'), provider: name, model: name })

function messageOf(role: string, source: Rule, content: Rule): Rule {
  return open({ id: name, role: oneOf(role), source, content })
}

const wrappedResult = open({
  id: name,
  role: oneOf('user'),
  source: toolSource,
  content: list(open({ type: oneOf('tool-result'), content: array }), single),
  [ALSO]: [
    agree(
      'content',
      'must hold the result of the call that source.callId names',
      ({ source, content }) => member(member(content, 0), 'toolCallId') === member(source, 'callId'),
    ),
  ],
})

const blocksOf = (holder: unknown): Block[] => itemsOf(member(holder, 'content')) as Block[]
const isImageOrNull = (block: Block): boolean => block === null || block.type === 'image'

function nestedImagesOf(holder: unknown): Block[] {
  return blocksOf(holder).flatMap((block) =>
    block?.type === 'tool-result' ? nestedImagesOf(block) : isImageOrNull(block) ? [block] : [],
  )
}

const V3_ERA: Era = {
  ...eventsOf({
    'system/message': open({ message: messageOf('system', open({ kind: oneOf('plugin'), plugin: name }), array) }),
    'user/message': messageOf('user', anySource, array),
    'assistant/message': open({ message: messageOf('assistant', modelSource, array) }),
    'tool/result': open({ message: wrappedResult, [ALSO]: [errorIsMarkedInBlock] }),
  }),
  withoutOutput: (message) => ({ ...membersOf(message), content: { ...blocksOf(message)[0], content: null } }),
  imagesOf: nestedImagesOf,
}

const ordinaryContent = list((block) =>
  TOOL_CHANGES.has(member(block, 'type')) ? flaw('invalid-value', 'needs a developer/message', 'type') : undefined,
)
const ordinaryResult = open({ content: ordinaryContent })

const V4_ERA: Era = {
  ...eventsOf({
    'system/message': open({ message: messageOf('system', open({ kind: oneOf('system-prompt') }), ordinaryContent) }),
    'developer/message': open({
      message: messageOf('developer', anySource, developerContent),
      [ALSO]: [headerSeqForAdditions],
    }),
    'user/message': messageOf('user', anySource, ordinaryContent),
    'assistant/message': open({ message: messageOf('assistant', modelSource, ordinaryContent) }),
    'tool/result': open({
      message: (message, seq) => toolMessage(message, seq) ?? ordinaryResult(message, seq),
      [ALSO]: [errorIsMarked],
    }),
  }),
  withoutOutput: (message) => ({ ...membersOf(message), content: null }),
  imagesOf: (message) => blocksOf(message).filter(isImageOrNull),
}

/** Nothing is known of the Session of the releases before v3, nor of a fork's after v4. */
export function eraOf(version: number): Era | undefined {
  return version === 4 ? V4_ERA : version === 3 ? V3_ERA : undefined
}

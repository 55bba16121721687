// Whether corrected events hold the conversation of the events that went in, apart from what the corrections list.
//
// It knows nothing of how a correction works. Each event is held to the law that judges edges, against those that it
// became, and the model must see the same messages in the same order. So no more than one event is kept at a time.

import { conversationDamage, describeDamage } from '../../../conversation/compare.ts'
import { type Damage, PHRASES } from '../../../conversation/damage.ts'
import { MESSAGE_TYPES } from '../../../conversation/pieces.ts'
import { visibleOf } from '../../../conversation/visibility.ts'
import { itemsOf, membersOf } from '../../../formats/kernel/json.ts'
import type { SessionEvent } from '../../../formats/kernel/model.ts'
import type { Origin } from '../../../formats/kernel/refusal.ts'
import { copyJson } from '../../../formats/kernel/whole-log.ts'
import { member, sameJson, soleItem } from '../../../formats/unchecked.ts'
import type { UnmendedLog } from './model.ts'
import type { Deed } from './round.ts'
import { ID_KEYS, mapStrings, startsWith, withValueAt } from './values.ts'

type Harm = UnmendedLog['harm']

interface Placed extends Pick<SessionEvent, 'seq' | 'surfaceOp'> {
  key: unknown
  origin: Origin
}

const HALVES = /[\ud800-\udfff\ufffd]|\\u(d[89a-f][\da-f]{2}|fffd)/gi
const CLOSING_CODES = new Set<unknown>(['TOOL_NOT_STARTED', 'TOOL_OUTCOME_UNKNOWN'])
/** The edge to v3 writes its system messages at these, from a prompt that the header before may hold. */
const PROMPT_PLACES = new Set<unknown>(['step/start', 'request/header'])

export class Guard {
  private readonly deeds: ReadonlyMap<unknown, readonly Deed[]>
  private readonly spansEdges: boolean
  private readonly waiting = new Map<unknown, [event: SessionEvent, origin: Origin]>()
  private readonly before: Placed[] = []
  private readonly after: Placed[] = []
  private inHand: { key: unknown; origin: Origin; heirs: SessionEvent[] } | undefined
  private harm: Harm

  /** `deeds` are by line. With `spansEdges`, the events are migrated on their way. */
  constructor(deeds: ReadonlyMap<unknown, readonly Deed[]>, spansEdges: boolean) {
    this.deeds = deeds
    this.spansEdges = spansEdges
  }

  acceptBefore(event: SessionEvent, origin: Origin): void {
    if (event.type === 'assistant/chunk') return
    const { seq, surfaceOp } = event
    const key = this.keyOf(origin)
    const deeds = this.deeds.get(origin.line)
    this.waiting.set(key, [deeds ? copyJson(event) : event, origin])
    if (isMessage(event) && !deeds?.some(({ withdraws }) => withdraws))
      this.before.push({ seq, surfaceOp, key, origin })
  }

  acceptAfter(event: SessionEvent, origin: Origin): void {
    const { seq, surfaceOp } = event
    const key = this.keyOf(origin)
    if (this.inHand?.key !== key) this.settle()
    ;(this.inHand ??= { key, origin, heirs: [] }).heirs.push(event)
    if (isMessage(event)) this.after.push({ seq, surfaceOp, key, origin })
  }

  finish(): Harm {
    this.settle()
    for (const [, origin] of this.waiting.values()) this.blame(origin, `the event ${PHRASES.lost}`)
    const messages = new Set(this.before.map(({ key }) => key))
    const [was, is] = [visibleOf(this.before), visibleOf(this.after).filter(({ key }) => messages.has(key))]
    this.compare(was, is, 'hidden')
    this.compare(is, was, 'revealed')
    const stays = ({ origin }: Placed): boolean => !this.deeds.get(origin.line)?.some(({ moves }) => moves)
    const order = is.filter(stays)
    const misplaced = was.filter(stays).find(({ key }, index) => key !== order[index]?.key)
    if (misplaced) this.blame(misplaced.origin, `the message ${PHRASES.reordered}`)
    return this.harm
  }

  /** Several migrated events may come from one line, and then each has an origin of its own. */
  private keyOf(origin: Origin): unknown {
    return this.spansEdges ? origin.line : origin
  }

  private compare(seen: Placed[], others: Placed[], kind: 'hidden' | 'revealed'): void {
    const keys = new Set(others.map(({ key }) => key))
    const odd = seen.find(({ key }) => !keys.has(key))
    if (odd)
      this.blame(
        odd.origin,
        kind === 'hidden' ? `the message ${PHRASES.hidden}` : 'the message was replaced, and is seen again',
      )
  }

  private settle(): void {
    if (!this.inHand) return
    const { key, origin, heirs } = this.inHand
    const [event] = this.waiting.get(key) ?? []
    this.inHand = undefined
    // An edge may write events of its own under a line before it writes the event of that line.
    if (this.spansEdges && event && isMessage(event) && !heirs.some(isMessage) && !this.deeds.has(origin.line)) return
    this.waiting.delete(key)
    if (this.spansEdges && PROMPT_PLACES.has(origin.eventType)) return
    const spoken = heirs.filter((heir) => isMessage(heir) && !saysNothing(heir))
    if (spoken.length > (event && isMessage(event) ? 1 : 0)) this.blame(origin, 'a message was added')
    if (event) this.judge(event, heirs, origin)
  }

  private judge(event: SessionEvent, heirs: SessionEvent[], origin: Origin): void {
    const deeds = this.deeds.get(origin.line) ?? []
    const isSame = (heir: SessionEvent): boolean =>
      this.spansEdges ? sameJson(contentOf(heir), contentOf(event)) : sameJson(heir.data, event.data)
    if (deeds.length === 0 && (!isMessage(event) || heirs.some(isSame))) return
    const isHuman = ({ data }: SessionEvent): boolean => member(member(data, 'source'), 'kind') === 'user'
    if (event.type === 'user/message' && !isHuman(event) && heirs.some(isHuman))
      this.blame(origin, 'the message is now said to be from a person')

    const hasHalves = deeds.some(({ name }) => name === 'replaceHalves')
    const [one, others] = [[event], heirs].map((events) => (hasHalves ? events.map(withoutHalves) : events)) as [
      SessionEvent[],
      SessionEvent[],
    ]
    const listed = deeds.flatMap(({ dropped = [] }) => dropped.map(({ keyPath }) => keyPath))
    const isListed = ({ keyPath }: Damage): boolean => listed.some((start) => startsWith(keyPath, start))
    const lost = damageWithin(one, others).find((it) => this.isContent(it) || (!it.doubt && !isListed(it)))
    if (lost) this.blame(origin, describeDamage({ ...lost, event: { ...event, seq: origin.seq ?? event.seq } }))
    // What the result holds and the original does not is, seen from the other side, a loss.
    const own = others.filter((heir) => isMessage(event) || !isMessage(heir))
    if (damageWithin(own, one).some((damage) => this.isContent(damage)))
      this.blame(origin, 'the message has content that it did not have')
  }

  /** No list excuses a change to what a message says. Between two formats, only what is certain counts. */
  private isContent({ keyPath, doubt, event }: Damage): boolean {
    const holdsMessages = MESSAGE_TYPES.has(event.type) || event.type === 'agent/inbox/spliced'
    return holdsMessages && keyPath.includes('content') && !(doubt && this.spansEdges)
  }

  private blame(origin: Origin, message: string): void {
    this.harm ??= { ...origin, message }
  }
}

/** Ids only tie events together, which the rules judge, and what is seen depends on the whole log. */
function damageWithin(one: SessionEvent[], other: SessionEvent[]): Damage[] {
  const isId = ({ keyPath }: Damage): boolean => ID_KEYS.has(keyPath.at(-1))
  return conversationDamage(one, other).filter((it) => it.kind !== 'hidden' && it.kind !== 'revealed' && !isId(it))
}

function isMessage({ surfaceOp, type }: SessionEvent): boolean {
  return surfaceOp !== undefined && MESSAGE_TYPES.has(type)
}

/** An empty system message, or the result that DSH itself gives to a call without one. */
function saysNothing(event: SessionEvent): boolean {
  if (event.type === 'tool/result') return CLOSING_CODES.has(member(member(event.data, 'error'), 'code'))
  return event.type === 'system/message' && itemsOf(contentOf(event)).length === 0
}

/** In any released format. */
function contentOf({ data }: SessionEvent): unknown {
  const { content } = membersOf(member(data, 'message') ?? data)
  const only = membersOf(soleItem(content))
  return only.type === 'tool-result' ? only.content : content
}

/** A stream may have the two halves of a whole character in two fragments, and so is left out. */
function withoutHalves(event: SessionEvent): SessionEvent {
  return mapStrings(withValueAt(event, ['data', 'stream'], undefined), (text) => text.replace(HALVES, '?'))
}

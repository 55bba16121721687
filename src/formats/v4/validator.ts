// The whole-log rules of v4: vocabulary and retired syntax, then messages and markers, then relationships.

import { DELIVERY, deliveryFault, deliveryPayload } from '../delivery.ts'
import { unknownTypeFault } from '../edge.ts'
import { isObject, membersOf } from '../kernel/json.ts'
import type { SessionEvent, SessionHeader } from '../kernel/model.ts'
import type { Fault, Origin } from '../kernel/refusal.ts'
import type { CreateLogValidator } from '../kernel/validator.ts'
import { LogRules } from '../log-rules/log-rules.ts'
import { V4_RELATIONSHIPS } from '../log-rules/relationships/dialect.ts'
import { Relationships } from '../log-rules/relationships/relationships.ts'
import { firstFault, invalidMember } from '../payload-rules/faults.ts'
import { name } from '../payload-rules/scalars.ts'
import { open } from '../payload-rules/shapes.ts'
import { isSeedMarker } from '../seed-marker.ts'
import { member } from '../unchecked.ts'
import { ChildEntries, entryFault } from './child-entries.ts'
import { lifting, type V4Dialect } from './dialect.ts'
import { messageFault, sharedRowFault, syntaxFault } from './rows.ts'
import { sectionsFault } from './sections.ts'
import { messageSlots, missingMessageFault, type RowSlot } from './slots.ts'

/** Their payloads must be objects. That of any other type may be anything, unless a rule of its own says otherwise. */
const RELATED_TYPES: ReadonlySet<string> = new Set([
  ...V4_RELATIONSHIPS.surfaceTypes,
  ...V4_RELATIONSHIPS.dispatchTypes,
  ...['turn', 'step', 'compaction'].flatMap((scope) => [`${scope}/start`, `${scope}/end`]),
  'assistant/attempt',
  'command/done',
  'command/run',
  'compaction/prune',
  'compaction/summary',
  'llm/retry',
  'llm/retry-started',
  'request/context',
  'request/header',
  'session/end-seed',
  'session/title',
  'session/title-llm-request',
  'tool/call',
])

const delivery = deliveryPayload(4)
const attributed = open({ source: open({ kind: name }) })

export function v4LogValidator(dialect: V4Dialect): CreateLogValidator {
  return (header) => new V4Rules(header, dialect)
}

class V4Rules extends LogRules {
  private readonly dialect: V4Dialect
  private readonly relationships = new Relationships(V4_RELATIONSHIPS, this.passes.relationships)
  private entries: ChildEntries

  constructor(header: SessionHeader, dialect: V4Dialect) {
    super(header)
    this.dialect = dialect
    this.entries = new ChildEntries(dialect.entryForms)
  }

  protected judge(event: SessionEvent, origin: Origin): void {
    const { type, data } = event
    const { eventTypes, hasSections } = this.dialect
    const { vocabulary, payloads, relationships } = this.passes
    if (!eventTypes.has(type)) {
      if (event.ignorable === true) return
      return vocabulary.note(this.hinted(unknownTypeFault(type, 4), (later) => later.eventTypes.has(type)))
    }
    const slots = messageSlots(type, membersOf(data))
    // In a fork's later format, an edge may have changed the row since the codec passed it.
    if (this.header.version !== 4 || sharedRowFault(event, origin)) {
      vocabulary.note(syntaxFault(event, slots))
      payloads.note(messageFault(event, slots))
    }
    if (isObject(data)) payloads.note(missingMessageFault(type, data, slots) ?? sourceFault(slots))
    if (type === DELIVERY) this.judgeDelivery(event)
    else if (hasSections && type === 'system/message') payloads.note(sectionsFault(member(data, 'message')))
    else if (type === 'subagent/catalog') this.judgeEntry(event)
    else if (isSeedMarker(event)) this.entries = new ChildEntries(this.dialect.entryForms)
    if (!RELATED_TYPES.has(type)) return
    if (!isObject(data)) relationships.note(invalidMember(['data'], 'an object', data))
    this.relationships.accept(event, membersOf(data))
  }

  private judgeDelivery(event: SessionEvent): void {
    const { header, dialect, passes } = this
    passes.payloads.note(firstFault(delivery, event.data, event.seq, ['data']))
    const fault = member(event.data, 'sessionFormatVersion') === 4 && deliveryFault(event, header, 0)
    if (!fault) return
    passes.payloads.suspect(fault, (cut) => event.seq >= cut)
    if (dialect.inheritanceNeedsParent && header.parentSession === undefined)
      passes.payloads.note(this.hinted(fault, (later) => !later.inheritanceNeedsParent))
  }

  private judgeEntry({ seq, data }: SessionEvent): void {
    const fault = this.entries.add(data)
    if (!fault) return
    const accepts = (later: V4Dialect) => fault.code === 'invalid-child-entry' && !entryFault(data, later.entryForms)
    this.passes.payloads.suspect(this.hinted(fault, accepts), (cut) => seq >= cut)
  }

  private hinted(fault: Fault, accepts: (later: V4Dialect) => boolean): Fault {
    return { ...fault, ...lifting(this.dialect, accepts) }
  }
}

function sourceFault(slots: readonly RowSlot[]): Fault | undefined {
  const slot = slots.find(({ value }) => attributed(value, 0))
  return slot && firstFault(attributed, slot.value, 0, slot.keyPath)
}

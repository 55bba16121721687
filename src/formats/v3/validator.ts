// The whole-log rules of v3: canonical events and the system head, then vocabulary, then v2's relationships.

import { unknownTypeFault } from '../edge.ts'
import { isObject, membersOf } from '../kernel/json.ts'
import type { JsonObject, SessionEvent, SessionHeader } from '../kernel/model.ts'
import type { Fault } from '../kernel/refusal.ts'
import type { CreateLogValidator } from '../kernel/validator.ts'
import { FrozenRules } from '../log-rules/frozen-rules.ts'
import { relationshipFault } from '../log-rules/relationships/codes.ts'
import { V3_RELATIONSHIPS } from '../log-rules/relationships/dialect.ts'
import { firstOf, Latch } from '../log-rules/relationships/latch.ts'
import { SystemHead } from '../log-rules/relationships/system-head.ts'
import { invalidMember } from '../payload-rules/faults.ts'
import { isInheritedName, member } from '../unchecked.ts'
import { V2_RELATED_TYPES } from '../v2/validator.ts'
import { RENAMED_TYPES, v3EventFaults } from './events.ts'

const RELATED_TYPES: ReadonlySet<string> = new Set([
  ...[...V2_RELATED_TYPES].map((type) => RENAMED_TYPES.get(type) ?? type),
  'system/message',
])

export function v3LogValidator(knownTypes: ReadonlySet<string>): CreateLogValidator {
  return (header) => new V3Rules(header, knownTypes)
}

class V3Rules extends FrozenRules {
  private readonly knownTypes: ReadonlySet<string>
  private readonly head = new SystemHead()
  private readonly stepLatch = new Latch()
  /** The payload of the last `step/start`, until its step or turn ends. The first pass does not check its numbers. */
  private step?: JsonObject

  constructor(header: SessionHeader, knownTypes: ReadonlySet<string>) {
    super(header, V3_RELATIONSHIPS, RELATED_TYPES)
    this.knownTypes = knownTypes
  }

  protected judge(event: SessionEvent): void {
    const { canonicalForm, vocabulary } = this.passes
    const { type } = event
    canonicalForm.note(v3EventFaults(event, this.knownTypes)?.[0])
    canonicalForm.note(this.readAhead(event))
    if (V3_RELATIONSHIPS.surfaceTypes.has(type)) canonicalForm.note(this.head.place(event))
    const isKnown = this.knownTypes.has(type) || isInheritedName(type)
    if (!isKnown && event.ignorable !== true) vocabulary.note(unknownTypeFault(type, 3))
    this.relate(event)
  }

  /** What the first pass reads of a payload, and so refuses before an unknown type anywhere in the log. */
  private readAhead({ type, data }: SessionEvent): Fault | undefined {
    switch (type) {
      case 'step/start':
        this.step = membersOf(data)
        this.stepLatch.reset()
        return objectFault(data, 'data')
      case 'step/end':
      case 'turn/end':
        this.step = undefined
        return undefined
      case 'system/message':
        return this.stepLatch.pass(this.stepFault(membersOf(data)))
      case 'compaction/prune':
      case 'compaction/summary':
        return firstOf(objectFault(data, 'data'), this.head.spare(data))
      case 'tool/result':
        return toolErrorFault(membersOf(data))
      default:
        return undefined
    }
  }

  private stepFault({ turn, step }: JsonObject): Fault | undefined {
    if (!this.step) return relationshipFault('outside-step', 'the event needs an open step, but there is none')
    const key = turn === this.step.turn ? step !== this.step.step && 'step' : 'turn'
    return key
      ? relationshipFault(`wrong-${key}`, `the event names another ${key} than the open one`, ['data', key])
      : undefined
  }
}

function toolErrorFault({ error, message }: JsonObject): Fault | undefined {
  if (member(error, 'code') === 'TOOL_NOT_STARTED')
    return objectFault(member(message, 'source'), 'data', 'message', 'source')
  return error === undefined ? undefined : objectFault(error, 'data', 'error')
}

function objectFault(value: unknown, ...keyPath: string[]): Fault | undefined {
  return isObject(value) ? undefined : invalidMember(keyPath, 'an object', value)
}

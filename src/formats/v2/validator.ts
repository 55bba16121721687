// The whole-log rules of v2: vocabulary and envelopes, then relationships. Payloads are read, but not checked.

import { unknownTypeFault } from '../edge.ts'
import type { SessionEvent, SessionHeader } from '../kernel/model.ts'
import type { Fault } from '../kernel/refusal.ts'
import type { CreateLogValidator } from '../kernel/validator.ts'
import { FrozenRules } from '../log-rules/frozen-rules.ts'
import { V2_RELATIONSHIPS } from '../log-rules/relationships/dialect.ts'
import { firstFault, invalidMember } from '../payload-rules/faults.ts'
import { anything } from '../payload-rules/scalars.ts'
import { compile } from '../payload-rules/shapes.ts'
import { isInheritedName } from '../unchecked.ts'
import { envelope } from './codec.ts'
import { LOG_ONLY } from './envelopes.ts'
import { V2_EVENT_TYPES, V2_SURFACE_TYPES } from './vocabulary.ts'

/** An ignorable chunk event is still held to its step. */
export const V2_RELATED_TYPES: ReadonlySet<string> = new Set([...V2_EVENT_TYPES, 'assistant/chunk'])

const logOnly = compile({ ...LOG_ONLY, seq: anything })

export function v2LogValidator(knownTypes: ReadonlySet<string>): CreateLogValidator {
  return (header) => new V2Rules(header, knownTypes)
}

class V2Rules extends FrozenRules {
  private readonly knownTypes: ReadonlySet<string>

  constructor(header: SessionHeader, knownTypes: ReadonlySet<string>) {
    super(header, V2_RELATIONSHIPS, V2_RELATED_TYPES)
    this.knownTypes = knownTypes
  }

  protected judge(event: SessionEvent): void {
    this.passes.vocabulary.note(this.envelopeFault(event))
    this.relate(event)
  }

  private envelopeFault(event: SessionEvent): Fault | undefined {
    const { type, ignorable } = event
    if (typeof type !== 'string') return invalidMember(['type'], 'a string', type)
    const isFrozen = V2_EVENT_TYPES.has(type) || isInheritedName(type)
    if (!isFrozen && !this.knownTypes.has(type) && ignorable !== true) return unknownTypeFault(type, 2)
    return firstFault(isFrozen && !V2_SURFACE_TYPES.has(type) ? logOnly : envelope, event, 0)
  }
}

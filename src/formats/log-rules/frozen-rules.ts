// What formats v2 and v3 ask alike of an event in their last two passes.

import { DELIVERY, deliveryFault } from '../delivery.ts'
import { isObject, membersOf } from '../kernel/json.ts'
import type { SessionEvent, SessionHeader } from '../kernel/model.ts'
import { invalidMember } from '../payload-rules/faults.ts'
import { isInheritedName, member } from '../unchecked.ts'
import { LogRules } from './log-rules.ts'
import type { Dialect } from './relationships/dialect.ts'
import { Relationships } from './relationships/relationships.ts'

export abstract class FrozenRules extends LogRules {
  private readonly relationships: Relationships
  private readonly relatedTypes: ReadonlySet<string>

  /** An event of one of `relatedTypes` needs an object as its payload, whether or not a rule reads it. */
  constructor(header: SessionHeader, dialect: Dialect, relatedTypes: ReadonlySet<string>) {
    super(header)
    this.relatedTypes = relatedTypes
    this.relationships = new Relationships(dialect, this.passes.relationships)
  }

  protected relate(event: SessionEvent): void {
    const { type, data } = event
    if (!this.relatedTypes.has(type) && !isInheritedName(type)) return
    const pass = type === 'session/end-seed' ? this.passes.vocabulary : this.passes.relationships
    if (!isObject(data)) pass.note(invalidMember(['data'], 'an object', data))
    if (type === DELIVERY) this.suspectDelivery(event)
    this.relationships.accept(event, membersOf(data))
  }

  /** Only the cut, which is known at the end, tells whether a marker may name another session. */
  private suspectDelivery(event: SessionEvent): void {
    const { header } = this
    const fault = member(event.data, 'sessionFormatVersion') === header.version && deliveryFault(event, header, 0)
    if (fault) this.passes.relationships.suspect(fault, (cut) => deliveryFault(event, header, cut) !== undefined)
  }
}

// The whole-log rules of v1: vocabulary and envelopes. It checks no payload and no relationship.

import { unknownTypeFault } from '../edge.ts'
import type { EventRun, SessionEvent, SessionHeader } from '../kernel/model.ts'
import type { Origin } from '../kernel/refusal.ts'
import type { CreateLogValidator } from '../kernel/validator.ts'
import { LogRules } from '../log-rules/log-rules.ts'
import { firstFault, invalidMember } from '../payload-rules/faults.ts'
import { isChunkRun } from '../v0/packed-rows.ts'
import { envelope } from '../v2/codec.ts'

export function v1LogValidator(knownTypes: ReadonlySet<string>): CreateLogValidator {
  return (header) => new V1Rules(header, knownTypes)
}

class V1Rules extends LogRules {
  private readonly knownTypes: ReadonlySet<string>

  constructor(header: SessionHeader, knownTypes: ReadonlySet<string>) {
    super(header)
    this.knownTypes = knownTypes
  }

  /** The codec has checked all that there is to check in the members of a packed row. */
  acceptRun(run: EventRun, origin: Origin): void {
    if (isChunkRun(run) && run.firstSeq === this.eventCount && this.knownTypes.has('assistant/chunk')) {
      this.eventCount += run.eventCount
    } else {
      for (const event of run.expand()) this.acceptEvent(event, origin)
    }
  }

  protected judge(event: SessionEvent): void {
    const { type, ignorable } = event
    const pass = this.passes.vocabulary
    if (typeof type !== 'string') pass.note(invalidMember(['type'], 'a string', type))
    else if (!this.knownTypes.has(type) && ignorable !== true) pass.note(unknownTypeFault(type, 1))
    else pass.note(firstFault(envelope, event, 0))
  }

  /** The cut of v1 is in its header. */
  protected override markerFault(): undefined {}
}

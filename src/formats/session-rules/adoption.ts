// What a provider asks of each event that it reads, without building a Session.

import { formatFault } from '../codes.ts'
import { unknownTypeFault } from '../edge.ts'
import type { SessionEvent } from '../kernel/model.ts'
import type { Fault, Origin } from '../kernel/refusal.ts'
import { member } from '../unchecked.ts'
import { type Era, eraOf } from './eras.ts'

/** Judges one event of a log in the format `version`. DSH looks for unsupported events first, in a pass of its own. */
export function adoptionFault(
  event: SessionEvent,
  version: number,
  knownTypes: ReadonlySet<string>,
  origin: Origin,
): Fault | undefined {
  const { type, data, ignorable } = event
  if (!knownTypes.has(type) && ignorable !== true) return unknownTypeFault(type, version)
  if (type === 'request/header' && member(data, 'reason') === 'fallback') {
    return formatFault('retired-member', 'data.reason is the retired "fallback"', ['data', 'reason'])
  }
  const era = eraOf(version)
  return era && shapeFault(event, era, knownTypes, origin)
}

/** The form that a Session relies on. */
export function shapeFault(
  event: SessionEvent,
  era: Era,
  knownTypes: ReadonlySet<string>,
  origin: Origin,
): Fault | undefined {
  const isOpaque = event.ignorable === true && !knownTypes.has(event.type) && !era.events.has(event.type)
  return isOpaque ? undefined : era.eventFault(event, origin)
}

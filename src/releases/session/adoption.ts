// What a provider asks of each event that it reads, without building a Session.

import type { SessionEvent } from '../../format/model.ts'
import type { Fault } from '../../format/refusal.ts'
import { firstFault } from '../admission/faults.ts'
import { eraOf, logOnlyEvent } from './eras.ts'

/** Judges one event of a log in the format `version`. That its type is known or ignorable is checked elsewhere. */
export function adoptionFault(
  event: SessionEvent,
  version: number,
  knownTypes: ReadonlySet<string>,
): Fault | undefined {
  const era = eraOf(version)
  if (!era) return undefined
  const isOpaque = event.ignorable === true && !knownTypes.has(event.type)
  return firstFault(era.events.get(event.type) ?? (isOpaque ? undefined : logOnlyEvent), event, event.seq)
}

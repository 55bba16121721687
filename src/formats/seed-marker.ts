// The event that marks the end of a fork's inherited part, from v2 on.

import { formatFault } from './codes.ts'
import { membersOf } from './kernel/json.ts'
import type { SessionEvent } from './kernel/model.ts'
import type { Fault } from './kernel/refusal.ts'

export function isSeedMarker({ type, data }: SessionEvent): boolean {
  return type === 'session/end-seed' && membersOf(data).inherited === true
}

export function unexpectedMarkerFault(): Fault {
  const message = 'data.inherited marks the end of an inherited part, but the header is not seeded'
  return formatFault('unexpected-seed-marker', message, ['data', 'inherited'])
}

export function missingMarkerFault(): Fault {
  const message = 'the header is seeded, but no session/end-seed event marks the end of the inherited part'
  return formatFault('missing-seed-marker', message, ['isSeeded'])
}

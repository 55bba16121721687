// A delivery marker of the log's own format names its session, unless a fork inherited it.

import type { SessionEvent, SessionHeader } from '../../format/model.ts'
import type { Fault } from '../../format/refusal.ts'
import { describeValue } from '../../format/wording.ts'
import { member } from '../admission/values.ts'
import { relationshipFault as fault } from './codes.ts'

export const DELIVERY_MARKER = 'session-log-deepseek/delivery-accepted'

/** The fault of a marker of this format that names another session. It stands unless `isInherited`. */
export function foreignDelivery({ data }: SessionEvent, header: SessionHeader, version: number): Fault | undefined {
  const sessionId = member(data, 'sessionId')
  if (member(data, 'sessionFormatVersion') !== version || sessionId === header.id) return undefined
  const message = `the delivery marker names the session ${describeValue(sessionId)}, not this one`
  return fault('delivery-wrong-session', message, ['data', 'sessionId'])
}

export function isInherited(seq: number, header: SessionHeader, inheritedEventCount: number): boolean {
  return header.parentSession !== undefined && seq < inheritedEventCount
}

// Delivery markers. One of another format keeps that format's numbering, and is not looked into.

import { formatFault } from './codes.ts'
import { membersOf } from './kernel/json.ts'
import type { JsonObject, SessionEvent, SessionHeader } from './kernel/model.ts'
import type { Fault } from './kernel/refusal.ts'
import { describeValue } from './kernel/wording.ts'
import type { Rule } from './payload-rules/rule.ts'
import { count, earlier, name } from './payload-rules/scalars.ts'
import { ALSO, open } from './payload-rules/shapes.ts'

export const DELIVERY = 'session-log-deepseek/delivery-accepted'

/** For `ALSO`: what a marker must hold if it is of the format `version`. */
export function ownDelivery(version: number): Rule<JsonObject> {
  const own = open({ throughSeq: earlier, sessionId: name })
  return (data, seq) => (data.sessionFormatVersion === version ? own(data, seq) : undefined)
}

/** The payload from v3 on, which may have further members. */
export function deliveryPayload(version: number): Rule {
  return open({ 'sessionFormatVersion?': count, [ALSO]: [ownDelivery(version)] })
}

/** Judges a delivery marker of the log's own generation. Only a fork's inherited ones may name another session. */
export function deliveryFault({ seq, data }: SessionEvent, header: SessionHeader, cut: number): Fault | undefined {
  const { sessionId } = membersOf(data)
  if (sessionId === header.id || (header.parentSession !== undefined && seq < cut)) return undefined
  const message = `data.sessionId is ${describeValue(sessionId)}, which is not this session`
  return formatFault('delivery-wrong-session', message, ['data', 'sessionId'])
}

// The payload of a delivery marker. One of another format keeps that format's numbering, and is not looked into.

import type { JsonObject } from '../../format/model.ts'
import type { Rule } from '../payload-rules/rule.ts'
import { count, earlier, name } from '../payload-rules/scalars.ts'
import { ALSO, open } from '../payload-rules/shapes.ts'

export function deliveryPayload(activeVersion: number): Rule {
  const active = open({ throughSeq: earlier, sessionId: name })
  const ifActive: Rule<JsonObject> = (data, seq) =>
    data.sessionFormatVersion === activeVersion ? active(data, seq) : undefined
  return open({ 'sessionFormatVersion?': count, [ALSO]: [ifActive] })
}

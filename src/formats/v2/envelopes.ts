// The members of an event around its `data`, as the edge to v3 and v3 itself demand them.

import { isObject } from '../kernel/json.ts'
import { anything, count, earlier, integer, oneOf, string } from '../payload-rules/scalars.ts'
import { compile, type Shape } from '../payload-rules/shapes.ts'
import { earlierSeqs } from '../v0/values.ts'

export const LOG_ONLY: Shape = { type: string, seq: count, time: integer, data: anything, 'ignorable?': oneOf(true) }

/**
 * The envelope of a type that joins the surface. `start` and `end` are the format's names for a replacement's bounds.
 */
export function envelopeOf(surfaceType: string, start: string, end: string): Shape {
  const append = oneOf('append')
  const replacement = compile({ op: oneOf('replace'), [start]: earlier, [end]: earlier })
  return {
    ...LOG_ONLY,
    surfaceOp: (value, seq) => (isObject(value) ? replacement : append)(value, seq),
    // An assistant message embeds its stream, and so has no chunks to cite.
    ...(surfaceType !== 'assistant/message' && { 'sourceEventSeqs?': earlierSeqs }),
  }
}

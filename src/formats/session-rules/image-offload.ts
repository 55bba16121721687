// `image/offload` takes images of visible messages out of the model's view, each at most once.

import type { Fault } from '../kernel/refusal.ts'
import type { Surface } from '../log-rules/relationships/surface.ts'
import { firstFault } from '../payload-rules/faults.ts'
import { flaw, type Rule } from '../payload-rules/rule.ts'
import { count } from '../payload-rules/scalars.ts'
import { compile, distinct, list, nonEmpty } from '../payload-rules/shapes.ts'
import { sessionFault } from './codes.ts'

export interface VisibleMessage {
  type: string
  /** Of a user message or tool result: for each of its images, whether it is offloaded. */
  offloaded?: boolean[]
  /** DSH cannot look for images among such blocks. */
  hasNullBlock?: boolean
  /** Of a tool result: all that a replacement must repeat. */
  fixed?: unknown
}

interface OffloadTarget {
  seq: number
  imageIndexes: number[]
}

const increasing: Rule<number[]> = (indexes) =>
  indexes.every((index, at) => index > (indexes[at - 1] ?? -1)) ? undefined : flaw('invalid-value', 'must increase')

const payload = compile({
  targets: list<OffloadTarget>(
    { seq: count, imageIndexes: list(count, nonEmpty, increasing) },
    nonEmpty,
    distinct(({ seq }) => seq),
  ),
})

export function offloadImages(data: unknown, surface: Surface<VisibleMessage>): Fault | undefined {
  const malformed = firstFault(payload, data, 0, ['data'])
  if (malformed) return malformed
  for (const [at, { seq, imageIndexes }] of (data as { targets: OffloadTarget[] }).targets.entries()) {
    const { offloaded, hasNullBlock } = surface.contentOf(seq) ?? {}
    const keyPath = ['data', 'targets', at]
    if (!offloaded) {
      return sessionFault('image-offload-target', `seq ${seq} is no visible user message or tool result`, keyPath)
    }
    if (hasNullBlock) return sessionFault('image-offload-target', `seq ${seq} has a block that is null`, keyPath)
    const index = imageIndexes.find((each) => offloaded[each] !== false)
    if (index !== undefined) {
      const problem = offloaded[index] ? 'is already offloaded' : 'does not exist'
      return sessionFault('image-offload-target', `image ${index} of seq ${seq} ${problem}`, keyPath)
    }
    for (const each of imageIndexes) offloaded[each] = true
  }
  return undefined
}

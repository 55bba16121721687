// The payloads of v1, as changes to v0's: generation numbers on delivery markers and session references.

import { DELIVERY, ownDelivery } from '../delivery.ts'
import { anything, count, opaque, wholeNumber } from '../payload-rules/scalars.ts'
import { ALSO, type Shape } from '../payload-rules/shapes.ts'
import { type Descriptors, descriptorRule } from '../v0/descriptors.ts'
import { earlyMessages, sessionReference, V0_SOURCES } from '../v0/messages.ts'
import { type Payloads, payloadsWith } from '../v0/vocabulary.ts'

export function sourcesOf(version: number): Record<string, Shape> {
  return { ...V0_SOURCES, 'session-reference': sessionReference({ 'capturedFormatVersion?': wholeNumber(1, version) }) }
}

/** A marker keeps the numbering of its own generation, so only one of this generation can be checked. */
export function deliveryOf(version: number): Shape {
  return { sessionId: anything, throughSeq: anything, 'sessionFormatVersion?': count, [ALSO]: [ownDelivery(version)] }
}

export function v1Payloads(descriptors: Descriptors): Payloads {
  // A descriptor of any other version passes here, wholly unchecked.
  const descriptor = descriptorRule(descriptors, anything)
  return { ...payloadsWith(earlyMessages(sourcesOf(1)), descriptor, opaque), [DELIVERY]: deliveryOf(1) }
}

// Whether a second log holds the conversation of a first. It knows the shapes of the first log only, so the second may
// move, rename, split, join, wrap or add anything.

import { differencesOf } from '../base/differences.ts'
import { shownName } from '../base/privacy/names.ts'
import type { SessionEvent } from '../formats/kernel/model.ts'
import { formatKeyPath } from '../formats/kernel/wording.ts'
import { type Damage, PHRASES } from './damage.ts'
import { disorder } from './order.ts'
import { piecesOf } from './pieces.ts'
import { Search } from './search.ts'
import { Values } from './values.ts'
import { visibilityDamage } from './visibility.ts'

/** Neither log has to be sound, and neither is changed. Events are followed best where each has a time of its own. */
export function conversationDamage(before: readonly SessionEvent[], after: readonly SessionEvent[]): Damage[] {
  if (differencesOf(before, after).next().done) return []
  const pieces = piecesOf(before)
  const search = new Search(pieces, before, after)
  return [
    ...new Values(pieces, search).damage(),
    ...disorder(pieces, search),
    ...visibilityDamage(before, after, pieces, search),
  ]
}

/** Names the place, and quotes no value. */
export function describeDamage({ kind, event, keyPath }: Damage): string {
  const member = keyPath.length > 0 ? `${formatKeyPath(keyPath)} of ` : ''
  return `${member}the ${shownName(event.type)} at seq ${event.seq} ${PHRASES[kind]}`
}

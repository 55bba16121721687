// What a read says about the events that it gives.

import type { ReadResult } from '../../src/contract/api.ts'
import { fail } from '../../src/harness/failure.ts'
import { show } from './difference.ts'
import { same } from './expect.ts'

export function declaresEventState(result: unknown): void {
  const { eventState, events } = result as ReadResult
  if (eventState === 'detached') return
  if (eventState !== 'shared-frozen') {
    const hint = "Resolve to { eventState, events }. Only a provider that publishes 'on-any-open' returns an array."
    fail({ expected: 'eventState: "detached" or "shared-frozen"', observed: `eventState: ${show(eventState)}`, hint })
  }
  const thawed = events.filter((event) => !Object.isFrozen(event) || !Object.isFrozen(event.data))
  same('events not frozen', thawed, [], 'Freeze each event and its data, or return copies and say "detached".')
}

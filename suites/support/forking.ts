// A fork as DSH 0.2.3 and later make it: with its whole history in the call to `create`.

import type { SessionHandle, SessionPersistence } from '../../src/contract/api.ts'
import type { Artifact, SessionEvent } from '../../src/formats/kernel/model.ts'
import { type HeaderMembers, ID } from './released-logs.ts'
import type { Samples } from './samples.ts'
import { endOfSeed, numbered } from './stories.ts'

/** The log of a fork that begins with these events of its parent's. It has a turn of its own after them. */
export function forkLog(samples: Samples, inherited: readonly SessionEvent[], members: HeaderMembers = {}): Artifact {
  const seeded = samples.currentLog((version) => [endOfSeed(version)], { id: 'fork', parentSession: ID, ...members })
  const start = [...inherited, ...numbered(seeded.restored.events, inherited.length)]
  const events = [...start, ...samples.messagesAfter(start, `The first question of ${seeded.id}.`)]
  return { header: seeded.restored.header, inheritedEventCount: inherited.length, events }
}

export function createFork(provider: SessionPersistence, fork: Artifact, sessionId = ID): Promise<SessionHandle> {
  const { header, inheritedEventCount, events } = structuredClone(fork)
  return provider.create(header, {
    inheritedEventCount,
    parentSource: { sessionId, endSeq: inheritedEventCount, events },
  })
}

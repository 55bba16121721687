// A story as a released format stores it, and what a catalog makes of that.

import type { StoredLog } from '../../src/contract/adapter.ts'
import { catalogFor } from '../../src/formats/kernel/any-catalog.ts'
import type { CatalogModule } from '../../src/formats/kernel/catalog-api.ts'
import type { Artifact, ChildFact, JsonObject, SessionEvent, SessionHeader } from '../../src/formats/kernel/model.ts'
import { restoreWith } from '../../src/formats/kernel/whole-log.ts'
import { numbered, type Sample } from './stories.ts'

/** The session that a check works on, unless it names another. */
export const ID = 's1'
export const CWD = '/srv/app'

/** Overrides for a sample header. A member set to `undefined` is left out. */
export type HeaderMembers = Partial<SessionHeader>

function releasedHeader(version: number, members: HeaderMembers): SessionHeader {
  const defaults = { version, id: ID, createdAt: 1_700_000_000_000, cwd: CWD, isSeeded: false, delegationDepth: 0 }
  return withMembers(defaults, members)
}

export function withMembers<Header extends object>(header: Header, members: object): Header {
  return Object.fromEntries(
    Object.entries({ ...header, ...members }).filter(([, value]) => value !== undefined),
  ) as Header
}

/** A story with a `session/end-seed` makes a seeded session. */
export function releasedArtifact(version: number, story: Sample, members: HeaderMembers): Artifact {
  const events = numbered(story(version))
  const cut = events.findLastIndex(({ type }) => type === 'session/end-seed')
  const lineage = cut < 0 ? {} : { isSeeded: true, parentSession: 'forked-from' }
  return { header: releasedHeader(version, { ...lineage, ...members }), inheritedEventCount: Math.max(cut, 0), events }
}

export function releasedLog({ header, inheritedEventCount, events }: Artifact): StoredLog {
  const { version, id, createdAt, cwd, parentSession, isSeeded, origin, delegationDepth = 0, agentPreset } = header
  const seed = version < 2 ? { seedLength: isSeeded ? inheritedEventCount : undefined } : { isSeeded }
  const members = { version, id, createdAt, cwd, parentSession, ...seed, origin, delegationDepth, agentPreset }
  return { id, version, header: withMembers({ type: 'session' }, members), rows: packed(events) }
}

/** Packs each pair of neighbouring text deltas into one row, as v0 and v1 writers may. */
function packed(events: SessionEvent[]): JsonObject[] {
  const rows: JsonObject[] = []
  for (let index = 0; index < events.length; index++) {
    const [first, second] = [events[index], events[index + 1]]
    if (!isTextDelta(first) || !isTextDelta(second)) {
      rows.push({ ...first })
      continue
    }
    const { chunk, ...at } = first.data
    const run = { index: chunk.index, dt: [second.time - first.time], texts: [chunk.text, second.data.chunk.text] }
    rows.push({ type: 'text-chunks', seq0: first.seq, time0: first.time, data: { ...at, ...run } })
    index++
  }
  return rows
}

type TextDelta = SessionEvent & { data: { chunk: { type: string; index: number; text: string } } }

function isTextDelta(event: SessionEvent | undefined): event is TextDelta {
  return event?.type === 'assistant/chunk' && (event as TextDelta).data.chunk.type === 'text-delta'
}

/** Migrates as a provider does. Throws what the catalog throws. */
export function migrate(module: CatalogModule, log: StoredLog, children: ChildFact[] = []): Artifact {
  return restoreWith(catalogFor(module, children), log, 'transformed')
}

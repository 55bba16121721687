// For each event type, a short valid log with every form of that type, in each format that has it.

import type { Artifact, SessionEvent } from '../../formats/kernel/model.ts'
import { referenceCatalog } from '../../formats/reference.ts'
import { nearestTarget } from '../../formats/targets.ts'
import { StoryLog } from '../story-log.ts'
import { STANDALONE } from './payloads.ts'
import { RELATED, type Specimen } from './related.ts'

export const EVENT_TYPES = [...Object.keys(STANDALONE), ...Object.keys(RELATED)].toSorted()

/** By format, the types that its first release did not know. For v0 that is the oldest published release. */
const ADDED_LATER: Record<number, RegExp> = {
  0: /^(team\/|model\/selection|session-log-deepseek\/|subagent\/model-selection-policy)/,
  2: /^feedback\/message-/,
  3: /^(deliverables\/presented|image\/offload|subagent\/catalog|workspace\/changes)/,
}

/** Whether some release that wrote this format did not know the type. */
export function wasAddedLater(type: string, version: number): boolean {
  return ADDED_LATER[version]?.test(type) ?? false
}

export function formatHas(version: number, type: string): boolean {
  const { eventTypes } = referenceCatalog(nearestTarget(version)).sessionFormatCatalog.parts
  return eventTypes!.has(type) || wasAddedLater(type, version)
}

/** Each form comes twice: with all its optional members, and with none. */
export function specimenOf(type: string, version: number, id: string): Artifact {
  const header = { version, id, createdAt: 1_700_000_000_000, cwd: '/srv/app', isSeeded: false, delegationDepth: 0 }
  const log = new StoryLog(version, id, header.createdAt)
  const parts =
    RELATED[type] ??
    STANDALONE[type]!.map(
      (data): Specimen =>
        () =>
          log.event(type, data),
    )
  const events = [true, false].flatMap((hasOptions) => {
    const first = log.rows.length
    for (const write of parts) write(log)
    return settleOptions(log.rows.slice(first), hasOptions) as SessionEvent[]
  })
  const cut = events.findIndex((event) => event.type === 'session/end-seed')
  const lineage = cut >= 0 && { isSeeded: true, parentSession: 'forked-from' }
  return { header: { ...header, ...lineage }, inheritedEventCount: Math.max(cut, 0), events }
}

function settleOptions(value: unknown, hasOptions: boolean): unknown {
  if (Array.isArray(value)) return value.map((item) => settleOptions(item, hasOptions))
  if (typeof value !== 'object' || value === null) return value
  return Object.fromEntries(
    Object.entries(value)
      .filter(([key]) => hasOptions || !key.endsWith('?'))
      .map(([key, member]) => [key.replace(/\?$/, ''), settleOptions(member, hasOptions)]),
  )
}

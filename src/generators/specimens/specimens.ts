// For each event type, a short valid log with every form of that type, in each format that has it.

import type { Artifact, SessionEvent } from '../../formats/kernel/model.ts'
import { referenceCatalog } from '../../formats/reference.ts'
import { isSeedMarker } from '../../formats/seed-marker.ts'
import { nearestTarget } from '../../formats/targets.ts'
import { StoryLog } from '../story-log.ts'
import { STANDALONE, TEXT } from './payloads.ts'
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

/** The types of a format, but for those whose specimen another type has too. */
export function specimenTypes(version: number): string[] {
  const types = EVENT_TYPES.filter((type) => formatHas(version, type))
  const isCoveredBy = (type: string, other: string): boolean =>
    RELATED[type]?.every((part) => RELATED[other]?.includes(part)) ?? type === other
  return types.filter((type) => types.find((other) => isCoveredBy(type, other)) === type)
}

export function formatHas(version: number, type: string): boolean {
  const { eventTypes } = referenceCatalog(nearestTarget(version)).sessionFormatCatalog.parts
  return eventTypes!.has(type) || wasAddedLater(type, version)
}

/** One writing of every form of a type. */
export interface Round {
  /** What an optional member holds, given its full value. Without a result it is left out. */
  option: (key: string, full: unknown) => unknown
  /** Stands wherever a payload has free text. */
  text: string
}

export const ALL_OPTIONS: Round['option'] = (_key, full) => full
export const NO_OPTIONS: Round['option'] = () => undefined

const WITH_AND_WITHOUT = [ALL_OPTIONS, NO_OPTIONS].map((option) => ({ option, text: TEXT }))

/** By default each form comes twice: with all its optional members, and with none. */
export function specimenOf(type: string, version: number, id: string, rounds: Round[] = WITH_AND_WITHOUT): Artifact {
  const header = { version, id, createdAt: 1_700_000_000_000, cwd: '/srv/app', isSeeded: false, delegationDepth: 0 }
  const log = new StoryLog(version, id, header.createdAt)
  const parts =
    RELATED[type] ??
    STANDALONE[type]!.map(
      (data): Specimen =>
        () =>
          log.event(type, data),
    )
  const events = rounds.flatMap((round) => {
    const first = log.rows.length
    for (const write of parts) write(log)
    return settled(log.rows.slice(first), round) as SessionEvent[]
  })
  const cut =
    version < 2 ? events.findIndex((event) => event.type === 'session/end-seed') : events.findLastIndex(isSeedMarker)
  const lineage = cut >= 0 && { isSeeded: true, parentSession: 'forked-from' }
  return { header: { ...header, ...lineage }, inheritedEventCount: Math.max(cut, 0), events }
}

function settled(value: unknown, round: Round): unknown {
  if (value === TEXT) return round.text
  if (Array.isArray(value)) return value.map((item) => settled(item, round))
  if (typeof value !== 'object' || value === null) return value
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, full]) => {
      if (!key.endsWith('?')) return [[key, settled(full, round)]]
      const member = round.option(key, full)
      return member === undefined ? [] : [[key.slice(0, -1), settled(member, round)]]
    }),
  )
}

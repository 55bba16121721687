// What a DSH release accepts as v4. The format number stays while this grows, so a verdict belongs to a release.

import type { DshRelease } from '../../base/target.ts'
import type { Fault } from '../kernel/refusal.ts'
import { isAtLeast, NEWEST_RELEASE } from '../releases.ts'
import { type Descriptors, LATEST_DESCRIPTORS, RELEASED_DESCRIPTORS } from '../v0/descriptors.ts'
import { V3_EVENT_TYPES } from '../v3/events.ts'
import { type EntryForms, RELEASED_ENTRY_FORMS } from './child-entries.ts'

export interface V4Dialect {
  /** The first release that is known to have it. Absent for what is only in DSH's source. */
  since?: DshRelease
  eventTypes: ReadonlySet<string>
  /** The values of the header's `origin`. */
  origins: readonly string[]
  entryForms: EntryForms
  /** What its earlier edges accept. */
  descriptors: Descriptors
  /** Whether a log needs a `parentSession` for its inherited delivery markers to name another session. */
  inheritanceNeedsParent: boolean
  /** Whether it checks the sections of a system message. */
  hasSections: boolean
}

const isChildName = (name: unknown): boolean =>
  typeof name === 'string' && /^[a-z][a-z0-9-]{0,31}$/.test(name) && name !== 'lead'

/** DSH 0.1.7 to 0.2.0. */
export const RELEASED_V4: V4Dialect = {
  since: '0.1.7-alpha',
  eventTypes: new Set([...V3_EVENT_TYPES, 'developer/message']),
  origins: ['subagent'],
  entryForms: RELEASED_ENTRY_FORMS,
  descriptors: RELEASED_DESCRIPTORS,
  inheritanceNeedsParent: true,
  hasSections: false,
}

/** Oldest first. Event types and entry forms are added to those before, and any other member replaces. */
const CHANGES: (Partial<V4Dialect> & { since: DshRelease | undefined })[] = [
  { since: '0.2.1-alpha.3', eventTypes: new Set(['job/registered', 'job/settled']) },
  {
    since: '0.2.1-rc.2',
    eventTypes: new Set(['working-directory/change']),
    entryForms: new Map([[2, { modes: ['external'] }]]),
  },
  { since: '0.2.2-rc.1', descriptors: LATEST_DESCRIPTORS },
  {
    since: '0.2.2-rc.2',
    eventTypes: new Set(['team/mode']),
    entryForms: new Map([[3, { modes: ['continuable', 'external'], isName: isChildName }]]),
  },
  {
    since: '0.2.3-alpha.1',
    eventTypes: new Set(['action-cards/decision', 'workspace-root/change']),
    hasSections: true,
  },
  // Its ordinary forks have no parentSession, so it cannot ask for one.
  { since: '0.2.3-alpha.2', inheritanceNeedsParent: false },
  { since: undefined, origins: ['subagent', 'side'] },
]

const DIALECTS = [RELEASED_V4]
for (const { eventTypes = [], entryForms = [], ...replaced } of CHANGES) {
  const before = DIALECTS.at(-1)!
  DIALECTS.push({
    ...before,
    ...replaced,
    eventTypes: new Set([...before.eventTypes, ...eventTypes]),
    entryForms: new Map([...before.entryForms, ...entryForms]),
  })
}

export const LATEST_V4 = DIALECTS.at(-1)!

/** For a release that writes v4. */
export function dialectOf(release: DshRelease): V4Dialect {
  return DIALECTS.findLast(({ since }) => since && isAtLeast(release, since))!
}

/** What is laid over a fault that a later dialect accepts: the hint names the first. Nothing if none does. */
export function lifting(
  dialect: V4Dialect,
  accepts: (later: V4Dialect) => boolean,
): Pick<Fault, 'intact' | 'hint'> | undefined {
  const later = DIALECTS.slice(DIALECTS.indexOf(dialect) + 1).find(accepts)
  if (!later) return undefined
  const hint = later.since
    ? `DSH ${later.since} and later accept it. Upgrade DSH, and check the log with \`--target ${later.since}\`.`
    : `No release up to ${NEWEST_RELEASE} accepts it, only later builds from source. Keep the file, and check it with \`--target latest\`.`
  return { intact: true, hint }
}

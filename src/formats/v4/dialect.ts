// What a DSH release accepts as v4. The format number stays while this grows, so a verdict belongs to a release.

import { V3_EVENT_TYPES } from '../v3/events.ts'
import { type EntryForms, RELEASED_ENTRY_FORMS } from './child-entries.ts'

export interface V4Dialect {
  eventTypes: ReadonlySet<string>
  /** The values of the header's `origin`. */
  origins: readonly string[]
  entryForms: EntryForms
  /** Whether a log needs a `parentSession` for its inherited delivery markers to name another session. */
  inheritanceNeedsParent: boolean
  /** What later releases are known to accept, for the hint of a refusal that they lift. */
  later?: V4Dialect
}

const RELEASED_TYPES = [...V3_EVENT_TYPES, 'developer/message']

const isChildName = (name: unknown): boolean =>
  typeof name === 'string' && /^[a-z][a-z0-9-]{0,31}$/.test(name) && name !== 'lead'

export const LATEST_V4: V4Dialect = {
  eventTypes: new Set([
    ...RELEASED_TYPES,
    'action-cards/decision',
    'agent/retry',
    'job/registered',
    'job/settled',
    'team/mode',
    'working-directory/change',
    'workspace-root/change',
  ]),
  origins: ['subagent', 'side'],
  entryForms: new Map([
    ...RELEASED_ENTRY_FORMS,
    [2, { modes: ['external'] }],
    [3, { modes: ['continuable', 'external'], isName: isChildName }],
  ]),
  inheritanceNeedsParent: false,
}

/** DSH 0.1.7-rc.2 to 0.2.0-rc.2. */
export const RELEASED_V4: V4Dialect = {
  eventTypes: new Set(RELEASED_TYPES),
  origins: ['subagent'],
  entryForms: RELEASED_ENTRY_FORMS,
  inheritanceNeedsParent: true,
  later: LATEST_V4,
}

/** Laid over a fault that a later release accepts. */
export const LIFTED = {
  intact: true,
  hint: 'DSH releases after 0.2.0-rc.2 accept it. Upgrade DSH, and check the log with `--target latest`.',
} as const

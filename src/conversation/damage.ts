// The ways in which a second log can fail to hold the conversation of a first.

import type { SessionEvent } from '../formats/kernel/model.ts'
import type { KeyPath } from '../formats/kernel/refusal.ts'

export type DamageKind = 'lost' | 'altered' | 'moved' | 'reordered' | 'repeated' | 'hidden' | 'revealed' | 'misdirected'

export interface Damage {
  kind: DamageKind
  /** In the first log. */
  event: SessionEvent
  keyPath: KeyPath
  /** The type and the path, with `[]` for any index. */
  column: string
  /** These two may be message text. */
  before?: unknown
  after?: unknown
  /**
   * Set where another format may hold the same in another way, so that two logs alone cannot tell. In two logs of one
   * format it is damage like any other.
   */
  doubt?: Doubt
}

/** Changes to the event, each of which must give another result if nothing was lost. */
export interface Doubt {
  trials: Trial[]
  /** The value may be left out, but not spelled in another way. */
  isExact?: boolean
  /** A copy of the value was found, so it is enough that this one is not written wrongly. */
  hasCopy?: boolean
}

/** Without a value, the member or item is taken out. */
export interface Trial {
  keyPath: KeyPath
  value?: unknown
}

export const PHRASES: Record<DamageKind, string> = {
  lost: 'is lost',
  altered: 'has another value',
  moved: 'is now in the place of another value',
  reordered: 'is out of order',
  repeated: 'is there more often than before',
  misdirected: 'now selects another block',
  hidden: 'is no longer among the messages that the model sees',
  revealed: 'no longer hides the messages that it replaced',
}

/** Whether an entry such as `<event type>` or `<event type> <member>` names the column, or something that holds it. */
export function isDeclared(entries: Record<string, string> | undefined, column: string): boolean {
  const covers = (entry: string): boolean =>
    column === entry || [' ', '.', '['].some((separator) => column.startsWith(entry + separator))
  return Object.keys(entries ?? {}).some(covers)
}

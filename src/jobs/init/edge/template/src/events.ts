// The events of the new format, and what becomes of each old one. As it stands, every event stays as it is.

import { type SessionEvent, sourceEventTypes } from './previous.ts'

export const eventTypes: ReadonlySet<string> = new Set(sourceEventTypes)

/**
 * Gives a new object for an event that changes, a list to add events beside it, or `[]` to drop it. Keep its `time` and
 * the old seqs: the stage renumbers every event and reference.
 */
export function migrateEvent(event: SessionEvent): SessionEvent | SessionEvent[] {
  if (sourceEventTypes.has(event.type)) return event
  // A plugin's event must not turn into one of ours because the new format has taken its name.
  return eventTypes.has(event.type) ? { ...event, type: `plugin:${event.type}` } : event
}

/** The format whose numbering a delivery marker uses, or nothing for any other event. */
export function deliveryVersion({ type, data }: SessionEvent): unknown {
  return type === 'session-log-deepseek/delivery-accepted' ? Object(data).sessionFormatVersion : undefined
}

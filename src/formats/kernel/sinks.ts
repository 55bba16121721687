// Where the events of a scan can go.

import type { EventSink, SessionEvent } from './model.ts'

/** Appends every event to `events`, with runs expanded. */
export function collectInto(events: SessionEvent[]): EventSink {
  return {
    emitEvent: (event) => events.push(event),
    emitRun(run) {
      for (const event of run.expand()) events.push(event)
    },
  }
}

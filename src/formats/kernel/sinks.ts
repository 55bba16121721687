// Where the events of a scan can go.

import type { ScanSink } from './catalog-api.ts'
import type { EventRun, EventSink, SessionEvent } from './model.ts'

/** Appends every event to `events`, with runs expanded. */
export function collectInto(events: SessionEvent[]): EventSink {
  return {
    emitEvent: (event) => events.push(event),
    emitRun(run) {
      for (const event of run.expand()) events.push(event)
    },
  }
}

export function toEach(...sinks: (ScanSink | undefined)[]): ScanSink {
  return {
    emitEvent(event, origin) {
      for (const sink of sinks) sink?.emitEvent(event, origin)
    },
    emitRun(run, origin) {
      for (const sink of sinks) sink?.emitRun(run, origin)
    },
  }
}

/** Gives every event to `take`, with runs expanded. If that throws, the scan goes on, since its log is not at fault. */
export class EventWriter implements EventSink {
  private readonly take: (event: SessionEvent) => void
  private readonly failures: unknown[] = []

  constructor(take: (event: SessionEvent) => void) {
    this.take = take
  }

  emitEvent(event: SessionEvent): void {
    try {
      if (this.failures.length === 0) this.take(event)
    } catch (error) {
      this.failures.push(error)
    }
  }

  emitRun(run: EventRun): void {
    for (const event of run.expand()) this.emitEvent(event)
  }

  /** Throws what `take` did. */
  finish(): void {
    if (this.failures.length > 0) throw this.failures[0]
  }
}

// Whole-log rules, fed one final event at a time so that checking a log does not keep it in memory.

import type { EventRun, SessionEvent, SessionHeader } from './model.ts'
import type { Origin, RuleContext } from './refusal.ts'

export interface LogValidator {
  acceptEvent(event: SessionEvent, origin: Origin): void
  /** Without it, runs arrive expanded. */
  acceptRun?(run: EventRun, origin: Origin): void
  /**
   * Reports what was found, in the order of DSH's passes. Nothing is reported earlier, because DSH validates only
   * after every codec and edge has accepted the whole log.
   */
  finish(inheritedEventCount: number, context: RuleContext): void
}

export type CreateLogValidator = (header: SessionHeader) => LogValidator

// Why a log is refused, and where. Every rule of every format reports in these terms.

export type KeyPath = readonly (string | number)[]

/** A place in the stored file. It stays the same however edges renumber the event. */
export interface Origin {
  /** Counted from 1, with the header as line 1. */
  line?: number
  seq?: number
  eventType?: string
}

/** What a rule reports. The message names keys and identifiers, never message text. */
export interface Fault {
  /** Stable: it ends up in users' baselines. */
  code: string
  message: string
  hint?: string
  /** From the root of the stored row. */
  keyPath?: KeyPath
  /** Every event is still in the file, as it was written. */
  intact?: true
  /** Set by a rule that DSH raises as unsupported wherever it runs. */
  unsupported?: true
  /** Set by a rule that compares events with each other, and so can be tripped by a fault in an earlier one. */
  relational?: true
  /** The message comes from other people's code. Its refusal keeps only what is safe to show. */
  mayQuoteLog?: true
}

/** A fault with its place and the class that a catalog's caller sees. */
export interface Refusal extends Omit<Fault, 'unsupported' | 'relational' | 'mayQuoteLog'>, Origin {
  verdict: 'unsupported' | 'malformed'
  /** The layer that refused: `v0` for a codec or restorer, `v0-to-v1` for an edge, or `session`. */
  stage: string
}

/** Where codecs, edges and validators report. */
export interface RuleContext {
  /** The stored place of the row or event in hand. Keep it to blame an event later. */
  readonly origin: Origin
  /**
   * Throws when a log is being opened. Returns when every refusal is being collected, so a rule must be able to go on.
   */
  refuse(fault: Fault, origin?: Origin): void
}

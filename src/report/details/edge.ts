// The details of `edge`.

import type { CommonDetails } from './common.ts'

export interface EdgeDetails extends CommonDetails {
  /** How many logs the law judged. */
  logs?: number
  /** What an edge did to each event type across the corpus, as key paths. */
  changes?: {
    eventType: string
    events: number
    /** How many of those events had each kind of change. */
    counts?: { added: number; changed: number; removed: number }
    added: string[]
    changed: string[]
    removed: string[]
  }[]
  /** Each event type that the edge was given, with the key paths that its events had. */
  coverage?: { eventType: string; events: number; members: string[] }[]
  /** The smallest generated log that breaks the law. */
  fixture?: { name: string; text: string }
}

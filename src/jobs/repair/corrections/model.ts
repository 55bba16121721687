// What goes into the correction of a log's events, and what comes out.

import type { Obstacle } from '../../../formats/going-on/obstacles.ts'
import type { ChildFact, JsonObject } from '../../../formats/kernel/model.ts'
import type { KeyPath, Origin, Refusal } from '../../../formats/kernel/refusal.ts'
import type { Target } from '../../../formats/targets.ts'

/** Gives every stored row in order, newly parsed on each call. What `onRow` throws is passed on. */
export type ReadRows = (onRow: (row: unknown, line: number) => void) => Promise<void>

export interface DamagedLog {
  /** As stored, in any format. */
  header: unknown
  /** The rows that recovery keeps. It is called several times, so that no log is held in memory. */
  read: ReadRows
  /** Of its direct children, after their own repair. Only a log before v4 needs them. */
  children: readonly ChildFact[]
  /** A DSH that writes v4. */
  target: Target
  /** With `other`, what only DSH's DeepSeek adapter refuses may stay. */
  modelAdapter?: 'deepseek' | 'other'
}

/** One change, at the stored place of the finding that called for it. */
export interface Correction extends Origin {
  /** Of that finding. */
  code: string
  /** What is done, in words that quote nothing from the log. */
  action: string
  /** Empty where nothing is lost. A report may show `keyPath`; `value` may be private, and is for the record only. */
  dropped: { keyPath: KeyPath; value: unknown }[]
}

/** A fault of a log that is refused, or an obstacle of one that opens. Only the second has a `grade`. */
export type Flaw = Refusal | Obstacle

export interface MendedLog {
  outcome: 'mended'
  /** In the order of their lines. Without any, the result is the log's plain migration. */
  corrections: Correction[]
  /** Warnings that stay, because they have no correction. */
  remaining: Obstacle[]
  /** Whether events now have other seqs than DSH would give them, so that those cited from elsewhere may be off. */
  isRenumbered: boolean
  /** As stored at v4. */
  header: JsonObject
  eventCount: number
  /** Gives the v4 rows that were checked. It reads the log once more, by `read` if that is given. */
  write(onRow: (row: JsonObject) => void, read?: ReadRows): Promise<void>
}

export interface UnmendedLog {
  /** `needs-decision`: each of the flaws has a correction that only the owner may choose. */
  outcome: 'needs-decision' | 'not-repairable'
  /** What is left after all corrections. Empty with `harm` or `isPastLimit`. */
  flaws: Flaw[]
  /** How the corrected log would fail to hold the conversation. It quotes nothing. */
  harm?: Origin & { message: string }
  isPastLimit?: true
}

export type Mending = MendedLog | UnmendedLog

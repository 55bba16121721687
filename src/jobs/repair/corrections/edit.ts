// The terms in which a correction is written. It never changes what it is given.

import type { SessionEvent } from '../../../formats/kernel/model.ts'
import type { KeyPath, Origin } from '../../../formats/kernel/refusal.ts'
import type { Correction } from './model.ts'
import type { Outline } from './outline.ts'
import type { CorrectionName } from './remedies.ts'
import type { SoFar } from './so-far.ts'

/** The format of the result. An edit sees an older one only for a fault that stops the migration. */
export const CURRENT = 4

export interface EditSite {
  /** The format that the event is in. */
  version: number
  /** Of the finding. */
  keyPath: KeyPath
  origin: Origin
  soFar: SoFar
}

export type Rewrite = (event: SessionEvent) => SessionEvent

/** References, also those of new events, are in the numbering that the edit was given. */
export interface EventChange {
  event: SessionEvent
  before?: SessionEvent[]
  after?: SessionEvent[]
  dropped?: Correction['dropped']
  /** The event is no message any more. */
  withdraws?: true
  /** `event` is or has a stand-in, which this takes out once the event is migrated. */
  onceMigrated?: Rewrite
  /** Another entry tells of it: a move, or the correction at v4 for which it clears the way. */
  isUnlisted?: true
  /** Is given each later event of the step. */
  forRestOfStep?: Edit
  /** Is given each tool result that replaces this one, which may differ from it in content alone. */
  forReplacements?: Rewrite
}

/** Gives nothing for an event that is not of its case. */
export type Edit = (event: SessionEvent, site: EditSite) => EventChange | undefined

export interface EditStep {
  seq: number
  /** What it is listed as, if not as the correction that planned it. */
  as?: CorrectionName
  edit?: Edit
  /** The seq of a later event, after which this one goes. */
  moveAfter?: number
}

/** A stand-in that every row of an older log gets. */
export interface Disguise {
  put: Rewrite
  remove: Rewrite
}

/** Says which events to change for a finding at `seq`. */
export type Corrector = (seq: number, outline: Outline) => (EditStep | Disguise)[]

export const inPlace =
  (edit: Edit): Corrector =>
  (seq) => [{ seq, edit }]

/** Thrown by an edit that would have to guess. The log then stays as it is. */
export class Unclear extends Error {}

/** The same in a fork, whose copy of the event has the same time and seq. */
export function newId(kind: string, { time }: SessionEvent, { seq }: Origin, index: number): string {
  return `repair-${kind}-${time}-${seq}-${index}`
}

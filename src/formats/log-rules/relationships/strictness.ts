// What relationship rules demand of the members they read. Up to v3 DSH reads them unchecked, so a log is refused
// only where JavaScript itself would fail on the value. From v4 it checks each one.

import { util } from '../../../base/builtins.ts'
import { isCount, isObject } from '../../kernel/json.ts'
import { isText, sameJson } from '../../unchecked.ts'

export interface Strictness {
  isId: (value: unknown) => boolean
  /** Whether members can be read from the value. */
  isRecord: (value: unknown) => boolean
  itemsOf: (value: unknown) => readonly unknown[] | undefined
  /** The seq that a stored reference selects, or nothing if the reference is not allowed. */
  seqOf: (reference: unknown, ownSeq: number) => number | undefined
  isPosition: (value: unknown) => boolean
  sameValue: (a: unknown, b: unknown) => boolean
  sameJson: (a: unknown, b: unknown) => boolean
  /** Whether `turn: null` names the absence of a turn, and an empty list the absence of a span. */
  matchesAbsence: boolean
}

const NO_EVENT = -1

/** An array index is a property name, so `"3"` and `[3]` select the event that `3` does. */
function indexOf(reference: unknown): number {
  if (Array.isArray(reference) && reference.length === 1) return indexOf(reference[0])
  if (typeof reference === 'number') return reference
  return typeof reference === 'string' && String(Number(reference)) === reference ? Number(reference) : NO_EVENT
}

const arrayItems = (value: unknown): unknown[] | undefined => (Array.isArray(value) ? value : undefined)

export const UNCHECKED: Strictness = {
  isId: () => true,
  isRecord: (value) => value !== undefined && value !== null,
  itemsOf: (value) => (typeof value === 'string' ? Array.from(value) : arrayItems(value)),
  seqOf: indexOf,
  isPosition: () => true,
  sameValue: (a, b) => a === b,
  sameJson,
  matchesAbsence: true,
}

export const CHECKED: Strictness = {
  isId: isText,
  isRecord: isObject,
  itemsOf: arrayItems,
  seqOf: (reference, ownSeq) => (isCount(reference) && reference < ownSeq ? reference : undefined),
  isPosition: isCount,
  sameValue: util.isDeepStrictEqual,
  sameJson: util.isDeepStrictEqual,
  matchesAbsence: false,
}

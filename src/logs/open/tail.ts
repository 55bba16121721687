// The end of a log that DSH does not read, and whether it holds anything that a user would miss.

import type { Compression } from '../../contract/adapter.ts'
import type { Refusal } from '../../formats/kernel/refusal.ts'
import type { LogEnd } from '../bytes/reader.ts'
import { mayBeObject } from '../bytes/rows.ts'
import type { BadRow } from './feed.ts'

/** `line` is the first that is not read. */
export type TailContent = { line: number } & (
  | { kind: 'torn-write' | 'blank-lines' }
  /** A whole row that lacks only its newline. */
  | { kind: 'unended-row' }
  /** A bad row, and `later` complete lines after it. */
  | { kind: 'dropped-rows'; refusal: Refusal; later: number }
  /** A damaged frame that looks torn. `count` is as in `HiddenRows`. */
  | { kind: 'hidden-rows'; count: number }
)

export function holdsRows({ kind }: TailContent): boolean {
  return kind !== 'torn-write' && kind !== 'blank-lines'
}

/** `dropped` is the fault at which recovery stopped, in the codec or at `badRow`. Nothing when all is read. */
export function tailContent(
  { lines, torn, unterminated = '' }: LogEnd,
  compression: Compression,
  dropped: Refusal | undefined,
  badRow?: BadRow,
): TailContent | undefined {
  const line = dropped?.line ?? lines + 1
  // Rows that recovery drops ahead of the damaged frame are a loss of their own, and the earlier one.
  if (torn?.hidden && line >= torn.line) return { kind: 'hidden-rows', line, count: torn.hidden.count }
  const isUnended = compression === 'none' && isWholeRow(unterminated)
  if (dropped) {
    const isBlank = badRow?.line === line && badRow.isBlankToEnd && !isUnended && !torn?.hidden
    return isBlank
      ? { kind: 'blank-lines', line }
      : { kind: 'dropped-rows', line, refusal: dropped, later: lines - line }
  }
  return torn && { kind: isUnended ? 'unended-row' : 'torn-write', line }
}

export function isWholeRow(text: string): boolean {
  try {
    return mayBeObject(text) && JSON.parse(text) !== undefined
  } catch {
    // It was cut just after an object inside the row.
    return false
  }
}

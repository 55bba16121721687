// Several of DSH's layers put the same rule on a row. It is applied once while that row is in hand.

import type { Fault, Origin } from './refusal.ts'

/** Each reading of a row has an origin of its own, so a row that was changed and is read again is judged again. */
export function judgedOnce<Row>(
  faultOf: (row: Row) => Fault | undefined,
): (row: Row, origin: Origin) => Fault | undefined {
  let lastRow: Row | undefined
  let lastOrigin: Origin | undefined
  let fault: Fault | undefined
  return (row, origin) => {
    if (row !== lastRow || origin !== lastOrigin) {
      fault = faultOf(row)
      lastRow = row
      lastOrigin = origin
    }
    return fault
  }
}

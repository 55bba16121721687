// A row as a line that reads back as the same row. `JSON.stringify` changes -0 and 1e999, which some rules refuse.

import type { JsonObject } from '../../formats/kernel/model.ts'

const MARK = crypto.randomUUID()
const MARKED = new RegExp(`"${MARK}(.*?)"`, 'g')

/** Without its newline. It costs several times as much as `JSON.stringify`, which is as good without an odd number. */
export function exactLine(row: JsonObject): string {
  return JSON.stringify(row, markNumber).replace(MARKED, '$1')
}

export function isOddNumber(value: unknown): value is number {
  return value === 0 ? 1 / value < 0 : value === Infinity || value === -Infinity
}

function markNumber(_key: string, value: unknown): unknown {
  if (!isOddNumber(value)) return value
  return value === 0 ? `${MARK}-0` : `${MARK}${Math.sign(value)}e999`
}

// A row as a line that reads back as the same row. `JSON.stringify` changes -0 and 1e999, which some rules refuse.

import type { JsonObject } from '../../formats/kernel/model.ts'

const MARK = crypto.randomUUID()
const MARKED = new RegExp(`"${MARK}(.*?)"`, 'g')

export function exactLine(row: JsonObject): string {
  return `${JSON.stringify(row, markNumber).replace(MARKED, '$1')}\n`
}

function markNumber(_key: string, value: unknown): unknown {
  if (Object.is(value, -0)) return `${MARK}-0`
  return value === Infinity || value === -Infinity ? `${MARK}${Math.sign(value)}e999` : value
}

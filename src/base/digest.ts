// A short name for a value, which tells nothing of its text.

import { loadCrypto } from './builtins.ts'

/** Sixteen hexadecimal digits. The order of keys does not count. */
export function digestOf(json: unknown): string {
  return loadCrypto()
    .createHash('sha256')
    .update(JSON.stringify([json], sortingKeys))
    .digest('hex')
    .slice(0, 16)
}

function sortingKeys(_key: string, value: unknown): unknown {
  if (typeof value === 'bigint') return `${value}n`
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value
  return Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)))
}

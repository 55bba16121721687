// A short name for a value, which tells nothing of its text.

import { loadCrypto } from './builtins.ts'

/** Sixteen hexadecimal digits. The order of keys does not count. */
export function digestOf(json: unknown): string {
  const digest = new ListDigest(1)
  digest.add(json)
  return digest.finish()
}

/** The `digestOf` a list whose items come one at a time. */
export class ListDigest {
  private readonly hash = loadCrypto().createHash('sha256')
  private readonly depth: number
  private separator = ''

  constructor(depth = 2) {
    this.depth = depth
    this.hash.update('['.repeat(depth))
  }

  add(item: unknown): void {
    this.hash.update(this.separator + JSON.stringify([item], sortingKeys).slice(1, -1))
    this.separator = ','
  }

  finish(): string {
    return this.hash.update(']'.repeat(this.depth)).digest('hex').slice(0, 16)
  }
}

function sortingKeys(_key: string, value: unknown): unknown {
  if (typeof value === 'bigint') return `${value}n`
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value
  return Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)))
}

// The tokens of one recording. They are numbered in the order asked for, so they say nothing of what they stand for.

import { loadCrypto } from '../../base/builtins.ts'
import { slicesOf } from './spool.ts'

/** DSH builds these names around another, and checks that it did or builds them again. */
const DERIVED = [
  /^((?:interrupted|forked)-tool-result-)(.*?)((?:-\d{1,16})?)$/s,
  /^(legacy-(?:message|retry|compaction):)(.*)(:\d{1,16})$/s,
  /^(plugin:)(.*)()$/s,
]
const LONGEST_DERIVED = 1024
const DIGEST_LENGTH = 44

/** Tells values apart in memory without keeping a long one. It is never written. */
export function identityOf(value: string): string {
  if (value.length < DIGEST_LENGTH) return value
  const hash = loadCrypto().createHash('sha256')
  for (const slice of slicesOf(value)) hash.update(slice, 'utf16le')
  return hash.digest('base64')
}

export class Tokens {
  private readonly byValue = new Map<string, string>()
  private readonly numbers = new Map<number, number>()
  private readonly counts = new Map<string, number>()

  has(value: string): boolean {
    return this.byValue.has(identityOf(value))
  }

  /** A value keeps its first token, whatever kind is asked for later. A blank one stays, since rules look for that. */
  of(value: string, kind: string, identity?: string): string {
    if (value.trim() === '') return value
    return this.remember(value, () => this.derived(value, kind) ?? this.next(kind, value), identity)
  }

  /** Like `of`, for a token of another form. `make` must give none that a different value has. */
  remember(value: string, make: () => string, identity = identityOf(value)): string {
    let token = this.byValue.get(identity)
    if (token === undefined) this.byValue.set(identity, (token = make()))
    return token
  }

  /** Zero, the sign and being a whole number stay. So does what JSON cannot write, which some rules refuse. */
  ofNumber(value: number): number {
    if (value === 0 || !Number.isFinite(value)) return value
    const ordinal = this.numbers.get(value) ?? this.count('number')
    this.numbers.set(value, ordinal)
    return Math.sign(value) * (Number.isSafeInteger(value) ? ordinal : ordinal + 0.5)
  }

  count(kind: string): number {
    const count = (this.counts.get(kind) ?? 0) + 1
    this.counts.set(kind, count)
    return count
  }

  private derived(value: string, kind: string): string | undefined {
    const parts = value.length <= LONGEST_DERIVED && DERIVED.map((form) => form.exec(value)).find(Boolean)
    return parts ? `${parts[1]}${this.of(parts[2]!, kind === 'message' ? 'id' : kind)}${parts[3]}` : undefined
  }

  private next(kind: string, value: string): string {
    const count = this.count(kind)
    if (kind === 'system' && count === 1) return '{{system}}'
    // White space around a schedule's id is a fault.
    return `{{${kind}:${count}}}${kind === 'id' && value.trim() !== value ? ' ' : ''}`
  }
}

// Which findings have a correction. It loads none of them, so that `audit` can ask.

import type { KeyPath } from '../../../formats/kernel/refusal.ts'

interface Found {
  code: string
  eventType?: string
  keyPath?: KeyPath
}

const AUTOMATIC = new Set(['descriptor-version', 'unknown-event-type', 'unknown-source-kind'])
const ASK = new Set(['visible-result-without-call', 'descriptor-inherited'])

/** `automatic` says that a correction will be tried. Only `repair` can tell whether the whole session then passes. */
export function remedyFor({ code }: Found): 'automatic' | 'ask' | undefined {
  return AUTOMATIC.has(code) ? 'automatic' : ASK.has(code) ? 'ask' : undefined
}

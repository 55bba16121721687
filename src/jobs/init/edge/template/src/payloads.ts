// The rules for the payloads of events that the new format adds or changes. The old format's rules judge all others.

import type { SessionEvent } from './previous.ts'

type PayloadRule = Record<string, (value: unknown) => boolean>

/** By event type, the test of each member, such as `['job/started', { id: (value) => typeof value === 'string' }]`. */
const PAYLOAD_RULES = new Map<string, PayloadRule>([])

export function assertPayload({ type, seq, data }: SessionEvent): void {
  for (const [key, isValid] of Object.entries(PAYLOAD_RULES.get(type) ?? {})) {
    if (!isValid(Object(data)[key])) throw new Error(`data.${key} of the ${type} at seq ${seq} is invalid`)
  }
}

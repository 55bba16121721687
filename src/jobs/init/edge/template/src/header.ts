// The header of the new format: the old one, and the members listed here.

import { assertSourceHeader, FROM, type SessionHeader, TO } from './previous.ts'

/** Each new member, with the test of its value. A test that accepts `undefined` makes the member optional. */
const ADDED_MEMBERS = new Map<string, (value: unknown) => boolean>([])

export function migrateHeader(header: SessionHeader): SessionHeader {
  assertSourceHeader(header)
  return { ...header, version: TO }
}

export function targetHeaderValidator(header: SessionHeader): void {
  assertSourceHeader(splitHeader(header).old)
}

/** Parts a stored or logical header into one that the old format's code accepts, and the rest. */
export function splitHeader(header: unknown): { old: SessionHeader; rest: { version: number } } {
  const members = new Map(Object.entries(Object(header)))
  if (members.get('version') !== TO) throw new Error(`expected a format v${TO} header`)
  for (const [key, isValid] of ADDED_MEMBERS) {
    if (!isValid(members.get(key))) throw new Error(`the ${key} of a format v${TO} header is invalid`)
  }
  const only = (isAdded: boolean) =>
    Object.fromEntries([...members].filter(([key]) => ADDED_MEMBERS.has(key) === isAdded))
  return { old: { ...only(false), version: FROM } as SessionHeader, rest: { ...only(true), version: TO } }
}

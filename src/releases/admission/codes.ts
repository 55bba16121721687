// Refusals of the whole-log rules that every format shares, and of members that have the wrong shape.

import { type CodeTable, faultsOf } from '../../format/codes.ts'
import type { Fault, KeyPath } from '../../format/refusal.ts'
import { describeKind, formatKeyPath } from '../../format/wording.ts'

export const MEND_A_COPY = 'Keep the file as it is, and try any correction on a copy.'

export const ADMISSION_CODES = {
  'unknown-event-type': {
    meaning: 'An event has a type that the release does not know, and is not marked ignorable.',
    hint: 'The data is intact. A plugin or a later release wrote this event; open the log with the build that wrote it.',
    unsupported: true,
  },
  'invalid-envelope': {
    meaning: 'An event lacks type, seq, time or data, or has a member that its type may not carry.',
    hint: `DSH does not write such a row, so another tool probably did. ${MEND_A_COPY}`,
  },
  'seq-not-dense': {
    meaning: 'The events of a restored log are not numbered 0, 1, 2 and so on.',
    hint: 'An edge that adds or drops events must renumber those that follow.',
    relational: true,
  },
  'inherited-cut-mismatch': {
    meaning: 'The inherited cut does not agree with the header, the number of events or the last seed marker.',
    hint: `A fork is marked by isSeeded in its header and by a session/end-seed with inherited: true. ${MEND_A_COPY}`,
    relational: true,
  },
  'invalid-member': {
    meaning: 'A member that DSH reads is absent or has the wrong type or value.',
    hint: `The rest of the log is intact. A plugin or another tool probably wrote this member. ${MEND_A_COPY}`,
  },
} as const satisfies CodeTable

export const admissionFault = faultsOf(ADMISSION_CODES)

/** `expected` completes "must be". */
export function invalidMember(keyPath: KeyPath, expected: string, value: unknown): Fault {
  const message = `${formatKeyPath(keyPath)} must be ${expected}, but is ${describeKind(value)}`
  return admissionFault('invalid-member', message, keyPath)
}

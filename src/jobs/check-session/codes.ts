// What only a session in memory can have wrong. All else that `checkSession` finds has the code that `audit` gives it.

import type { CodeTable } from '../../formats/kernel/codes.ts'

export const LIVE_CODES = {
  'not-storable': {
    meaning: 'The header or an event has a value that JSON would lose or change, so DSH refuses to store it.',
    hint: 'Use only plain objects, arrays, strings, finite numbers, booleans and null. Leave a member out instead of setting it to undefined.',
  },
  'id-not-storable': {
    meaning: "The session's id is empty, or too long for the name of a directory, so DSH cannot store the session.",
    hint: 'Use a short id, such as a UUID. Each character but ASCII letters, digits, ".", "_" and "-" takes five in the name.',
  },
} as const satisfies CodeTable

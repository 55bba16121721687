// What only a session in memory can have wrong. All else that `checkSession` finds has the code that `audit` gives it.

import type { CodeTable } from '../../formats/kernel/codes.ts'

export const LIVE_CODES = {
  'not-storable': {
    meaning: 'The header or an event has a value that JSON would lose or change, so DSH refuses to store it.',
    hint: 'Use only plain objects, arrays, strings, finite numbers, booleans and null. Leave a member out instead of setting it to undefined.',
  },
} as const satisfies CodeTable

// The ways in which an entry of a baseline is not true any more.

import type { CodeTable } from '../../formats/kernel/codes.ts'
import { findingsOf } from '../findings.ts'

const REMOVE = 'Remove the entry, or run again with --update-baseline.'

export const BASELINE_CODES = {
  'baseline-no-longer-fails': {
    meaning: 'The baseline expects a failure, but the result passed or was skipped.',
    hint: REMOVE,
  },
  'baseline-fails-differently': {
    meaning: 'This fails in another way than the baseline expects.',
    hint: 'Read the failure first, since it may be a new fault. If you accept it, run again with --update-baseline.',
  },
  'baseline-not-pinned': {
    meaning: 'The baseline does not pin what was observed, so it would also accept a greater loss here.',
    severity: 'warning',
    hint: 'Run again with --update-baseline, which keeps the reason.',
  },
  'baseline-names-nothing': {
    meaning: 'The baseline has an entry for this id, but the run has no such result.',
    hint: REMOVE,
  },
  'baseline-not-allowed': {
    meaning: 'A baseline can expect only a fixture whose verdict is unsupported.',
    hint: 'Repair the fixture and remove the entry.',
  },
} as const satisfies CodeTable

export const baselineFinding = findingsOf(BASELINE_CODES)

// The checks that explore faults instead of sampling them. docs/faults.md says what each tries.

import type { Check } from '../../src/harness/check.ts'
import { aborts } from './aborts.ts'
import { crashes } from './crashes.ts'
import { failedSyncs } from './failed-syncs.ts'
import { ioErrors } from './io-errors.ts'
import { processLease } from './process-lease.ts'
import { processes } from './processes.ts'
import { rivals } from './rivals.ts'

export const faultChecks: Check[] = [
  ...ioErrors,
  ...failedSyncs,
  ...aborts,
  ...rivals,
  ...crashes,
  ...processLease,
  ...processes,
]

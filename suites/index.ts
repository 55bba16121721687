// Every check, in the order in which reports list them.

import type { Check } from '../src/harness/check.ts'

import { faultChecks } from './faults/index.ts'

export const checks: Check[] = [...faultChecks]
